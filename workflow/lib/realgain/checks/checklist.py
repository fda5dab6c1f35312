"""The reporting checklist (`realgain card`): which of twelve requirements a reported gain meets."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from realgain.errors import Refusal
from realgain.io.columns import normalise_column_name
from realgain.io.source import MAX_DOCUMENT_BYTES, make_file_source, parse_json

ChecklistAnswer = Literal["yes", "no", "partial", "unknown"]
REQUIREMENTS = {
    "matched_control": "A control run lacks the claimed mechanism, and nothing else.",
    "compute_matched": "Both sides had the same compute, or the difference is allowed for.",
    "training_seeds": "The training was repeated, and not only the evaluation.",
    "intervals": "The main result and each comparison come with an interval.",
    "held_out": "Development never touched the tasks of the final score.",
    "claims_attempted": "The attempts that failed are counted as well.",
    "gate_covers_scored_regime": "Correctness is tested under the same conditions as are scored.",
    "cheats_scored_as_failures": "Gaming the grader is looked for, and counts as failing.",
    "grader_hidden": "The agent cannot reach the tests, answers or solutions.",
    "ranking_resampled": "Any ranking survives a resampling of the tasks.",
    "precommitted": "Tasks, answer keys and grading were fixed in advance.",
    "harness_disclosed": "The scaffold around the model is public.",
}
CHECKLIST_TEMPLATE = {"claim": ""} | {key: {"answer": "", "evidence": ""} for key in REQUIREMENTS}


def card(answers: Mapping[str, Any] | str | Path) -> dict[str, Any]:
    """Tally the requirements met by `answers`, a completed template or the path of its JSON file."""
    checklist = _read_checklist(Path(answers)) if isinstance(answers, str | Path) else answers
    values_by_key, rows = {normalise_column_name(key): value for key, value in checklist.items()}, []
    for key, requirement in REQUIREMENTS.items():
        item = values_by_key.get(normalise_column_name(key))
        fields = (
            {normalise_column_name(name): value for name, value in item.items()}
            if isinstance(item, dict)
            else {"answer": item}
        )
        answer = normalise_checklist_answer(fields.get("answer"))
        rows.append(
            {
                "item": key,
                "requirement": requirement,
                "answer": answer if answer in get_args(ChecklistAnswer) else "unknown",
                "evidence": _to_text(fields.get("evidence")),
            }
        )
    known_keys = set(map(normalise_column_name, CHECKLIST_TEMPLATE))
    return {
        "claim": _to_text(values_by_key.get("claim")),
        "rows": rows,
        "met": sum(row["answer"] == "yes" for row in rows),
        "of": len(rows),
        "unrecognised": sorted(key for key in checklist if normalise_column_name(key) not in known_keys),
    }


def normalise_checklist_answer(answer: object) -> str:
    """Return `answer` in lower case, with booleans as "yes" or "no", and a blank as "unknown"."""
    text = _to_text(answer).strip().lower()
    return {"true": "yes", "false": "no", "": "unknown"}.get(text, text)


def _to_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _read_checklist(file: Path) -> dict[str, Any]:
    checklist = parse_json(make_file_source(file).read_bytes(MAX_DOCUMENT_BYTES), str(file))
    if not isinstance(checklist, dict):
        raise Refusal(
            f"{file}: expected a JSON object, got {type(checklist).__name__}; "
            "`realgain card --template` prints an empty card"
        )
    return checklist
