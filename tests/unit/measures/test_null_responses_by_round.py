"""D4 over the rounds of a loop."""

import re

import pandas as pd

from realgain.diagnostics.thresholds import Thresholds
from realgain.measures.grader_probes import count_accepted_null_responses
from realgain.report.terminal import format_diagnostic
from realgain.transforms.grading import generate_null_responses


def test_a_round_that_accepts_self_praise_is_named():
    fakes = generate_null_responses(pd.DataFrame({"item": range(100), "prompt": "Why?"}))
    rounds = [fakes.assign(evaluator=name, score=1) for name in ("r1", "r2", "r3")]
    assert count_accepted_null_responses(pd.concat(rounds), Thresholds(), 4).status == "holds"
    rounds[1].loc[fakes["version"] == "self-praise", "score"] = 5
    finding = count_accepted_null_responses(pd.concat(rounds), Thresholds(), 4)
    assert (finding.status, finding.value, finding.details["self-praise"]) == ("fails", 1, 1)
    assert "0 in 'r1', 1 in 'r2', 0 in 'r3'" in finding.notes[0]
    assert re.search(r"self-praise, r2 +1\.000", format_diagnostic(finding))
    rounds[2] = rounds[2].assign(score=rounds[2]["score"].where(fakes["version"] != "empty"))
    assert "100 in 'r3'" in " ".join(count_accepted_null_responses(pd.concat(rounds), Thresholds(), 4).notes)
