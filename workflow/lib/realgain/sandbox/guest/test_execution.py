"""Execute a test's source against the names that it imports from a candidate."""

import ast
import builtins
import math
import random
import symtable
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from realgain.sandbox.guest.rpc import Peer, Remote

TEST_MODULE = "the_test"
MODULE_ALIASES = {"np": "numpy", "pd": "pandas"}
Namespace = dict[str, Any]


class UnusableTestError(BaseException):
    """The test is at fault, so the result says nothing about the candidate."""


def list_requested_names(job: dict[str, Any]) -> list[str]:
    """Return the names that the test of `job` may import from the program: not the prompt's helpers."""
    prompt_namespace = execute_trusted_source(job["prompt"] or "")
    requested_names = [
        name
        for name in sorted(compile_test(job["test"])[1])
        if name not in prompt_namespace and name[:2] != "__"
    ]
    # A program may replace a built-in only where the test can mean nothing else, as when the task is `sum`.
    if job["entry_point"] or _has_free_names(job["test"]):
        requested_names = [name for name in requested_names if not hasattr(builtins, name)]
    return [*requested_names, _get_root_name(job["entry_point"])] if job["entry_point"] else requested_names


def _get_root_name(entry_point: str) -> str:
    """Return the first name in `entry_point`, which may be an expression such as `Solution().two_sum`."""
    return entry_point.partition("(")[0].partition(".")[0]


def run_test(job: dict[str, Any], peer: Peer) -> None:
    """Load the program of `job` in `peer`, and run its test. A failure raises the test's exception."""
    entry_point = job["entry_point"]
    namespace = execute_trusted_source(job["prompt"] or "")
    requested_names = list_requested_names(job)
    namespace.pop(entry_point and _get_root_name(entry_point), None)
    random.seed(0)
    candidate_namespace = peer.send_request("load", job["program"], requested_names)
    namespace |= (imported_values := dict(_filter_candidate_names(candidate_namespace, requested_names)))
    if entry_point and _get_root_name(entry_point) not in namespace:
        raise NameError(f"the program does not define {entry_point}")

    if job["inputs"] is not None:
        _compare_with_reference(
            eval(entry_point, namespace),
            eval(entry_point, execute_trusted_source(job["solution"])),
            ast.literal_eval(job["inputs"]),
        )
    try:
        exec(compile_test(job["test"])[0], namespace)
    except SystemExit as status:
        if status.code:
            raise AssertionError(f"the test exited with {status.code}") from None
    except ModuleNotFoundError as error:
        if error.name:
            raise UnusableTestError(f"the test needs the module {error.name}") from None
        raise
    test_cases = {name: value for name, value in namespace.items() if _is_test_case(name, value)}
    if test_cases and peer.request_count > 1:
        test_cases = {
            name: value
            for name, value in test_cases.items()
            if name in _list_unreferenced_definitions(job["test"])
        }
    _run_test_cases(test_cases, namespace, entry_point)
    if peer.request_count == 1 and all(
        isinstance(value, Remote | ModuleType) for value in imported_values.values()
    ):
        raise UnusableTestError("the test never calls the program")


@lru_cache(maxsize=8)
def compile_test(source: str) -> tuple[CodeType, set[str]]:
    """Return the code object of `source`, and every name that it uses."""
    try:
        code = compile(source, "<test>", "exec")
    except (SyntaxError, ValueError) as error:
        raise UnusableTestError(f"the test is not Python: {error}") from None
    blocks = [code]
    for block in blocks:
        blocks += [constant for constant in block.co_consts if isinstance(constant, CodeType)]
    return code, {name for block in blocks for name in block.co_names}


@lru_cache(maxsize=8)
def _has_free_names(source: str) -> bool:
    """Return whether `source` uses a name that neither it nor Python defines."""
    scopes = [module_scope := symtable.symtable(source, "<test>", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    defined_names = {
        *dir(builtins),
        *(symbol.get_name() for symbol in module_scope.get_symbols() if symbol.is_local()),
    }
    return any(
        symbol.is_global() and symbol.get_name() not in defined_names
        for scope in scopes
        for symbol in scope.get_symbols()
    )


def execute_trusted_source(source: str) -> Namespace:
    """Execute `source`, a prompt or a reference solution, in this process, and return its namespace."""
    namespace = {"__name__": TEST_MODULE}
    exec(compile_test(source)[0], namespace)
    return namespace


def _filter_candidate_names(
    candidate_namespace: Namespace, requested_names: list[str]
) -> Iterator[tuple[str, Any]]:
    """Yield the names that the test gets from the candidate, with their values.

    A test may rely on the program's imports. It gets the real module, whatever the program bound.
    """
    for name in set(requested_names) & set(candidate_namespace):
        value, module = candidate_namespace[name], MODULE_ALIASES.get(name, name)
        is_function = isinstance(value, Remote) and value._name
        if (module in sys.stdlib_module_names or module in MODULE_ALIASES.values()) and not is_function:
            yield name, __import__(module)
        elif value is not ModuleType:
            yield name, value


def _is_test_case(name: str, value: Any) -> bool:
    """Return whether `value` is `check(candidate)`, a pytest function or a unittest case."""
    if isinstance(value, FunctionType):
        return name == "check" or (name.startswith("test") and not value.__code__.co_argcount)
    unittest = sys.modules.get("unittest")
    return unittest is not None and isinstance(value, type) and issubclass(value, unittest.TestCase)


@lru_cache(maxsize=8)
def _list_unreferenced_definitions(source: str) -> set[str]:
    tree = ast.parse(source)
    defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return defined - {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _run_test_cases(test_cases: Namespace, namespace: Namespace, entry_point: str | None) -> None:
    for name, value in test_cases.items():
        if isinstance(value, type):
            sys.modules["unittest"].defaultTestLoader.loadTestsFromTestCase(value).debug()
        elif name != "check":
            value()
        elif entry_point:
            value(eval(entry_point, namespace))
        else:
            raise UnusableTestError("the test defines check(), so it needs an entry_point or a prompt")


def _compare_with_reference(
    candidate: Callable[..., Any], reference: Callable[..., Any], inputs: list[Any]
) -> None:
    for arguments in inputs:
        try:
            expected = reference(*deepcopy(arguments))
        except Exception:
            # The task does not cover an input that its own reference rejects.
            continue
        if not _are_values_equal(candidate(*deepcopy(arguments)), expected):
            raise AssertionError("it differs from the reference")


def _are_values_equal(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        return math.isclose(actual, expected, rel_tol=1e-7, abs_tol=1e-6) or (
            actual != actual and expected != expected
        )
    if isinstance(expected, list | tuple) and type(actual) is type(expected):
        return len(actual) == len(expected) and all(map(_are_values_equal, actual, expected, strict=True))
    return bool(actual == expected)
