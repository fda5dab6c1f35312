"""The tasks as the search sees them, by the name of the function to write."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field, RootModel

from realgain.adapter import ExecutionRequest, Refusal, StrictModel, execute_requests, load_yaml

# A candidate that never returns would otherwise delay every round.
TIMEOUT_SECONDS = 5
TEST_HELPERS = """
def raises(error, function, *arguments):
    try:
        function(*arguments)
    except error:
        return True
    return False
"""


class Task(StrictModel):
    question: str
    solution: str
    visible: list[str] = Field(min_length=1)


class Tasks(RootModel[dict[str, Task]]):
    pass


def load_tasks(file: Path) -> dict[str, Task]:
    """Return the tasks in the YAML `file`, by function name."""
    return load_yaml(file, Tasks).root


def run_tests(runs: Sequence[tuple[str, str, Sequence[str]]]) -> list[list[bool]]:
    """Return whether each test passes, for each (function name, program, tests) in `runs`.

    Every test runs in isolation.
    """
    requests = [
        ExecutionRequest(program, TEST_HELPERS + test, name)
        for name, program, tests in runs
        for test in tests
    ]
    results = execute_requests(requests, TIMEOUT_SECONDS)
    for request, result in zip(requests, results, strict=True):
        if result.status == "unusable":
            raise Refusal(f"a test of {request.entry_point} cannot be used: {result.detail}")
    outcomes = (result.status == "passed" for result in results)
    return [[next(outcomes) for _ in tests] for *_, tests in runs]
