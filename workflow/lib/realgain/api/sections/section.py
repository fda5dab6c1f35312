"""What one kind of data contributes to an audit, and the options that it is built with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from realgain.cards.independence import TruthSource
from realgain.diagnostics.thresholds import Thresholds
from realgain.entries.schema import Claim, Measure
from realgain.errors import Refusal
from realgain.finding import Finding, Plot
from realgain.registry import MEASURES
from realgain.viewer_data import ResponseTable

if TYPE_CHECKING:
    from realgain.readers.annotations import Paths
    from realgain.scores.table import Weights


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    """The keywords of `realgain.audit`, which docs/audit.md and docs/training-runs.md describe."""

    start: str | None = None
    end: str | None = None
    metric: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    evaluator: str | None = None
    lower_is_better: bool = False
    truth_lower_is_better: bool | None = None
    claimed: float | None = None
    min_effect: float | None = None
    weights: Weights | None = None
    held_out: bool = False
    same_scale: bool = False
    labels: Paths = ()
    regrade: str | None = None
    references: str | Path | None = None
    measures: Sequence[str] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    seed: int = 0
    viewer: bool = False


@dataclass(kw_only=True)
class Section:
    """A part of an entry, with the findings of its measures."""

    # One sentence on what was read.
    summary: str = ""
    # Of all sections' claims, the card judges the first that has a check.
    claim: Claim | None = None
    measures: dict[str, Measure] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    procedure: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # What to do next, such as which checkpoint to ship. The first section's ends the headline.
    advice: str = ""
    # The plot that opens the card.
    plot: Plot | None = None
    truth_source: TruthSource | None = None
    response_tables: list[ResponseTable] = field(default_factory=list)
    # Why the section is empty. It is raised if there is no other section, and is otherwise a warning.
    refusal: Refusal | None = None

    def add_finding(self, name: str, title: str, finding: Finding) -> None:
        """Add `finding` as the measure `name`, shown under `title`."""
        self.measures[name] = Measure.model_construct(title=title, function=None, arguments={})
        self.findings[name] = finding

    def run_measure(self, name: str, title: str, function: str, *inputs: Any, **arguments: Any) -> Finding:
        """Call the registered measure `function` on `inputs` and `arguments`, and add it as `name`."""
        self.measures[name] = Measure.model_construct(title=title, function=function, arguments=arguments)
        self.findings[name] = MEASURES.load(function)(*inputs, **arguments)
        return self.findings[name]

    def run_optional_measure(
        self, name: str, title: str, function: str, *inputs: Any, **arguments: Any
    ) -> None:
        """As `run_measure`, but omit the measure `name` if it has no value."""
        if self.run_measure(name, title, function, *inputs, **arguments).value is None:
            del self.measures[name], self.findings[name]
