"""The audit card as it is stored. docs/cards.md describes each key."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field, SkipValidation, ValidationError

from realgain.artefacts.pin import Artefact
from realgain.cards import notebook
from realgain.cards.headline import format_headline_opening
from realgain.cards.results import ClaimResult, DiagnosticResult
from realgain.cards.verdict import Reason
from realgain.entries.evaluators import Evaluator, EvidenceLevel, GroundTruth, Release
from realgain.entries.outcomes import Verdict
from realgain.entries.publish import Publish
from realgain.entries.summary_plot import RowRole
from realgain.errors import Refusal
from realgain.finding import Axis, Basis, Diagnostic, Finding, Interval, Plot
from realgain.io.source import MAX_DOCUMENT_BYTES, make_file_source
from realgain.models.interface import Model
from realgain.utils.notebook import build_frame
from realgain.viewer_data import ViewerData

if TYPE_CHECKING:
    import pandas as pd

Scale = Literal["cpu", "rehearsal", "full"]


@dataclass(frozen=True, kw_only=True)
class MeasureResult(Finding):
    """A finding under its name, beside the published value. Without a value it has no basis."""

    id: str
    title: str
    basis: Basis | None  # type: ignore[assignment]
    heading: str | None = None
    evaluator: str | None = None
    second_hand: str | None = None
    published: int | float | None = None
    published_ci: Interval | None = None
    published_as_printed: str | None = None
    source: str | None = None
    agrees: bool | None = None
    disagreement: str | None = None
    requires: list[str] = field(default_factory=list)
    # What the user can supply in place of a step that could not run.
    alternatives: list[str] = field(default_factory=list)
    # What it was computed from: tables, by their path beside the card; and artefacts and models, by name.
    tables: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SummaryRow:
    """One bar of a SummaryPlot, with the origin of its value."""

    label: str
    role: RowRole
    value: int | float
    ci: Interval | None = None
    # A quoted value keeps its source's precision.
    as_printed: str | None = None
    decimals: int | None = None
    basis: Basis
    # The id of the measure that has the value, unless it comes from a claim.
    measure: str | None = None
    source: str | None = None
    second_hand: str | None = None


@dataclass(frozen=True)
class SummaryPlot:
    """What was reported beside what the audit found, on one `axis`."""

    title: str
    axis: Axis
    rows: list[SummaryRow]


@dataclass(frozen=True)
class GenerationSummary:
    """The model, engines and counts behind the answers of one generate step."""

    model: str
    # By engine, with its versions and hardware, how many answers it gave.
    engines: dict[str, int]
    truncated: int
    withheld: int
    empty: int = 0


@dataclass(frozen=True)
class EarlyStop:
    """How far a run with stop=early got, and which steps saw only those items."""

    items: int
    of: int
    wave: int
    error_rate: float
    steps: list[str]


class Card(BaseModel):
    """The result of an audit, and the only input of every renderer."""

    format_version: Literal[1] = 1
    id: str
    title: str
    kind: Literal["system", "study", "example"] = "system"
    scale: Scale = "cpu"
    summary: str
    link: str | None = None
    # A study has findings, and no verdict.
    verdict: Verdict | None
    verdict_basis: Basis | None
    # What the verdict is about, as a noun phrase. None where there is only one unnamed gain.
    verdict_subject: str | None = None
    headline: str
    # The bases of the measures whose values the headline gives.
    headline_bases: list[Basis] = []
    key_finding: str = ""
    summary_plot: SummaryPlot | None = None
    decided_by: list[Reason]
    published_verdict: Verdict | None = None
    published_qualifier: str | None = None
    published_source: str | None = None
    published_date: date | None = None
    verdict_disagreement: str | None = None
    warnings: list[str] = []
    # The plot that opens the card of a training or search run.
    plot: Plot | None = None
    claims: list[ClaimResult]
    evaluators: dict[str, Evaluator] = {}
    risks: dict[str, str] = {}
    released: Release | None = None
    ground_truth: GroundTruth | None = None
    evidence_level: EvidenceLevel | None = None
    diagnostics: dict[Diagnostic, DiagnosticResult]
    measures: list[MeasureResult]
    # How many measures have a function that this run could not call.
    not_run: int = 0
    # The rows of the claim card, where the entry answers any.
    requirements: list[dict[str, str]] = []
    procedure: list[str] = []
    deviations: list[str] = []
    author_response: str | None = None
    models: dict[str, Model] = {}
    generations: dict[str, GenerationSummary] = {}
    # By step, the UTC dates on which a server gave its answers, which later runs reuse.
    answer_dates: dict[str, list[date]] = {}
    stop: EarlyStop | None = None
    # From the run's config, for the claims that state none.
    min_effect: float | None = None
    artefacts: dict[str, Artefact] = {}
    # Descriptions of the user-provided inputs, which have no pin.
    supplied: dict[str, str] = {}
    # By artefact whose download failed, the reason.
    unavailable: dict[str, str] = {}
    publish: Publish = Publish()
    # The responses behind the gains. Only the HTML form has them.
    viewer: SkipValidation[ViewerData | None] = Field(default=None, exclude=True, repr=False)

    @classmethod
    def from_file(cls, path: Path) -> Card:
        """Return the card that is stored as JSON at `path`."""
        try:
            return cls.model_validate_json(make_file_source(path).read_bytes(MAX_DOCUMENT_BYTES))
        except ValidationError as error:
            raise Refusal(f"{path} is not a card that this version of realgain can read") from error

    @property
    def clean(self) -> bool:
        """No diagnostic fails, and the gain, if there is one to check, holds."""
        has_failure = any(result.status == "fails" for result in self.diagnostics.values())
        return not has_failure and (not self.claims or self.verdict in ("holds", "holds, overstated"))

    @property
    def headline_opening(self) -> str:
        """The verdict as a sentence, which opens the headline."""
        return format_headline_opening(self.verdict)

    @property
    def headline_details(self) -> str:
        """The headline without the verdict that opens it."""
        return self.headline.removeprefix(self.headline_opening)

    @property
    def rebuild_command(self) -> str:
        """The command line that rebuilds this card."""
        config = []
        if self.scale != "cpu":
            config.append(f"scale={self.scale}")
        if self.stop:
            config.append("stop=early")
        if self.min_effect:
            config.append(f"min_effect={self.min_effect}")
        if self.supplied:
            paths = ", ".join(f"{name}: PATH" for name in self.supplied)
            config.append(f"'supplied={{{self.id}: {{{paths}}}}}'")
        return f"realgain run {self.id} --config {' '.join(config)}" if config else f"realgain run {self.id}"

    def to_json(self) -> str:
        """Return the text of `card.json`."""
        return self.model_dump_json(indent=2) + "\n"

    def to_frame(self, table: Literal["measures", "claims", "diagnostics"] = "measures") -> pd.DataFrame:
        """Return a DataFrame with a row for each of the card's measures, or for each row of `table`."""
        return build_frame(table, notebook.list_records(self))

    def _repr_html_(self) -> str:
        return notebook.render_card(self)
