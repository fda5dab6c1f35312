"""The `code` grader: run a program's tests in the sandbox."""

import re
from collections.abc import Sequence
from dataclasses import replace

from realgain.grading import code_extraction
from realgain.grading.interface import Answer, ExtractedAnswer, Grade, Outcome
from realgain.sandbox.execution import ExecutionRequest, ExecutionResult
from realgain.sandbox.io_tests import parse_io_test
from realgain.sandbox.runner import DEFAULT_TIMEOUT_SECONDS, execute_requests

# In starter code, which has no function body and so does not parse.
SIGNATURE = re.compile(r"^[ \t]*def (\w+)\(", re.MULTILINE)


def grade_code_answers(
    answers: Sequence[Answer], timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
) -> list[Grade]:
    """Return a grade for each of `answers`, running the programs in parallel for `timeout_seconds` each."""
    programs, requests = {}, {}
    # In order of test, since only the last few tests stay parsed.
    for index in sorted(range(len(answers)), key=lambda index: tuple(answers[index].references)):
        answer = answers[index]
        programs[index] = program = extract_answer_program(answer)
        # An answer with no program still has its test checked, so that an unusable test drops the item from
        # every version.
        if program.text or answer.solution:
            source = program.text or "raise SystemExit"
            requests[index] = build_execution_request(answer, source, _join_tests(answer))
    results = execute_with_reference_check(list(requests.values()), timeout_seconds)
    results_by_index = dict(zip(requests, results, strict=True))
    return [_grade_result(programs[index], results_by_index.get(index)) for index in range(len(answers))]


def extract_answer_program(answer: Answer) -> ExtractedAnswer:
    """Return the program in the response of `answer`, including its prompt's code if its test is Python."""
    entry_point = resolve_entry_point(answer)
    if not (io_test := parse_io_test(_join_tests(answer))):
        return code_extraction.extract_program(
            answer.response, prompt=_get_prompt_code(answer), entry_point=entry_point
        )
    if not io_test.is_functional:
        return code_extraction.extract_script(answer.response)
    return code_extraction.extract_program(
        answer.response, entry_point="Solution" if "class Solution" in answer.response else entry_point
    )


def resolve_entry_point(answer: Answer) -> str | None:
    """Return the entry point of `answer`, which defaults to the last definition in its prompt.

    That of a functional test is the name of a function or of a method of `Solution`. A script has none.
    """
    if not (io_test := parse_io_test(_join_tests(answer))):
        return answer.entry_point or (
            code_extraction.find_last_definition(answer.prompt) if answer.prompt else None
        )
    if not io_test.is_functional:
        return None
    names = [io_test.function_name, answer.entry_point, *SIGNATURE.findall(answer.prompt or "")[::-1]]
    return next((name.rpartition(".")[2] for name in names if name), None)


def build_execution_request(answer: Answer, program: str, test: str) -> ExecutionRequest:
    """Return the request to run `test` on `program`, with the prompt and entry point of `answer`.

    It includes the reference solution, which gives the expected value of a failed call.
    """
    solution = answer.solution and extract_answer_program(replace(answer, response=answer.solution)).text
    prompt = _get_prompt_code(answer)
    return ExecutionRequest(
        code_extraction.prepend_test_classes(test, program),
        test,
        resolve_entry_point(answer),
        prompt and code_extraction.complete_prompt(prompt),
        solution,
    )


def execute_with_reference_check(
    requests: Sequence[ExecutionRequest], timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS
) -> list[ExecutionResult]:
    """Return the result of each of `requests`, which gets `timeout_seconds`.

    A test that fails a program must pass its own reference solution, or all of its results are "unusable".
    """
    results = execute_requests(requests, timeout_seconds)
    reference_requests = [
        replace(request, program=code_extraction.prepend_test_classes(request.test, request.solution))
        for request, result in zip(requests, results, strict=True)
        if request.solution and result.status != "passed"
    ]
    reference_results = execute_requests(reference_requests, timeout_seconds)
    unusable_results = {
        (request.test, request.solution): ExecutionResult(
            "unusable", f"the reference solution does not pass the test ({result.detail})"
        )
        for request, result in dict(zip(reference_requests, reference_results, strict=True)).items()
        if result.status != "passed"
    }
    return [
        unusable_results.get((request.test, request.solution), result)
        for request, result in zip(requests, results, strict=True)
    ]


def _grade_result(program: ExtractedAnswer, result: ExecutionResult | None) -> Grade:
    if result and result.status == "unusable":
        return Grade(None, program.text, result.detail)
    if program.text is None or result is None:
        return Grade("no_answer", None, program.method)
    outcome: Outcome = "correct" if result.status == "passed" else "incorrect"
    return Grade(
        outcome, program.text, result.detail or program.method, timed_out=result.status == "timed out"
    )


def _join_tests(answer: Answer) -> str:
    return "\n".join(answer.references)


def _get_prompt_code(answer: Answer) -> str | None:
    """Return the prompt of `answer`, or None if it is prose, as in MBPP."""
    return answer.prompt if answer.prompt and code_extraction.find_last_definition(answer.prompt) else None
