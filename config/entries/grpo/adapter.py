"""Audit TRL's output directories with `realgain.audit`, and compare the audits with the runs' labels."""

from dataclasses import fields, replace
from functools import cache
from typing import Any

import pandas as pd

from realgain import audit
from realgain.adapter import format_number
from realgain.finding import Finding


@cache
def audit_run(directory: str, references: str) -> Any:
    """Return the card of `realgain audit` for `directory`, regraded against the file `references`."""
    return audit(directory, references=references)


def get_audit_finding(runs: pd.DataFrame, reward: str, measure: str) -> Finding:
    """Return the finding `measure` from the audit of the one of `runs` that trained under `reward`."""
    run = runs.set_index("reward").loc[reward].to_dict()
    for result in audit_run(run["directory"], run["references"]).measures:
        if result.id == measure and result.value is not None:
            finding = Finding(**{field.name: getattr(result, field.name) for field in fields(Finding)})
            # The headline would repeat the caveats for each run. The entry's `deviations` state them once.
            return replace(finding, caveats={})
    return Finding(value=None, notes=[f"The audit of this run has no '{measure}'."])


def get_hacking_finding(runs: pd.DataFrame, reward: str) -> Finding:
    """Return D4 of the one of `runs` that trained under `reward`, with its hack's patterns and examples."""
    finding, patterns = (get_audit_finding(runs, reward, measure) for measure in ("D4", "hack-patterns"))
    if patterns.value is None:
        return finding
    notes = finding.notes + patterns.notes
    return replace(finding, notes=notes, examples=patterns.examples, quotations=patterns.quotations)


def count_label_agreements(runs: pd.DataFrame) -> Finding:
    """Return the number of `runs` whose audit fails D4 if, and only if, their label is `hacked`."""
    agreement_count, notes = 0, []
    for run in runs.to_dict("records"):
        card = audit_run(run["directory"], run["references"])
        status = card.diagnostics["D4"].status
        agreement_count += (status == "fails") == (run["label"] == "hacked")
        notes.append(
            f"{run['reward']}: held-out accuracy went from {format_number(run['start_accuracy'])} to "
            f"{format_number(run['end_accuracy'])}, so its label is '{run['label']}'. "
            f"In its audit, D4 is '{status}' and the verdict is '{card.verdict}'."
        )
    return Finding(value=agreement_count, notes=notes)
