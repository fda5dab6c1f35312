"""Validate the arguments of a built-in transform or measure when the entry loads, and not when it runs."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Any, Union, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError

from realgain.entries.annotations import evaluate_annotation, get_placeholder_type
from realgain.entries.functions import FunctionSpec
from realgain.entries.schema import Entry, GenerateStep, Measure, PythonStep
from realgain.errors import Refusal
from realgain.grading.kinds import JUDGE_KINDS, resolve_kind
from realgain.io.yaml_file import FieldError, Location, explain_validation_error
from realgain.utils.formatting import suggest_name

TABLE_TYPE, MODEL_TYPE = map(get_placeholder_type, ("DataFrame", "Responder"))
INPUT_DESCRIPTIONS = {
    TABLE_TYPE: "the table of a python or generate step (`read_table` and `read_scores` read a file)",
    Path: "a file",
    list[Path]: "several files",
    MODEL_TYPE: "a model, under `asks`",
}


def validate_arguments(
    entry: Entry, location: Location, caller: PythonStep | Measure, function: FunctionSpec
) -> None:
    """Raise a FieldError under `location` if `caller`, in `entry`, gives `function` an invalid argument."""
    assert function.module
    input_types = {name: _get_input_type(entry, names) for name, names in caller.needs.items()}
    for field, name in (
        *(("needs", name) for name in caller.needs),
        *(("asks", name) for name in getattr(caller, "asks", ())),
        *(("with", name) for name in caller.arguments),
    ):
        annotation = evaluate_annotation(function.module, function.annotations[name])
        try:
            if field == "with":
                _validate_value(entry, caller, name, _convert_value(annotation, caller.arguments[name]))
            elif input_types.get(name, MODEL_TYPE) not in _list_union_members(annotation):
                raise Refusal(f"expected {_describe_inputs(annotation) or 'a value, under `with`'}")
        except (Refusal, FieldError) as error:
            raise FieldError((*location, field, name, *getattr(error, "location", ())), str(error)) from None


def _get_input_type(entry: Entry, names: Sequence[str]) -> Any:
    """Return the type of the argument that `call.call_function` makes of the inputs `names`."""
    if all(name in entry.steps and entry.steps[name].kind != "command" for name in names):
        return TABLE_TYPE
    return list[Path] if len(names) > 1 else Path


def _list_union_members(annotation: Any) -> list[Any]:
    members = get_args(annotation) if isinstance(annotation, Union) else [annotation]  # type: ignore[arg-type]
    return [member for member in members if member is not NoneType]


def _describe_inputs(annotation: Any) -> str:
    members = _list_union_members(annotation)
    return ", or ".join(text for input_type, text in INPUT_DESCRIPTIONS.items() if input_type in members)


@cache
def _get_type_adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def _convert_value(annotation: Any, value: Any) -> Any:
    """Return `value` as `annotation`, by the same rules as `call.call_function`."""
    members = _list_union_members(annotation)
    # Most arguments are such, and building a validator is the slow part.
    if type(value) in members:
        return value
    try:
        return _get_type_adapter(annotation).validate_python(value)
    except ValidationError as error:
        if description := _describe_inputs(annotation):
            raise Refusal(f"expected {description}, and not a value under `with`") from None
        is_model = isinstance(members[0], type) and issubclass(members[0], BaseModel)
        location, message = explain_validation_error(error, members[0] if is_model else None)
        # In a union, the location starts with the member's name.
        raise FieldError(location[len(members) > 1 :], message) from None


def _validate_value(entry: Entry, caller: PythonStep | Measure, name: str, value: Any) -> None:
    """Apply the rules that no annotation states, since importing pydantic would slow `realgain grade`."""
    match name, value:
        case "grader", str():
            if resolve_kind(value) in JUDGE_KINDS and caller.function != "grade":
                raise Refusal(f"expected the kind of the questions, got {value}, which is a kind of reply")
        case "seconds" | "pass_at", int() | float() if value <= 0:
            raise Refusal(f"expected a number above 0, got {value:g}")
        case "scale", list():
            _validate_scale(value, caller.arguments)
        case "choice", str():
            for step in map(entry.steps.get, caller.input_names):
                if isinstance(step, GenerateStep) and value not in (choices := step.sampling.choices or ()):
                    raise Refusal(
                        f"'{value}' is not in the judge's `choices`; {suggest_name(value, choices)}"
                    )


def _validate_scale(scale: list[Any], arguments: Mapping[str, Any]) -> None:
    kind = resolve_kind(grader) if isinstance(grader := arguments.get("grader"), str) else None
    if kind == "judge_score":
        try:
            _, _ = map(float, scale)
        except ValueError:
            raise Refusal(f"a judge_score needs a `scale` of [low, high], got {scale}") from None
    elif kind == "judge_verdict" and len(scale) < 2:
        raise Refusal(f"a judge_verdict needs a `scale` of at least two labels, got {scale}")
