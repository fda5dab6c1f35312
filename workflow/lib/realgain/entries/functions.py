"""Find the function that an entry names, by reading source files: building the DAG imports nothing."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from realgain.errors import Refusal
from realgain.registry import MEASURES, TRANSFORMS
from realgain.utils.formatting import suggest_name

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The Snakefile's directory: inside an installed package, or else the checkout.
WORKFLOW_DIRECTORY = (
    PACKAGE_DIRECTORY / "bundled"
    if (PACKAGE_DIRECTORY / "bundled").is_dir()
    else PACKAGE_DIRECTORY.parents[2]
)


@dataclass(frozen=True)
class FunctionSpec:
    """A function as its source declares it."""

    name: str
    file: Path
    # None for an entry's adapter, which is loaded from its file.
    module: str | None
    required_parameters: list[str]
    parameters: list[str]
    annotations: dict[str, ast.expr]


def find_module_file(module: str) -> Path:
    """Return the source file of `module`, which is realgain's or a plugin's."""
    if module.partition(".")[0] == "realgain":
        return PACKAGE_DIRECTORY.parent.joinpath(*module.split(".")).with_suffix(".py")
    with suppress(ImportError):
        if (spec := find_spec(module)) and spec.origin:
            return Path(spec.origin)
    raise Refusal(f"cannot find the module {module}, which an entry point names")


@cache
def parse_source(file: Path) -> ast.Module:
    """Return the syntax tree of `file`."""
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise Refusal(f"{file}, line {error.lineno}: {error.msg}") from None


def get_adapter_file(entry_directory: Path, bundled_entry_id: str | None) -> Path:
    """Return the adapter of the bundled entry `bundled_entry_id`, or else the one in `entry_directory`."""
    return (
        WORKFLOW_DIRECTORY / "config/entries" / bundled_entry_id if bundled_entry_id else entry_directory
    ) / "adapter.py"


@cache
def find_function(reference: str, role: Literal["step", "measure"], adapter: Path) -> FunctionSpec:
    """Return the function that `reference` names in `role`.

    `MODULE.NAME` is a function of the file MODULE.py beside `adapter`. A bare name is a key of the registry.
    """
    registry = TRANSFORMS if role == "step" else MEASURES
    stem = reference.rpartition(".")[0]
    if not stem and (target := registry.built_in.get(reference) or registry.plugins.get(reference)):
        return _find_target(target)
    functions = {}
    if (file := adapter.parent / f"{stem or adapter.stem}.py").is_file():
        functions = {f"{file.stem}.{function.name}": function for function in _list_functions(file, None)}
    elif stem:
        raise Refusal(f"there is no {file}")
    if reference not in functions:
        names = [*registry.targets, *functions]
        raise Refusal(f"there is no {role} function '{reference}'; {suggest_name(reference, names)}")
    return functions[reference]


def _find_target(target: str) -> FunctionSpec:
    module, _, name = target.partition(":")
    for function in _list_functions(find_module_file(module), module):
        if function.name == name:
            return function
    raise Refusal(f"{target} must be a public function that is defined in {module} itself")


@cache
def _list_functions(file: Path, module: str | None) -> list[FunctionSpec]:
    functions = []
    for node in parse_source(file).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            positional, keywords = (
                [argument.arg for argument in group] for group in (node.args.args, node.args.kwonlyargs)
            )
            required = positional[: len(positional) - len(node.args.defaults)]
            required += [
                name for name, default in zip(keywords, node.args.kw_defaults, strict=True) if not default
            ]
            arguments = (*node.args.args, *node.args.kwonlyargs)
            annotations = {argument.arg: argument.annotation for argument in arguments if argument.annotation}
            functions.append(
                FunctionSpec(node.name, file, module, required, positional + keywords, annotations)
            )
    return functions
