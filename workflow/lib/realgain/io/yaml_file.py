"""Load YAML into a strict pydantic model, with errors that name the file, the line and the field."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from realgain.errors import Refusal
from realgain.io.source import make_file_source, translate_io_errors, validate_size
from realgain.utils.formatting import suggest_name

Location = Sequence[str | int]
MAX_VALUE_COUNT = 100_000
MAX_DEPTH = 30
MAX_FILE_BYTES = 16 << 20
UNKNOWN_FIELD_ERRORS = ("extra_forbidden", "unexpected_keyword_argument")


class PrintedFloat(float):
    """A float with its source `text`, since 0.050 has more significant digits than 0.05."""

    text: str


class FieldError(ValueError):
    """Raised by a validator for the field at `location`, relative to the model that it validates."""

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.location = location


class _Loader(yaml.CSafeLoader):
    """Plain scalars resolve as in YAML 1.2, where `Yes` and `007` are text and `1e-4` is a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_printed_float(self, node: yaml.ScalarNode) -> PrintedFloat:
        number = PrintedFloat(node.value)
        number.text = node.value
        return number


for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|false|True|False",
    "int": r"[-+]?(0|[1-9]\d{0,17})",
    "float": r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d{1,17}[eE][-+]?\d{1,3})",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_printed_float)


def load_yaml[Model: BaseModel](path: Path, model: type[Model], **context: Any) -> Model:
    """Return the YAML file at `path` as an instance of `model`, whose validators receive `context`."""
    if (root := compose_nodes(path)) is None:
        raise Refusal(f"{path}: the file is empty")
    with _translate_yaml_errors(path):
        document = _Loader("").construct_document(root)
    try:
        # Validators access the files that the document names.
        with translate_io_errors(str(path)):
            return model.model_validate(document, context=context)
    except ValidationError as error:
        location, message = explain_validation_error(error, model)
        line, field = _locate_field(root, location)
        raise Refusal(f"{path}, line {line}: {field or 'the file'}: {message}") from None


def compose_nodes(path: Path) -> yaml.Node | None:
    """Return the root node of the YAML file at `path`, within the size limits; None if the file is empty."""
    data = make_file_source(path).read_bytes(MAX_FILE_BYTES)
    with _translate_yaml_errors(path):
        _validate_events(path, data)
        if root := _Loader(data).get_single_node():
            _validate_nodes(path, root)
    return root


@contextmanager
def _translate_yaml_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Refusal(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError, UnicodeDecodeError:
        raise Refusal(f"{path}: not UTF-8 text") from None


def explain_validation_error(
    error: ValidationError, model: type[BaseModel] | None = None
) -> tuple[Location, str]:
    """Return the location and message of one failure in `error`. With `model`, suggest a valid field name."""
    # A misspelt field is also reported as a missing one, so an unknown field has priority.
    failure = min(error.errors(), key=lambda failure: failure["type"] not in UNKNOWN_FIELD_ERRORS)
    location, cause = failure["loc"], failure.get("ctx", {}).get("error")
    if isinstance(cause, FieldError):
        return (*location, *cause.location), str(cause)
    if failure["type"] in UNKNOWN_FIELD_ERRORS and model:
        schema = model.model_json_schema()
        fields = _list_field_names(schema, schema.get("$defs", {}), location[:-1])
        return location, f"unknown field; {suggest_name(str(location[-1]), fields)}"
    if failure["type"] == "missing":
        return location, "this field is required"
    input_text = f" (found {failure['input']!r})" if isinstance(failure["input"], str | int | float) else ""
    return location, str(cause) if cause else failure["msg"] + input_text


def _list_field_names(schema: dict[str, Any], definitions: dict[str, Any], location: Location) -> list[str]:
    if "$ref" in schema:
        return _list_field_names(definitions[schema["$ref"].rpartition("/")[2]], definitions, location)
    if "anyOf" in schema:
        return _list_field_names(schema["anyOf"][0], definitions, location)
    if not location:
        return list(schema.get("properties", ()))
    component = location[0]
    child_schema: Any
    if "discriminator" in schema:
        child_schema = {"$ref": schema["discriminator"]["mapping"][component]}
    else:
        pattern_schema = next(iter(schema.get("patternProperties", {}).values()), None)
        child_schema = schema.get("properties", {}).get(component) or schema.get("items") or pattern_schema
    return _list_field_names(child_schema or schema["additionalProperties"], definitions, location[1:])


def _locate_field(node: Any, location: Location) -> tuple[int, str]:
    """Return the line and dotted name of the field at `location`, or of its nearest ancestor in `node`."""
    line, parts = node.start_mark.line, []
    for component in location:
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        else:
            children = {
                index: (item, item) for index, item in enumerate(node.value) if isinstance(item, yaml.Node)
            }
        if component in children:
            key, node = children[component]
            line = key.start_mark.line
            parts.append(str(component))
        elif component is location[-1] and component != "[key]":
            parts.append(str(component))
    return line + 1, ".".join(parts)


def _validate_events(path: Path, data: bytes) -> None:
    """Validate the limits before composing, since PyYAML builds all nodes at once, by recursion in C."""
    value_count = depth = 0
    for event in yaml.parse(data, _Loader):
        value_count += isinstance(event, yaml.NodeEvent)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        # Keys are events too.
        _validate_limits(path, value_count // 2, depth - 1)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise Refusal(f"{path}, line {line}: put text that starts with ! in quotes")


def _validate_limits(path: Path, value_count: int, depth: int) -> None:
    if value_count > MAX_VALUE_COUNT or depth > MAX_DEPTH:
        raise Refusal(f"{path}: more than {MAX_VALUE_COUNT:,} values or {MAX_DEPTH} levels of nesting")


def _validate_nodes(path: Path, root: yaml.Node) -> None:
    """Reject duplicate keys and excessive alias expansion, both of which PyYAML accepts."""
    node_queue, total_length = [(root, 0)], 0
    for node, depth in node_queue:
        _validate_limits(path, len(node_queue), depth)
        total_length += len(node.value)
        validate_size(str(path), total_length, MAX_FILE_BYTES)
        if isinstance(node, yaml.SequenceNode):
            node_queue += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            previous_keys = set()
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise Refusal(
                        f"{path}, line {key.start_mark.line + 1}: put text that starts with {{ in quotes"
                    )
                if key.value in previous_keys:
                    raise Refusal(f"{path}, line {key.start_mark.line + 1}: {key.value}: given twice")
                previous_keys.add(key.value)
                node_queue.append((value, depth + 1))
