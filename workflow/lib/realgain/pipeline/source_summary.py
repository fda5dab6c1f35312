"""What a fingerprint needs of one source file, cached so that a run need not parse unchanged code."""

import ast
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from realgain.entries.functions import PACKAGE_DIRECTORY
from realgain.errors import Refusal
from realgain.utils.files import write_text
from realgain.utils.hashing import compute_file_sha256, hash_json

REGISTRY_FILE = PACKAGE_DIRECTORY / "registry.py"
# A summary also depends on the parser and on this module.
SUMMARY_VERSION = [sys.version, compute_file_sha256(Path(__file__))]


class SourceSummary(NamedTuple):
    # Of the syntax tree, without docstrings.
    tree_hash: str
    # The import statements at any depth, one a line.
    imports: str


@cache
def summarise_source(file: Path) -> SourceSummary:
    """Return the summary of `file`. The cache is keyed by content, so all of a user's projects share it."""
    content = file.read_bytes()
    key = hash_json([SUMMARY_VERSION, file == REGISTRY_FILE, hashlib.sha256(content).hexdigest()])
    cache_file = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "realgain/sources", key)
    # RuntimeError is for a user with no home directory.
    with suppress(OSError, RuntimeError, ValueError):
        return SourceSummary(*json.loads(cache_file.expanduser().read_bytes()))
    summary = _compute_summary(file, content)
    with suppress(OSError, RuntimeError):
        write_text(cache_file.expanduser(), json.dumps(summary))
    return summary


def _compute_summary(file: Path, content: bytes) -> SourceSummary:
    """`file` is not read again, since it may have changed since `content` was hashed."""
    try:
        tree = ast.parse(content, file)
    except SyntaxError as error:
        raise Refusal(f"{file}, line {error.lineno}: {error.msg}") from None
    imports = []
    for node in _walk_statements(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                imports.append(ast.unparse(node))
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(node) is not None:
                del node.body[0]
    if file == REGISTRY_FILE:
        # Each table counts for the modules that import it, so that a new measure reruns no step.
        tree = ast.Module([node for node in tree.body if not _is_registry_table(node)])
    return SourceSummary(hash_json(ast.dump(tree)), "\n".join(imports))


def _walk_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk(node)`, without descending into expressions, which are most of a tree."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _walk_statements(child)


def _is_registry_table(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(value=ast.Call(func=ast.Name(id="Registry"))):
            return True
    return False
