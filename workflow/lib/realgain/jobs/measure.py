"""Compute an entry's measures, and write their findings by name."""

import json
from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from realgain.comparison.recording import ComparisonRecord, record_comparisons
from realgain.entries.call import TableCache, call_function, load_function, validate_finding
from realgain.errors import Refusal
from realgain.finding import Finding
from realgain.utils.files import write_text
from realgain.utils.formatting import suggest_name
from realgain.viewer.measures import build_measure_tables, find_record
from realgain.viewer_data import RESPONSE_TABLES_FILE


def write_findings(output: Path, **job: Any) -> None:
    """Write the findings of `compute_findings(**job)` to `output` as JSON.

    The rows that they compared go to RESPONSE_TABLES_FILE beside it.
    """
    records: dict[str, ComparisonRecord] = {}
    text = TypeAdapter(dict[str, Finding]).dump_json(
        compute_findings(**job, records=records), indent=2, fallback=lambda number: number.item()
    )
    write_text(output, text.decode())
    inputs = {name: json.dumps(call["needs"]) for name, call in job["measures"].items()}
    write_text(output.with_name(RESPONSE_TABLES_FILE), json.dumps(build_measure_tables(records, inputs)))


def compute_findings(
    measures: dict[str, Any],
    field_selectors: dict[str, str],
    proxy_measures: list[str],
    confidence_levels: dict[str, float],
    records: dict[str, ComparisonRecord] | None = None,
) -> dict[str, Finding]:
    """Return the finding of each call in `measures`, by name.

    `field_selectors` has each measure's `take`, `proxy_measures` lists those that rest on proxy models, and
    `confidence_levels` has the levels of those on a subsample under early stopping. `records` receives the
    comparison of each finding that reports one.
    """
    findings = {}
    table_cache: TableCache = {}
    for name, job in measures.items():
        try:
            with record_comparisons() as candidates:
                finding = _call_measure(job, confidence_levels.get(name), table_cache)
            if name in field_selectors:
                finding = validate_finding(_select_field(finding, field_selectors[name]))
        except Refusal as refusal:
            raise Refusal(f"the measure '{name}': {refusal}") from refusal
        if name in proxy_measures:
            finding = replace(finding, basis="rehearsal")
        elif not job["needs"] and finding.basis == "measured":
            # It was given nothing but the figures typed into the entry.
            finding = replace(finding, basis="derived")
        findings[name] = finding
        if records is not None and (record := find_record(finding, candidates)):
            records[name] = record
    return findings


def _call_measure(job: dict[str, Any], confidence_level: float | None, table_cache: TableCache) -> Finding:
    """Under early stopping, a function gets the wave's `confidence_level` if it has that parameter."""
    is_adjustable = "confidence_level" in signature(load_function(job["module"], job["function"])).parameters
    if confidence_level and is_adjustable:
        job = job | {"arguments": job["arguments"] | {"confidence_level": confidence_level}}
    finding = validate_finding(call_function(**job, table_cache=table_cache))
    if confidence_level and finding.ci and not is_adjustable:
        return replace(finding, notes=[*finding.notes, "This interval is not widened for early stopping."])
    return finding


def _select_field(finding: Finding, key: str) -> Finding:
    """Return the p-value or the detail `key` of `finding`, as a finding of its own."""
    if finding.fails_verification:
        return Finding(value=None, basis=finding.basis, status="fails", notes=finding.notes)
    if finding.value is None:
        return Finding(value=None, notes=finding.notes)
    figures = {"p_value": finding.p_value, **finding.details}
    numbers = {name: value for name, value in figures.items() if not isinstance(value, str | None)}
    if key not in numbers:
        raise Refusal(f"there is no '{key}' to take; {suggest_name(key, numbers)}")
    return Finding(value=numbers[key], basis=finding.basis, decimals=4 if key == "p_value" else None)
