"""Check that every name in an entry refers to something, and that its fields are consistent."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from realgain.entries import functions
from realgain.entries.arguments import validate_arguments
from realgain.entries.checkpoints import find_checkpoint_models
from realgain.entries.prose import Passage
from realgain.entries.schema import (
    Claim,
    CommandStep,
    Entry,
    GenerateStep,
    HasInputs,
    Measure,
    PythonStep,
    Step,
)
from realgain.entries.summary_plot import SummaryRowSpec
from realgain.errors import Refusal
from realgain.io.yaml_file import FieldError, Location
from realgain.models.interface import Model
from realgain.models.weights import validate_model_directory
from realgain.utils.formatting import suggest_name
from realgain.utils.placeholders import PLACEHOLDER_PATTERN

Role = Literal["step", "measure"]

# The pipeline passes these parameters. This one comes from the config.
THRESHOLDS_PARAMETER = "thresholds"
# A measure's, which is higher under early stopping.
CONFIDENCE_LEVEL_PARAMETER = "confidence_level"
# A directory that outlives a failed run, for a long step to resume from.
PROGRESS_PARAMETER = "progress"


def validate_entry(entry: Entry, directory: Path) -> None:
    """Raise a FieldError for the first invalid field of `entry`, whose paths are relative to `directory`."""
    _validate_inputs(entry, directory)
    _validate_models(entry, directory)
    adapter = functions.get_adapter_file(directory, entry.adapter)
    for name, step in entry.steps.items():
        _validate_step(entry, name, step, adapter)
    for name, measure in entry.measures.items():
        _validate_measure(entry, ("measures", name), measure, adapter)
    computed_measures = [measure for measure in entry.measures.values() if measure.function]
    for name in entry.ledgers:
        if not any(name in entry.get_upstream_names(measure) for measure in computed_measures):
            raise FieldError(("ledgers", name), "no measure needs it, so it would never be verified")
    for name, claim in entry.claims.items():
        _validate_claim(entry, ("claims", name), claim)
    if len(main_claims := [name for name, claim in entry.claims.items() if claim.main]) > 1:
        raise FieldError(("claims", main_claims[1], "main"), f"'{main_claims[0]}' is the main claim already")
    for field in ("summary", "key_finding", "procedure", "deviations"):
        _validate_passages(entry, (field,), getattr(entry, field))
    for plot_index, plot in enumerate(entry.summary_plots):
        for row_index, row in enumerate(plot.rows):
            _validate_summary_row(entry, ("summary_plots", plot_index, "rows", row_index), row)
    for name, evaluator in entry.evaluators.items():
        _require_name(("evaluators", name, "reuses"), evaluator.reuses, entry.evaluators, "evaluator")
    for key, diagnostic in entry.published.diagnostics.items() if entry.published else ():
        location = ("published", "diagnostics", key, "evaluator")
        _require_name(location, diagnostic.evaluator, entry.evaluators, "evaluator")


def _require_name(location: Location, name: str | None, valid_names: Iterable[str], kind: str) -> None:
    if name is not None and name not in valid_names:
        raise FieldError(location, f"there is no {kind} '{name}'; {suggest_name(name, valid_names)}")


def _validate_inputs(entry: Entry, directory: Path) -> None:
    for name, file in entry.files.items():
        try:
            (directory / file).stat()
        except OSError as error:
            cause = " does not exist" if isinstance(error, FileNotFoundError) else f": {error.strerror}"
            raise FieldError(("files", name), f"{directory / file}{cause}") from None
        if name in entry.artefacts:
            raise FieldError(("files", name), "an artefact has the same name")
    for name in entry.steps:
        if name in entry.artefacts or name in entry.files:
            raise FieldError(("steps", name), "an artefact or a file has the same name")
    for name in entry.supplied:
        step = entry.steps.get(name)
        if name in {*entry.files, *entry.models} or (step and step.kind != "command"):
            raise FieldError(("supplied", name), "only a command step or an artefact may have the same name")
    if entry.adapter:
        adapters = functions.WORKFLOW_DIRECTORY.glob("config/entries/*/adapter.py")
        _require_name(("adapter",), entry.adapter, sorted(file.parent.name for file in adapters), "adapter")


def _validate_models(entry: Entry, directory: Path) -> None:
    for name, model in entry.models.items():
        _validate_model_directories(("models", name), model, directory)
    for name, checkpoints in entry.checkpoints.items():
        if name in {*entry.models, *entry.supplied, *entry.steps}:
            raise FieldError(("checkpoints", name), "a model or a step has the same name")
        if checkpoints.start:
            _validate_model_directories(("checkpoints", name, "start"), checkpoints.start, directory)
        try:
            find_checkpoint_models(checkpoints, directory)
        except Refusal as refusal:
            raise FieldError(("checkpoints", name, "glob"), str(refusal)) from None


def _validate_model_directories(location: Location, model: Model, directory: Path) -> None:
    for field, source in (("folder", model), ("lora", model.lora)):
        if source and source.folder:
            try:
                validate_model_directory(directory / source.folder, is_adapter=field == "lora")
            except Refusal as refusal:
                raise FieldError((*location, field), str(refusal)) from None


def _validate_claim(entry: Entry, location: Location, claim: Claim) -> None:
    _require_name((*location, "check"), claim.check, entry.measures, "measure")
    _require_name((*location, "reported"), claim.reported, entry.measures, "measure")
    if claim.check and claim.check == claim.reported:
        raise FieldError((*location, "check"), "the loop's own gain cannot be its own check")
    for measure in (entry.measures[name] for name in (claim.check, claim.reported) if name):
        if measure.arguments.get("lower_is_better", claim.lower_is_better) != claim.lower_is_better:
            raise FieldError((*location, "lower_is_better"), "the claim and its measures disagree on this")
    for name in ("held_out", "same_scale"):
        if getattr(claim, name) and not claim.reported:
            raise FieldError((*location, name), "this describes `reported`, which the claim does not have")
    if claim.claimed is not None and claim.claimed <= 0:
        raise FieldError((*location, "claimed"), f"expected a gain above 0, got {claim.claimed:g}")
    if (claim.kind == "record") != (claim.previous_best is not None):
        raise FieldError((*location, "previous_best"), "a claim has this if and only if its kind is `record`")
    _validate_passages(entry, (*location, "note"), claim.note)


def _validate_summary_row(entry: Entry, location: Location, row: SummaryRowSpec) -> None:
    published = [name for name, measure in entry.measures.items() if measure.published is not None]
    sized = [name for name, claim in entry.claims.items() if claim.claimed or claim.kind == "record"]
    _require_name((*location, "measure"), row.measure, entry.measures, "measure")
    _require_name((*location, "published"), row.published, published, "measure with a published value")
    _require_name((*location, "claim"), row.claim, sized, "claim with `claimed` or `previous_best`")


def _validate_passages(entry: Entry, location: Location, passages: Iterable[Passage]) -> None:
    computed_measures = [name for name, measure in entry.measures.items() if measure.function]
    for index, passage in enumerate(passages):
        for field in ("measures", "without"):
            for name in getattr(passage, field):
                _require_name((*location, index, field), name, computed_measures, "measure with a function")
        for name in passage.outcomes:
            _require_name((*location, index, "outcomes"), name, entry.claims, "claim")


def _validate_needs(entry: Entry, location: Location, consumer: HasInputs) -> None:
    model_inputs = entry.get_model_inputs(consumer)
    valid_names = [*entry.steps, *entry.artefacts, *entry.files, *entry.supplied]
    for parameter, names in consumer.needs.items():
        if parameter not in model_inputs:
            for name in names:
                _require_name((*location, "needs", parameter), name, valid_names, "step, artefact or file")
            continue
        model = entry.models[names[0]]
        step_type = PythonStep if model.served else CommandStep
        if len(names) > 1 or model.lora or not isinstance(consumer, step_type):
            raise FieldError(
                (*location, "needs", parameter),
                "a command can need one model's weights, and a python step one served model",
            )


def _validate_step(entry: Entry, name: str, step: Step, adapter: Path) -> None:
    _validate_needs(entry, ("steps", name), step)
    if name in entry.get_upstream_names(step):
        raise FieldError(("steps", name, "needs"), "the step needs itself, directly or through others")
    match step:
        case PythonStep():
            _validate_python_step(entry, name, step, adapter)
        case GenerateStep():
            _validate_generate_step(entry, name, step)
        case CommandStep():
            _validate_command_step(entry, name, step)


def _list_steps_of_kind(entry: Entry, kind: str) -> list[str]:
    return [name for name, step in entry.steps.items() if step.kind == kind]


def _validate_python_step(entry: Entry, name: str, step: PythonStep, adapter: Path) -> None:
    location = ("steps", name)
    _validate_call(entry, location, step, "step", adapter)
    for parameter, model in step.asks.items():
        _require_name((*location, "asks", parameter), model, entry.models, "model")
    other_steps = [other for other in _list_steps_of_kind(entry, "python") if other != name]
    _require_name((*location, "stand_in"), step.stand_in, other_steps, "other python step")
    if step.stand_in and name in entry.get_upstream_names(entry.steps[step.stand_in]):
        raise FieldError((*location, "stand_in"), f"'{step.stand_in}' needs the step that it replaces")


def _validate_generate_step(entry: Entry, name: str, step: GenerateStep) -> None:
    location = ("steps", name)
    # A command step may train the model.
    model_names = [*entry.models, *entry.checkpoints, *entry.supplied, *_list_steps_of_kind(entry, "command")]
    _require_name((*location, "model"), step.model, model_names, "model")
    if step.pool and not (step.round or step.model in entry.checkpoints):
        raise FieldError((*location, "pool"), "only a step that asks `checkpoints` has a pool")
    input_models = (getattr(entry.steps.get(input_name), "model", None) for input_name in step.input_names)
    if step.pool_pairs == "start" and not (step.model in entry.checkpoints and step.model in input_models):
        raise FieldError(
            (*location, "pool_pairs"),
            "expected a step on `checkpoints` whose `rows` are a generate step on the same checkpoints",
        )
    full_scale_entry = entry.bind_supplied_inputs({}, "full")
    if name in full_scale_entry.get_upstream_names(full_scale_entry.steps[name]):
        raise FieldError((*location, "model"), "the step that trains it needs this one")
    _require_name((*location, "stand_in"), step.stand_in, entry.models, "model")
    if list(step.needs) != ["rows"]:
        raise FieldError((*location, "needs"), "a generate step needs `rows` and nothing else")
    if (step.system_prompt or step.images) and not step.sampling.chat:
        raise FieldError((*location, "sampling"), "system_prompt and images need chat: true")
    is_served = step.model in entry.models and entry.models[step.model].served
    if step.reward_for and (step.images or step.samples > 1 or is_served):
        raise FieldError(
            (*location, "reward_for"), "a reward model cannot have `images`, `samples` above 1 or `served`"
        )
    if step.samples > 1 and step.sampling.temperature == 0:
        raise FieldError((*location, "samples"), "at temperature 0 every sample would be the same")


def _validate_command_step(entry: Entry, name: str, step: CommandStep) -> None:
    location = ("steps", name)
    for placeholder in PLACEHOLDER_PATTERN.findall(" ".join(step.run)):
        _require_name((*location, "run"), placeholder, [*step.needs, "output", "scale"], "placeholder")
    input_steps = map(entry.steps.get, step.input_names)
    has_per_round_input = any(getattr(other, "model", None) in entry.checkpoints for other in input_steps)
    if has_per_round_input or any(len(names) > 1 for names in step.needs.values()):
        raise FieldError((*location, "needs"), "each placeholder of a command stands for one path")


def _validate_measure(entry: Entry, location: Location, measure: Measure, adapter: Path) -> None:
    _validate_needs(entry, location, measure)
    _require_name((*location, "evaluator"), measure.evaluator, entry.evaluators, "evaluator")
    if measure.published is not None and not (measure.source or entry.published):
        raise FieldError((*location, "source"), "a published value needs its source")
    if measure.function:
        _validate_call(entry, location, measure, "measure", adapter)
    elif measure.published is None or not measure.requires:
        raise FieldError(
            location, "give a function, or else both published and requires (what recomputing it needs)"
        )


def _validate_call(
    entry: Entry, location: Location, caller: PythonStep | Measure, role: Role, adapter: Path
) -> None:
    try:
        function = functions.find_function(str(caller.function), role, adapter)
    except Refusal as refusal:
        raise FieldError((*location, "function"), str(refusal)) from None
    reserved = {THRESHOLDS_PARAMETER}
    # An adapter's function may take its level from `with`, which only early stopping overrides.
    if role == "measure" and (function.module or CONFIDENCE_LEVEL_PARAMETER not in caller.arguments):
        reserved.add(CONFIDENCE_LEVEL_PARAMETER)
    parameters = [name for name in function.parameters if name not in reserved]
    fields = {"needs": caller.needs, "with": caller.arguments, "asks": getattr(caller, "asks", {})}
    for field, arguments in fields.items():
        for name in arguments:
            _require_name((*location, field, name), name, parameters, f"argument of {caller.function} named")
    for name in parameters:
        argument_count = sum(name in arguments for arguments in fields.values())
        is_required = name in function.required_parameters and (name, role) != (PROGRESS_PARAMETER, "step")
        if argument_count > 1 or (is_required and not argument_count):
            raise FieldError(
                location, f"give the argument '{name}' of {caller.function} once, under needs or with"
            )
    # An adapter's or a plugin's annotations are its own code, which only its job runs.
    if function.module and function.module.startswith("realgain."):
        validate_arguments(entry, location, caller, function)
