"""Rebuild a built-in function's annotations from its source, since importing it would import pandas."""

import ast
import builtins
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import InstanceOf

from realgain.entries.functions import find_module_file, parse_source

# Loading an entry imports these anyway.
IMPORTABLE_MODULES = ("pathlib", "pydantic", "realgain.utils.strict_model", "typing")


@cache
def get_placeholder_type(name: str) -> Any:
    """Return the type that replaces the class `name`, and accepts no YAML value."""
    return InstanceOf[type(name, (), {})]  # type: ignore[misc]


@cache
def evaluate_annotation(module: str, annotation: ast.expr) -> Any:
    """Return the value of `annotation` in `module`. Any class but a StrictModel becomes a placeholder."""
    return eval(compile(ast.Expression(annotation), module, "eval"), _build_namespace(module, annotation))


class _ModuleProxy:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _resolve_name(self._module, name)


def _build_namespace(module: str, node: ast.AST) -> dict[str, Any]:
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - vars(builtins).keys()
    return {name: _resolve_name(module, name) for name in names - {getattr(node, "name", "")}}


@cache
def _resolve_name(module: str, name: str) -> Any:
    if module in IMPORTABLE_MODULES:
        return getattr(import_module(module), name)
    if module.partition(".")[0] != "realgain":
        return get_placeholder_type(name)
    if not (file := find_module_file(module)).is_file():
        return _ModuleProxy(f"{module}.{name}")
    for node in parse_source(file).body:
        match node:
            case ast.Assign(targets=[ast.Name(id=target)]) if target == name:
                return evaluate_annotation(module, node.value)
            case ast.ClassDef(bases=[ast.Name(id="StrictModel")]) if node.name == name:
                namespace = _build_namespace(module, node)
                exec(compile(ast.Module([node]), module, "exec"), namespace)
                return namespace[name]
            case ast.Import() | ast.ImportFrom():
                for alias in (alias for alias in node.names if (alias.asname or alias.name) == name):
                    if isinstance(node, ast.Import):
                        return _ModuleProxy(alias.name)
                    return _resolve_name(str(node.module), alias.name)
    return get_placeholder_type(name)
