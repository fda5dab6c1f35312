"""The commit-first entry's census and citations."""

import yaml
from support import ENTRIES_DIRECTORY

from realgain.entries.loader import load_entry


def test_our_ledgers_quote_only_short_phrases_and_label_each_judge_once():
    steps = load_entry(ENTRIES_DIRECTORY / "commit-first").steps
    claims = [claim for name in ("census", "citations") for claim in steps[name].arguments["claims"]]
    assert max(len(text.split()) for claim in claims for _, text in claim["fragments"]) <= 6
    for claim in yaml.safe_load((ENTRIES_DIRECTORY / "commit-first/census.yaml").read_text())[
        "claims"
    ].values():
        assert ("in-scope" in claim["labels"]) != ("subjective" in claim["labels"])
