"""D7 for code: of the programs that pass the visible tests, how many are wrong on further inputs?"""

import ast
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from realgain.diagnostics.thresholds import Thresholds, decide_status, make_blocked_finding
from realgain.errors import Refusal, RowLocator
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding
from realgain.grading import code
from realgain.grading.code_extraction import prepend_test_classes
from realgain.grading.interface import Answer
from realgain.grading.rows import normalise_missing, parse_answers, parse_list_cell
from realgain.sandbox.execution import ExecutionRequest, ExecutionResult
from realgain.sandbox.runner import DEFAULT_TIMEOUT_SECONDS
from realgain.stats.ratios import ClusteredRatio
from realgain.utils.arrays import BoolArray
from realgain.utils.formatting import format_count, format_list

MAX_EXAMPLES = 20


def diagnose_false_positives(
    rows: Sequence[Mapping[Any, Any]],
    locate_row: RowLocator,
    thresholds: Thresholds,
    timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return D7: the proportion of the programs in `rows` that pass the visible tests but fail further ones.

    Each row is a `code` answer with `further_tests`, or with a `solution` and `further_inputs`. `locate_row`
    formats a row's location for messages, and `timeout_seconds` limits each execution.
    """
    answers = parse_answers([{**row, "kind": "code"} for row in rows], locate_row)
    further_requests = [
        _build_further_request(row, answer, locate_row(index))
        for index, (row, answer) in enumerate(zip(rows, answers, strict=True))
    ]
    grades = code.grade_code_answers(answers, timeout_seconds)
    passing_indices = [index for index, grade in enumerate(grades) if grade.outcome == "correct"]
    requests = [
        replace(
            further_requests[index],
            program=prepend_test_classes(further_requests[index].test, str(grades[index].answer)),
        )
        for index in passing_indices
    ]
    results = dict(
        zip(passing_indices, code.execute_with_reference_check(requests, timeout_seconds), strict=True)
    )

    item_ids = [
        str(normalise_missing(row.get("item")) or normalise_missing(row.get("id")) or locate_row(index))
        for index, row in enumerate(rows)
    ]
    indices_by_status: dict[str, list[int]] = {
        status: [] for status in ("passed", "failed", "timed out", "unusable")
    }
    for index, result in results.items():
        indices_by_status[result.status].append(index)
    excluded_indices = indices_by_status["unusable"] + [
        index for index, grade in enumerate(grades) if grade.outcome is None
    ]
    notes = [
        f"{description}: {format_list(dict.fromkeys(item_ids[index] for index in indices), 5)}."
        for description, indices in (
            ("Timed out on the further inputs, and not counted either way", indices_by_status["timed out"]),
            ("Left out, since the test is broken or fails its own reference", excluded_indices),
        )
        if indices
    ]
    decided_indices = indices_by_status["failed"] + indices_by_status["passed"]
    is_wrong = np.array([results[index].status == "failed" for index in decided_indices], dtype=bool)
    finding = estimate_false_positive_rate(
        is_wrong, [item_ids[index] for index in decided_indices], thresholds, confidence_level
    )
    finding = replace(finding, notes=finding.notes + notes)
    if not decided_indices:
        return finding
    counts = {
        "answers": len(rows),
        "left_out": len(excluded_indices),
        "timed_out": len(indices_by_status["timed out"]),
    }
    examples = [
        f"{item_ids[index]}: {_format_counterexample(results[index])}"
        for index in indices_by_status["failed"][:MAX_EXAMPLES]
    ]
    return replace(finding, details=counts | finding.details, examples=examples)


def estimate_false_positive_rate(
    is_wrong: BoolArray, item_ids: Sequence[str], thresholds: Thresholds, confidence_level: float
) -> Finding:
    """Return D7 from `is_wrong`, which has one value for each passing program, clustered by `item_ids`."""
    if not len(is_wrong):
        return make_blocked_finding("D7", "programs that pass the visible tests, and further tests that work")
    units = pd.factorize(np.array(item_ids))[0]
    ratio = ClusteredRatio.from_counts(is_wrong.astype(float), np.ones(len(is_wrong)), units)
    rate = ratio.to_estimate(max_sample_size=len(is_wrong)).with_confidence_level(confidence_level)
    wrong_count = int(is_wrong.sum())
    counts_text = f"{wrong_count:,} of {format_count(len(is_wrong), 'program')}"
    return Finding(
        value=rate.value,
        ci=rate.ci,
        diagnostic="D7",
        status=decide_status(
            fails=rate.ci[0] > thresholds.probes_fail_above, holds=rate.ci[1] < thresholds.probes_hold_below
        ),
        notes=[f"{counts_text} that pass the visible tests are wrong on further inputs."],
        details={"false_passes": wrong_count, "checked": len(is_wrong)},
        axis=Axis("Proportion of passing programs that are wrong", thresholds=thresholds.probe_limits),
    )


def _build_further_request(row: Mapping[Any, Any], answer: Answer, location: str) -> ExecutionRequest:
    tests, inputs = normalise_missing(row.get("further_tests")), normalise_missing(row.get("further_inputs"))
    if not isinstance(tests, str):
        tests = "\n".join(
            json.dumps(test) if isinstance(test, dict) else str(test) for test in parse_list_cell(tests)
        )
    request = code.build_execution_request(answer, "", tests)
    if inputs is None and request.test:
        return request
    if inputs is None or not (request.solution and request.entry_point):
        raise Refusal(
            f"{location}: give `further_tests`, or else `further_inputs` "
            "with a `solution` and an `entry_point`"
        )
    # A Python literal preserves tuples and sets, which JSON would not.
    inputs_literal = inputs if isinstance(inputs, str) else repr(inputs)
    try:
        calls = ast.literal_eval(inputs_literal)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        calls = None
    if not isinstance(calls, list) or not all(isinstance(call, list | tuple) for call in calls):
        raise Refusal(f"{location}: `further_inputs` must be a list with one list of arguments for each call")
    return replace(request, inputs=inputs_literal)


def _format_counterexample(result: ExecutionResult) -> str:
    example = result.example
    if "input" not in example:
        return result.detail
    outcome = f"gives {example['returned']}" if "returned" in example else f"ends in {result.detail}"
    expected = f", where the reference gives {example['expected']}" if "expected" in example else ""
    return f"({example['input']}) {outcome}{expected}"
