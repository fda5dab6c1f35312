"""The entry format: what one `entry.yaml` declares. docs/entries.md describes each field."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, PositiveInt

from realgain.artefacts.pin import Artefact
from realgain.benchmarks.table import get_artefact
from realgain.checks.checklist import REQUIREMENTS, ChecklistAnswer, normalise_checklist_answer
from realgain.entries.evaluators import Evaluator, GroundTruth, Release
from realgain.entries.fields import Link, Name, NameList, PrintedNumber
from realgain.entries.outcomes import ClaimKind, ClaimOutcome, Verdict
from realgain.entries.prose import Passages
from realgain.entries.publish import Publish
from realgain.entries.summary_plot import SummaryPlotSpec
from realgain.errors import Refusal
from realgain.finding import Diagnostic, Interval
from realgain.models.interface import Model, Sampling
from realgain.utils.formatting import suggest_name
from realgain.utils.strict_model import StrictModel


class Resources(StrictModel):
    cpus: int = Field(default=1, ge=1)
    gpus: int = Field(default=0, ge=0)
    memory_gb: int = Field(default=4, ge=1)
    minutes: int = Field(default=60, ge=1)


class Checkpoints(StrictModel):
    """A loop's rounds: the directories of whole models, or of LoRA adapters for `start`."""

    glob: str = Field(min_length=1)
    start: Model | None = None


class BenchmarkItems(StrictModel):
    """The items of the benchmark `name`, or of the user's `file`."""

    name: str | None = None
    file: str | None = None
    # For a file: the kind of its items, and by our name, the name of each column.
    grader: str | None = None
    columns: dict[str, str] = {}
    # For a generator of reasoning-gym: its own configuration.
    settings: dict[str, JsonValue] = {}
    # How many items to take, after the first `offset` of a random order by `seed`.
    items: int | None = Field(default=None, ge=1)
    offset: int = Field(default=0, ge=0)
    seed: int = Field(default=0, ge=0)


NamedBenchmarkItems = Annotated[
    BenchmarkItems,
    BeforeValidator(
        lambda value: {"name": value} if isinstance(value, str) else value,
        json_schema_input_type=str | BenchmarkItems,
    ),
]


class BenchmarkFile(StrictModel):
    """An artefact that takes its pin from the table of benchmarks."""

    benchmark: str
    path: str | None = None


def _resolve_benchmark_file(value: Any) -> Any:
    if not isinstance(value, dict) or "benchmark" not in value:
        return value
    try:
        return get_artefact(**dict(BenchmarkFile.model_validate(value)))
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


EntryArtefact = Annotated[
    Artefact, BeforeValidator(_resolve_benchmark_file, json_schema_input_type=Artefact | BenchmarkFile)
]


class PromptTemplate(StrictModel):
    prompt: str
    chat: bool = False
    system: str | None = None


class FairBaseline(StrictModel):
    """The settings to try for each model. Its first format and the first token limit are reported."""

    items: Name
    formats: dict[Name, NameList] = Field(min_length=1)
    max_tokens: list[PositiveInt] = Field(min_length=1)
    # These models are also evaluated in each format that the selection split does not rule out.
    verdict_models: NameList = ["start", "end"]
    selection_items: PositiveInt | None = None
    templates: dict[Name, PromptTemplate] = {}
    # These three default to the benchmark's.
    instruction: str | None = None
    answer_pattern: str | None = None
    grader: str | None = None
    sampling: Sampling = Sampling()
    samples: PositiveInt = 1
    seed: int = Field(default=0, ge=0)
    resources: Resources = Resources()


class HasInputs(StrictModel):
    # By parameter name, the steps, artefacts or files that provide its argument.
    needs: dict[str, NameList] = {}

    @property
    def input_names(self) -> Iterator[str]:
        return (name for names in self.needs.values() for name in names)


class BaseStep(HasInputs):
    environment: Name | None = None
    resources: Resources = Resources()


class Rehearsal(StrictModel):
    """The limits on a step when its proxy model runs it, and the assistant prefill for that model."""

    items: int | None = Field(default=None, ge=1)
    samples: int | None = Field(default=None, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)
    opening: str | None = None


class GenerateStep(BaseStep):
    kind: Literal["generate"]
    model: Name
    stand_in: Name | None = None
    rehearsal: Rehearsal = Rehearsal()
    prompt: str
    system_prompt: str | None = None
    # The column that names each row's image file, or a list of them.
    images: str | None = None
    # Makes the model a reward model, which scores this text as the reply to the prompt.
    reward_for: str | None = None
    sampling: Sampling = Sampling()
    samples: int = Field(default=1, ge=1)
    seed: int = 0
    batch_size: int | None = Field(default=None, ge=1)
    # A larger `max_tokens` that a later step needs. A local engine generates to it at once, and caches both.
    prefetch_tokens: int | None = Field(default=None, ge=1)
    # The round that the model stands for: the version of its answers, and the evaluator of what it judges.
    round: str | None = None
    # With it, a round judges the other versions' answers to only this many items.
    pool: int | None = Field(default=None, ge=2)
    # With `start`, two rounds judge each other's answers only if one is the first, so the cost is linear.
    pool_pairs: Literal["all", "start"] = "all"
    shards: int = Field(default=1, ge=1, le=1000)

    def get_model_name(self, scale: str) -> str:
        """Return the name of the model that runs this step at `scale`."""
        return self.stand_in if scale == "rehearsal" and self.stand_in else self.model


class PythonStep(BaseStep):
    kind: Literal["python"]
    function: str
    arguments: dict[str, JsonValue] = Field(default={}, alias="with")
    # By parameter name, the model that is passed to it as a Responder.
    asks: dict[str, Name] = {}
    # Whether it uses the sandbox, and so is skipped where there is none.
    runs_programs: bool = False
    # The python step that replaces this one at scale=rehearsal.
    stand_in: Name | None = None


class CommandStep(BaseStep):
    kind: Literal["command"]
    run: list[
        Annotated[
            str,
            BeforeValidator(
                lambda argument: getattr(argument, "text", str(argument)), json_schema_input_type=str | float
            ),
        ]
    ] = Field(min_length=1)


Step = GenerateStep | PythonStep | CommandStep


class Measure(HasInputs):
    title: str
    # What a claim's sentences call it, in place of "The independent check" or "The loop's own score".
    subject: str | None = None
    # Starts a section of the card, which runs to the next heading.
    heading: str | None = None
    function: str | None = None
    arguments: dict[str, JsonValue] = Field(default={}, alias="with")
    # Makes the finding's p-value, or one of its details, the value.
    take: str | None = None
    evaluator: Name | None = None
    note: str | None = None
    # Follows `note`, but only in a run that computed the measure.
    result_note: str | None = None
    # Replaces `measured`, where the data are published aggregates, copied values or simulated.
    basis: Literal["derived", "quoted", "simulated"] | None = None
    # Who relayed the figures, where we did not read them at their source.
    second_hand: str | None = None
    # The data are not the loop's own outputs, so their status decides no diagnostic.
    outside_the_loop: bool = False
    published: PrintedNumber | None = None
    # The direction in which `published` was rounded, as a bound is. The default is to the nearest.
    rounded: Literal["up", "down"] | None = None
    published_ci: Interval | None = None
    source: str | None = None
    # What recomputing needs, where there is no function; and why we differ, where we do.
    requires: str | None = None
    disagreement: str | None = None


class Claim(StrictModel):
    text: str
    # A noun phrase, by which a verdict names the claim.
    subject: str | None = None
    # Whether it is the authors' headline claim.
    main: bool = False
    # Who relayed the claim, where we did not read it at its source.
    second_hand: str | None = None
    check: Name | None = None
    # The size of the claimed gain, and the measure of the loop's own gain. Either or both may be set.
    claimed: float | None = None
    reported: Name | None = None
    # The smallest gain that matters, on the check's scale.
    min_effect: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    # Declares `reported` to be ground truth on items that the loop never trained or selected on.
    held_out: bool = False
    # Declares that `reported` and `check` have the same units.
    same_scale: bool = False
    kind: ClaimKind = "gain"
    # What a record must beat, as printed.
    previous_best: PrintedNumber | None = None
    lower_is_better: bool = False
    published: ClaimOutcome | None = None
    note: Passages = []


class PublishedDiagnostic(StrictModel):
    status: Literal["holds", "fails", "inconclusive"]
    finding: str
    evaluator: Name | None = None


class PublishedAudit(StrictModel):
    source: str
    date: date
    verdict: Verdict
    # What that audit adds to its verdict in parentheses.
    qualifier: str | None = None
    diagnostics: dict[Diagnostic, PublishedDiagnostic] = {}
    disagreement: str | None = None


def _normalise_requirements(value: Any) -> Any:
    """YAML reads a bare yes as true. In an entry, an unknown key or answer is an error."""
    if not isinstance(value, dict):
        return value
    if unknown := next((key for key in value if key not in REQUIREMENTS), None):
        raise ValueError(f"there is no requirement '{unknown}'; {suggest_name(str(unknown), REQUIREMENTS)}")
    items = {key: item if isinstance(item, dict) else {"answer": item} for key, item in value.items()}
    return {
        key: item | {"answer": normalise_checklist_answer(item.get("answer"))} for key, item in items.items()
    }


class Requirement(StrictModel):
    answer: ChecklistAnswer
    evidence: str = ""


class Entry(StrictModel):
    format_version: Literal[1]
    title: str
    kind: Literal["system", "study", "example"] = "system"
    # If False, the entry is built only as an explicit target, and is not on the site.
    default_target: bool = True
    summary: Passages
    # A sentence or two on the gain, for the top of the card and the site's index.
    key_finding: Passages = []
    # The card shows the first for which its run has every value.
    summary_plots: list[SummaryPlotSpec] = []
    link: Link | None = None
    claims: dict[Name, Claim] = Field(min_length=1)
    evaluators: dict[Name, Evaluator] = Field(min_length=1)
    released: Release
    reproduced: Release | None = None
    authors_checked: bool = False
    ground_truth: GroundTruth | None = None
    # One of the entries that come with realgain, whose adapter.py this one uses.
    adapter: Name | None = None
    artefacts: dict[Name, EntryArtefact] = {}
    files: dict[Name, str] = {}
    # Files of pinned claims. Loading makes each a step of its name.
    ledgers: dict[Name, str] = {}
    # Loading makes each a step of its name.
    benchmarks: dict[Name, NamedBenchmarkItems] = {}
    # Inputs that the user provides in the config. One may replace a command step or artefact of its name.
    supplied: dict[Name, str] = {}
    models: dict[Name, Model] = {}
    checkpoints: dict[Name, Checkpoints] = {}
    steps: dict[Name, Annotated[Step, Field(discriminator="kind")]] = {}
    # Loading expands each into steps.
    fair_baselines: dict[Name, FairBaseline] = {}
    measures: dict[Name, Measure] = {}
    requirements: Annotated[
        dict[str, Requirement],
        BeforeValidator(_normalise_requirements, json_schema_input_type=dict[str, JsonValue]),
    ] = {}
    procedure: Passages = []
    deviations: Passages = []
    author_response: str | None = None
    published: PublishedAudit | None = None
    publish: Publish = Publish()

    def get_upstream_names(self, consumer: HasInputs) -> list[str]:
        """Return every step, artefact and file that `consumer` depends on, in breadth-first order."""
        queue = list(dict.fromkeys(consumer.input_names))
        visited = set(queue)
        for name in queue:
            for input_name in self.steps[name].input_names if name in self.steps else ():
                if input_name not in visited:
                    visited.add(input_name)
                    queue.append(input_name)
        return queue

    def bind_supplied_inputs(self, paths: Mapping[str, str], scale: str) -> Self:
        """Return the entry at `scale`, where each name in `paths` is a file or a model, and nothing else."""
        steps = {
            name: self._resolve_step(step, scale) for name, step in self.steps.items() if name not in paths
        }
        generation_models = {step.model for step in steps.values() if isinstance(step, GenerateStep)}
        models = {name: Model(folder=path) for name, path in paths.items() if name in generation_models}
        artefacts = {name: artefact for name, artefact in self.artefacts.items() if name not in paths}
        files = {**self.files, **paths}
        return self.model_copy(
            update={"artefacts": artefacts, "files": files, "steps": steps, "models": self.models | models}
        )

    def fill_min_effect(self, min_effect: float | None) -> Self:
        """Return the entry with `min_effect` on each claim that states none."""
        claims = {
            name: claim.model_copy(update={"min_effect": claim.min_effect or min_effect})
            for name, claim in self.claims.items()
        }
        return self.model_copy(update={"claims": claims})

    def _resolve_step(self, step: Step, scale: str) -> Step:
        if isinstance(step, PythonStep) and step.stand_in and scale == "rehearsal":
            return self.steps[step.stand_in].model_copy(update={"stand_in": step.stand_in})
        if isinstance(step, GenerateStep) and step.get_model_name(scale) not in self.models:
            # The model is a checkpoint that the user provides or that a command step trains.
            return step.model_copy(update={"needs": step.needs | {"checkpoint": [step.model]}})
        return step

    def get_model_inputs(self, step: HasInputs) -> dict[str, str]:
        """Return the models among the inputs of `step`, by parameter.

        A step, artefact or file takes precedence over a model of the same name.
        """
        non_model_names = {*self.steps, *self.artefacts, *self.files}
        return {
            argument: name
            for argument, (name, *_) in step.needs.items()
            if name in self.models and name not in non_model_names
        }

    def list_step_models(self, step: Step, scale: str) -> list[str]:
        """Return the names of the models that `step` queries or reads at `scale`."""
        if isinstance(step, GenerateStep):
            return [step.get_model_name(scale)]
        queried_models = step.asks.values() if isinstance(step, PythonStep) else ()
        return [*self.get_model_inputs(step).values(), *queried_models]

    def is_replaceable(self, name: str) -> bool:
        """Whether the user may supply a path in place of the step or artefact `name`."""
        return name in self.supplied and (name in self.steps or name in self.artefacts)

    def describe_supplied(self, entry_id: str, name: str) -> str:
        """Return the description of the user-provided input `name`, with its config key under `entry_id`."""
        return f"{self.supplied[name]} (supplied.{entry_id}.{name} in the config)"

    def to_dict(self) -> Any:
        """Return all fields as JSON values, which are independent of the file's comments and layout."""
        return self.model_dump(mode="json")
