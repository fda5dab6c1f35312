"""Expand each of an entry's `fair_baselines` into its steps. docs/rerun.md describes the procedure."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from realgain.benchmarks.table import AnswerFormat, get_answer_format, get_benchmark
from realgain.entries.checkpoints import expand_inputs
from realgain.entries.schema import Entry, FairBaseline, PromptTemplate, Step
from realgain.errors import Refusal
from realgain.grading.kinds import resolve_kind
from realgain.io.yaml_file import FieldError
from realgain.utils.formatting import suggest_name
from realgain.utils.placeholders import PLACEHOLDER_PATTERN

# The item comes last in the plain formats, so that an engine computes the shared prefix once.
BUILT_IN_TEMPLATES = {
    "chat": PromptTemplate(prompt="{{prompt}}\n\n{{instruction}}", chat=True),
    "plain": PromptTemplate(prompt="{{instruction}}\n\nQuestion: {{prompt}}\nAnswer:"),
    "few-shot": PromptTemplate(prompt="{{instruction}}\n\n{{examples}}Question: {{prompt}}\nAnswer:"),
}
# A base model continues with a question of its own.
DEFAULT_STOP = ["\n\nQuestion:"]


def expand_fair_baselines[EntryType: Entry](entry: EntryType) -> EntryType:
    """Return `entry` with the steps of each fair baseline NAME.

    The step NAME.MODEL gives a model's scores, and a consumer of NAME gets those of all its models.
    """
    steps, score_steps = dict(entry.steps), {}
    for name, baseline in entry.fair_baselines.items():
        try:
            _validate_baseline(entry, baseline)
        except FieldError as error:
            raise FieldError(("fair_baselines", name, *error.location), str(error)) from None
        new_steps = _build_steps(name, baseline, _get_answer_format(entry, baseline))
        used_names = {*steps, *entry.artefacts, *entry.files, *entry.supplied}
        if conflicts := used_names.intersection([name, *new_steps]):
            message = f"a step, artefact or file already has the name '{min(conflicts)}'"
            raise FieldError(("fair_baselines", name), message)
        steps |= TypeAdapter(dict[str, Step]).validate_python(new_steps)
        score_steps[name] = [f"{name}.{model}" for model in baseline.formats]
    return entry.model_copy(
        update={
            "steps": {name: expand_inputs(step, score_steps) for name, step in steps.items()},
            "measures": {
                name: expand_inputs(measure, score_steps) for name, measure in entry.measures.items()
            },
        }
    )


def format_examples(answer_format: AnswerFormat) -> str:
    """Return the few-shot examples of `answer_format`, as they fill `{{examples}}` in a template."""
    return "".join(f"Question: {case.prompt}\nAnswer: {case.solution}\n\n" for case in answer_format.examples)


def _validate_baseline(entry: Entry, baseline: FairBaseline) -> None:
    def require_names(
        location: list[str], names: Iterable[str], valid_names: Iterable[str], kind: str
    ) -> None:
        if unknown_names := set(names).difference(valid_names):
            name = min(unknown_names)
            raise FieldError(location, f"there is no {kind} '{name}'; {suggest_name(name, valid_names)}")

    templates = BUILT_IN_TEMPLATES | baseline.templates
    require_names(["items"], [baseline.items], entry.steps, "benchmark or step")
    require_names(["formats"], baseline.formats, entry.models, "model")
    require_names(
        ["verdict_models"], baseline.verdict_models, baseline.formats, "model under `formats` named"
    )
    for model, names in baseline.formats.items():
        require_names(["formats", model], names, templates, "format")
        if len(set(names)) < len(names):
            raise FieldError(["formats", model], f"expected distinct formats, got {names}")
        if baseline.sampling.chat and not all(templates[name].chat for name in names):
            raise FieldError(["sampling", "chat"], "this would apply the chat template to a plain format too")
    for name, template in baseline.templates.items():
        if template.system is not None and not template.chat:
            raise FieldError(["templates", name], "a system prompt needs chat: true")
        if not set(PLACEHOLDER_PATTERN.findall(template.prompt)) - {"instruction", "examples"}:
            raise FieldError(["templates", name], "the prompt needs a column of the item, such as {{prompt}}")
    if baseline.max_tokens != sorted(set(baseline.max_tokens)):
        raise FieldError(["max_tokens"], f"expected increasing token limits, got {baseline.max_tokens}")
    if "max_tokens" in baseline.sampling.model_fields_set:
        raise FieldError(
            ["sampling", "max_tokens"], "give the token limits as `max_tokens`, beside `sampling`"
        )
    if baseline.samples > 1 and baseline.sampling.temperature == 0:
        raise FieldError(["samples"], "at temperature 0 every sample would be the same")
    try:
        re.compile(baseline.answer_pattern or "")
    except re.PatternError as error:
        raise FieldError(["answer_pattern"], f"expected a regular expression: {error}") from None
    try:
        resolve_kind(baseline.grader or "text")
    except Refusal as refusal:
        raise FieldError(["grader"], str(refusal)) from None


def _get_answer_format(entry: Entry, baseline: FairBaseline) -> AnswerFormat:
    source = entry.benchmarks.get(baseline.items)
    if source and source.name:
        return get_benchmark(source.name)
    grader = baseline.grader or (source and source.grader)
    return get_answer_format(resolve_kind(grader) if grader else None)


def _build_steps(name: str, baseline: FairBaseline, answer_format: AnswerFormat) -> dict[str, dict[str, Any]]:
    """Return the fields of each step by name. Models answer before the selection, and again after it."""
    limits, grader = baseline.max_tokens, baseline.grader or answer_format.grader
    has_selection = len(limits) > 1 or any(len(names) > 1 for names in baseline.formats.values())
    grading = {"grader": baseline.grader} | getattr(answer_format, "grader_arguments", {})
    grading_fields = {"runs_programs": True, "resources": {"cpus": 8}} if grader == "code" else {}
    sampling = {"stop": DEFAULT_STOP} | baseline.sampling.model_dump(exclude_unset=True)
    split_arguments = baseline.model_dump(include={"samples", "seed"})
    split_arguments["selection_items"] = baseline.selection_items if has_selection else 0
    steps: dict[str, dict[str, Any]] = {}

    def add_python_step(step: str, function: str, needs: dict[str, Any], **arguments: Any) -> str:
        needs = {"items": baseline.items} | needs
        steps[step] = {"kind": "python", "function": function, "needs": needs, "with": arguments}
        steps[step] |= grading_fields if "grading" in arguments else {}
        return step

    def add_generate_step(step: str, model: str, rows: str, limit: int) -> str:
        steps[step] = {"kind": "generate", "model": model, "needs": {"rows": rows}, "prompt": "{{prompt}}"}
        steps[step] |= baseline.model_dump(include={"seed", "resources"})
        steps[step]["sampling"] = sampling | {"max_tokens": limit}
        return step

    def add_split_step(model: str, split: str, formats: list[str]) -> str:
        templates = _serialise_templates(baseline, answer_format, formats)
        step = f"{name}.{model}.{split}-prompts"
        return add_python_step(step, "split_prompts", {}, split=split, templates=templates, **split_arguments)

    trials, settings = [], f"{name}.settings"
    for model, formats in baseline.formats.items():
        prefix, rows = f"{name}.{model}", add_split_step(model, "evaluation", formats[:1])
        needs: dict[str, Any] = {"reported": add_generate_step(f"{prefix}.reported", model, rows, limits[0])}
        if len(limits) > 1:
            # The longest limit is nearly always selected, and would repeat each truncated answer's tokens.
            steps[needs["reported"]]["prefetch_tokens"] = limits[-1]
        if has_selection:
            rows = add_split_step(model, "selection", formats)
            trials += [add_generate_step(f"{prefix}.trial-{limit}", model, rows, limit) for limit in limits]
            needs["settings"], remaining = settings, []
            templates = _serialise_templates(baseline, answer_format, formats)
            for limit in limits:
                step = f"{prefix}.remaining-{limit}"
                add_python_step(
                    f"{step}-prompts", "remaining_prompts", needs, templates=templates, max_tokens=limit
                )
                remaining.append(add_generate_step(step, model, f"{step}-prompts", limit))
            needs["remaining"] = remaining
        add_python_step(
            prefix,
            "score_protocols",
            needs,
            benchmark=baseline.items,
            reported_max_tokens=limits[0],
            answer_pattern=baseline.answer_pattern or answer_format.answer_pattern,
            grading=grading,
        )
    if has_selection:
        arguments = baseline.model_dump(include={"formats", "max_tokens", "verdict_models"})
        add_python_step(settings, "select_settings", {"trials": trials}, grading=grading, **arguments)
    return steps


def _serialise_templates(
    baseline: FairBaseline, answer_format: AnswerFormat, names: list[str]
) -> dict[str, dict[str, Any]]:
    """Return the templates `names`, each with the `values` of the placeholders that no item fills."""
    instruction = baseline.instruction or answer_format.instruction
    values = {"instruction": instruction, "examples": format_examples(answer_format)}
    templates = BUILT_IN_TEMPLATES | baseline.templates
    return {name: templates[name].model_dump() | {"values": values} for name in names}
