"""Find the source files that a module imports, by parsing them. Third-party libraries are left out."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path

from realgain import registry
from realgain.entries.functions import PACKAGE_DIRECTORY, WORKFLOW_DIRECTORY, find_module_file
from realgain.errors import Refusal
from realgain.pipeline.source_summary import summarise_source

# It loads each of its exports on first use.
FACADE_FILE = PACKAGE_DIRECTORY / "adapter.py"
# These resolve the function that an entry names, whose file the job's fingerprint lists by itself, or only
# the name of a grader.
RESOLVER_FILES = {
    PACKAGE_DIRECTORY / file for file in ("entries/functions.py", "entries/call.py", "grading/kinds.py")
}
REGISTRIES = {name: value for name, value in vars(registry).items() if isinstance(value, registry.Registry)}


def find_sources(*files: Path) -> list[Path]:
    """Return `files`, and the modules of realgain, their entry or their plugin that they depend on."""
    sources = list(dict.fromkeys(files))
    visited = set(sources)
    for source in sources:
        new_sources = _find_imports(source) - visited
        visited |= new_sources
        sources += new_sources
    return sources


@cache
def find_entry_directory(file: Path) -> Path | None:
    """Return the directory of the entry that `file` belongs to, or None for a library's or plugin's file."""
    if file.is_relative_to(PACKAGE_DIRECTORY) and not file.is_relative_to(WORKFLOW_DIRECTORY / "config"):
        return None
    return next((directory for directory in file.parents if (directory / "entry.yaml").exists()), None)


@cache
def list_registry_targets(file: Path) -> list[tuple[str, str]]:
    """Return the name and target of everything that the module `file` can load through a registry."""
    if file in RESOLVER_FILES:
        return []
    names = set()
    for node in _list_import_statements(file):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for imported_name in (prefix + alias.name for alias in node.names):
            if imported_name in ("realgain.registry", "realgain.registry.*"):
                names |= set(REGISTRIES)
            elif imported_name.startswith("realgain.registry."):
                names.add(imported_name.rpartition(".")[2])
    targets: list[tuple[str, str]] = []
    for name in sorted(names & REGISTRIES.keys()):
        # A plugin's engine counts only for the jobs that the config selects it for.
        table = REGISTRIES[name].built_in if name == "ENGINES" else REGISTRIES[name].targets
        targets += table.items()
    return targets


def find_target_files(target: str) -> list[Path]:
    """Return the source file of the registry `target`, or nothing if it is compiled or missing."""
    # The job that loads a missing module reports it. Other jobs do not need it.
    with suppress(Refusal):
        if (file := find_module_file(target.partition(":")[0])).suffix == ".py":
            return [file]
    return []


@cache
def _list_import_statements(file: Path) -> list[ast.Import | ast.ImportFrom]:
    nodes = ast.parse(summarise_source(file).imports).body
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


@cache
def _find_imports(file: Path) -> set[Path]:
    candidates: list[Path] = []
    for node in _list_import_statements(file):
        for alias in node.names:
            candidates += _resolve_import(file, node, alias)
    for _, target in list_registry_targets(file):
        candidates += find_target_files(target)
    if _is_plugin_source(file):
        initialisers = (directory / "__init__.py" for directory in file.parents)
        candidates += takewhile(Path.is_file, initialisers)
    return set(filter(Path.is_file, set(candidates)))


def _resolve_import(importer: Path, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> Iterator[Path]:
    """Yield each file that importing `alias` in the statement `node` may run."""
    if isinstance(node, ast.Import):
        yield from _resolve_module(importer, alias.name.split("."))
        # Unless it has an alias, `import realgain.x` binds `realgain` too.
        if alias.name == "realgain" or (alias.name.startswith("realgain.") and not alias.asname):
            yield PACKAGE_DIRECTORY / "__init__.py"
        return
    if node.module == "realgain.adapter" and (origin := _index_facade_exports().get(alias.name)):
        yield from _resolve_import(FACADE_FILE, *origin)
        return
    parts = node.module.split(".") if node.module else []
    yield from _resolve_module(importer, [*parts, alias.name], node.level)
    if parts == ["realgain"] and not _is_submodule(alias.name):
        yield PACKAGE_DIRECTORY / "__init__.py"


@cache
def _index_facade_exports() -> dict[str, tuple[ast.Import | ast.ImportFrom, ast.alias]]:
    """Return the import behind each name of `realgain.adapter`."""
    statements = _list_import_statements(FACADE_FILE)
    return {alias.asname or alias.name: (node, alias) for node in statements for alias in node.names}


def _is_submodule(name: str) -> bool:
    """Any other name of `realgain` is an export, which its `__init__.py` loads on first use."""
    return (PACKAGE_DIRECTORY / name).is_dir() or (PACKAGE_DIRECTORY / f"{name}.py").is_file()


def _is_plugin_source(file: Path) -> bool:
    return not file.is_relative_to(PACKAGE_DIRECTORY) and not find_entry_directory(file)


def _resolve_module(importer: Path, parts: list[str], level: int = 0) -> Iterator[Path]:
    """Yield each file that importing the dotted name `parts` may run. `level` counts its leading dots."""
    if level:
        roots = list(importer.parents[level - 1 : level])
        yield from (root / "__init__.py" for root in roots)
    elif parts[0] == "realgain":
        roots, parts = [PACKAGE_DIRECTORY], parts[1:]
    else:
        roots = _list_import_roots(importer, parts[0])
    for root in roots:
        yield from _list_module_files(root, *parts)


@cache
def _list_module_files(directory: Path, name: str | None = None, *submodules: str) -> list[Path]:
    """Return the possible files of the module `name` in `directory`, and of its nested `submodules`."""
    if name is None or not directory.is_dir():
        return []
    package = directory / name
    return [directory / f"{name}.py", package / "__init__.py", *_list_module_files(package, *submodules)]


def _list_import_roots(importer: Path, top_level_name: str) -> list[Path]:
    """Return the directories in which `importer` may find a module `top_level_name` that is no library."""
    if entry_directory := find_entry_directory(importer):
        # In a package of an entry, a module's name may start in any directory up to the entry's own.
        return [directory for directory in importer.parents if directory.is_relative_to(entry_directory)]
    if _is_plugin_source(importer):
        # Only the plugin's own package, and not its neighbours in site-packages.
        return [directory.parent for directory in importer.parents if directory.name == top_level_name]
    return []
