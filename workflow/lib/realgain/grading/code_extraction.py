"""Extract the Python program from a response, without running it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Callable
from functools import lru_cache, partial

from realgain.grading.code_blocks import CODE_START, PLACEHOLDER, find_code_blocks
from realgain.grading.extraction import ExtractionMethod
from realgain.grading.interface import ExtractedAnswer

FUTURE_IMPORT = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
DEFINITION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORT_NODES = (ast.Import, ast.ImportFrom)
READS_INPUT = re.compile(r"\binput ?\(|\bstdin\b|\b(?:open|read)\(0")
WRITES_OUTPUT = re.compile(r"\b(?:print|write|writelines) ?\(|\bstdout\b")
UNPARSED_METHOD = "a program that does not parse"
# A syntax tree takes over 100 bytes a character.
MAX_PARSED_LENGTH = 1_000_000


def extract_program(
    response: str, *, prompt: str | None = None, entry_point: str | None = None
) -> ExtractedAnswer:
    """Return the program in `response`. Its main block is the last one that defines `entry_point`.

    The code of `prompt` comes first: a response may depend on its imports, or only complete its function.
    """
    text, blocks = find_code_blocks(response)
    programs = [program for block in blocks if (program := _parse_block(block, prompt, entry_point))]
    if not programs:
        return _classify_missing_program(text, blocks)

    defined_names = [_list_defined_names(tree) for _, tree in programs]
    main_index = max(
        range(len(programs)),
        key=lambda index: (entry_point in defined_names[index], bool(defined_names[index]), index),
    )
    is_setup = partial(_is_setup, defined_names[main_index])
    parts = [_filter_statements(code, tree, is_setup) for code, tree in programs[:main_index]]
    parts.append(_filter_statements(*programs[main_index], _is_not_usage_example))
    parts += [_filter_statements(code, tree, _is_declaration) for code, tree in programs[main_index + 1 :]]
    if prompt and not programs[0][0].startswith(prompt):
        parts.insert(0, complete_prompt(prompt) or "")
    return ExtractedAnswer(_hoist_future_imports("\n".join(parts)), "a program")


def extract_script(response: str) -> ExtractedAnswer:
    """Return the script in `response`: its last block that reads input and writes output, kept whole."""
    text, blocks = find_code_blocks(response)
    scripts = [block for block in blocks if READS_INPUT.search(block) and WRITES_OUTPUT.search(block)]
    if not (scripts := scripts or list(filter(WRITES_OUTPUT.search, blocks))):
        scripts = list(filter(CODE_START.search, blocks))
    if not scripts:
        return _classify_missing_program(text, blocks)
    parsed = next(filter(None, map(_parse_valid_prefix, _list_code_candidates(scripts[-1]))), None)
    return (
        ExtractedAnswer(parsed[0], "a program") if parsed else ExtractedAnswer(scripts[-1], UNPARSED_METHOD)
    )


def _classify_missing_program(text: str, blocks: list[str]) -> ExtractedAnswer:
    attempts = [block for block in blocks if CODE_START.search(block)]
    if attempts and not _try_parse_module(attempts[-1]):
        # A syntax error counts as an incorrect answer: the program fails when it is run.
        return ExtractedAnswer(attempts[-1], UNPARSED_METHOD)
    return ExtractedAnswer(
        None, ExtractionMethod.PLACEHOLDER if attempts or PLACEHOLDER.search(text) else ExtractionMethod.NONE
    )


def prepend_test_classes(test: str, program: str) -> str:
    """Return `program` preceded by the classes that it uses and `test` defines, such as a ListNode."""
    classes = [source for name, source in _list_test_classes(test) if re.search(rf"\b{name}\b", program)]
    return _hoist_future_imports("".join([*classes, program])) if classes else program


@lru_cache(maxsize=8)
def _list_test_classes(test: str) -> list[tuple[str, str]]:
    """Return the name and source of each top-level class of `test` that has no base."""
    tree = _try_parse_module(test) if "\nclass " in f"\n{test}" else None
    return [
        (node.name, ast.unparse(node) + "\n")
        for node in (tree.body if tree else ())
        if isinstance(node, ast.ClassDef) and not node.bases
    ]


def _hoist_future_imports(source: str) -> str:
    return "".join(FUTURE_IMPORT.findall(source)) + FUTURE_IMPORT.sub("", source)


@lru_cache(maxsize=1024)
def complete_prompt(prompt: str) -> str | None:
    """Return `prompt` as valid Python, adding a function body if needed, or None if it is prose."""
    suffixes = ("", "\n    pass\n", "\n        pass\n")
    return next((prompt + suffix for suffix in suffixes if _try_parse_module(prompt + suffix)), None)


@lru_cache(maxsize=1024)
def find_last_definition(prompt: str) -> str | None:
    """Return the name of the last top-level function or class in `prompt`, or None."""
    tree = _try_parse_module(complete_prompt(prompt) or "")
    names = [node.name for node in tree.body if isinstance(node, DEFINITION_NODES)] if tree else []
    return names[-1] if names else None


def _list_code_candidates(block: str) -> list[str]:
    """Return `block` unindented, and then without the prose that may precede its code."""
    code = textwrap.dedent(block)
    return [code, code[start.start() :]] if (start := CODE_START.search(code)) else [code]


def _parse_block(block: str, prompt: str | None, entry_point: str | None) -> tuple[str, ast.Module] | None:
    defines_entry_point = entry_point and re.search(rf"(?:def|class) {re.escape(entry_point)}\b", block)
    candidates = _list_code_candidates(block)
    if (
        prompt
        and not defines_entry_point
        and re.search(r"\b(?:return|yield)\b", block)
        and not CODE_START.match(block.lstrip("\n"))
    ):
        candidates = [
            prompt + block,
            prompt.rstrip() + "\n" + textwrap.indent(candidates[0], "    "),
            *candidates,
        ]
    parsed_candidates = filter(None, map(_parse_valid_prefix, candidates))
    return next(((code, tree) for code, tree in parsed_candidates if _has_implementation(tree)), None)


def _parse_valid_prefix(code: str) -> tuple[str, ast.Module] | None:
    """Return `code` and its syntax tree, without trailing prose or a truncated last definition."""
    for _ in range(3):
        try:
            return code, _parse_module(code)
        except SyntaxError as error:
            lines = code.split("\n")
            unindented = [index for index, line in enumerate(lines[: error.lineno or 1]) if line[:1].strip()]
            if not unindented or not unindented[-1]:
                return None
            code = "\n".join(lines[: unindented[-1]]) + "\n"
    return None


def _parse_module(code: str) -> ast.Module:
    if len(code) > MAX_PARSED_LENGTH:
        raise SyntaxError(f"over {MAX_PARSED_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from error


def _try_parse_module(code: str) -> ast.Module | None:
    try:
        return _parse_module(code)
    except SyntaxError:
        return None


def _is_stub(node: ast.stmt) -> bool:
    """Return whether `node` is a function whose body is only a docstring, `pass` or `...`."""
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in node.body
    )


def _has_implementation(tree: ast.Module) -> bool:
    """Return whether `tree` is more than a usage example or a copy of the prompt's stub."""
    has_setup = any(isinstance(node, (ast.Assign, *IMPORT_NODES)) for node in tree.body)
    return bool(_list_defined_names(tree)) or (has_setup and not _is_stub(tree.body[-1]))


def _list_defined_names(tree: ast.Module) -> set[str | None]:
    return {node.name for node in tree.body if isinstance(node, DEFINITION_NODES) and not _is_stub(node)}


def _is_not_usage_example(node: ast.stmt) -> bool:
    is_print = (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and isinstance(node.value.func, ast.Name)
        and node.value.func.id == "print"
    )
    return not is_print and not isinstance(node, ast.Assert)


def _is_declaration(node: ast.stmt) -> bool:
    """Return whether to keep `node` in a block after the main one, which is mostly usage examples."""
    if isinstance(node, ast.Assign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(node))
    return isinstance(node, (*DEFINITION_NODES, *IMPORT_NODES)) and not _is_stub(node)


def _is_setup(solution_names: set[str | None], node: ast.stmt) -> bool:
    """Return whether to keep `node` in a block before the main one: it must not use `solution_names` yet."""
    used_names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return _is_declaration(node) or (
        isinstance(node, ast.Assign | ast.For)
        and not used_names & solution_names
        and not used_names & {"input", "print"}
    )


def _filter_statements(code: str, tree: ast.Module, should_keep: Callable[[ast.stmt], bool]) -> str:
    lines = code.split("\n")
    for node in tree.body:
        if not should_keep(node) and node.col_offset == 0 and node.end_lineno:
            first_line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            lines[first_line - 1 : node.end_lineno] = [""] * (node.end_lineno - first_line + 1)
    return "\n".join(lines)
