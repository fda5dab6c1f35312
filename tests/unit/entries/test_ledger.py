"""Validation of a ledger when its entry is loaded."""

import pytest
from ledger_support import PROMPT_SHA256, write_ledger_entry
from support import replace_in_file

from realgain.entries.loader import load_entry
from realgain.errors import Refusal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "labels: scores",
            "labels: score",
            r"book.yaml, line 11: claims.mark.labels: .*did you mean 'scores'",
        ),
        ("{notes: think", "{note: think", "no pinned source 'note'"),
        ("answer. Then think", "' '", "claims.order.fragments.prompt"),
        ("[give, 0.50]", "[]", "claims.mark.fragments.prompt"),
        (f"prompt.txt, sha256: {PROMPT_SHA256}", "prompt.txt", "needs a sha256"),
        ("labelled_by: a test", "", "who gave the labels"),
        ("commits:", "claim:", "has a column of this name"),
        ("  notes: {path", "  prompt: {path", "already uses this name"),
        ("notes.txt", "gone.txt", "there is no file"),
        ("  mark:", "  order:", "given twice"),
        ("statement: It looks", "statment: It looks", "did you mean 'statement'"),
    ],
)
def test_an_invalid_ledger_is_rejected(tmp_path, old, new, message):
    replace_in_file(write_ledger_entry(tmp_path) / "book.yaml", old, new)
    with pytest.raises(Refusal, match=message):
        load_entry(tmp_path)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"measures": {}}, "would never be verified"),
        ({"ledgers": {"book": "gone.yaml"}}, "there is no file"),
        ({"files": {"book": "notes.txt"}}, "has the same name"),
    ],
)
def test_an_invalid_reference_to_a_ledger_is_rejected(tmp_path, fields, message):
    with pytest.raises(Refusal, match=f"ledgers.book: .*{message}"):
        load_entry(write_ledger_entry(tmp_path, **fields))
