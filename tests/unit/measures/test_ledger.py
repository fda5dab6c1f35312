"""Counts of a ledger's claims."""

import pandas as pd
import pytest
from ledger_support import write_ledger_entry

from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.measures.ledger import count_claims
from realgain.transforms.ledger import verify_claims


def test_a_misspelt_label_does_not_count_as_zero(tmp_path):
    arguments = load_entry(write_ledger_entry(tmp_path)).steps["book"].arguments
    table = verify_claims([tmp_path / "notes.txt"] * 2, **arguments)
    with pytest.raises(Refusal, match="did you mean 'commits'"):
        count_claims(table, label="commit")
    with pytest.raises(Refusal, match="one of the entry's ledgers"):
        count_claims(pd.DataFrame({"score": [1]}))
