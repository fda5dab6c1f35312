"""An entry whose claim is checked with a sample of labels."""

import pandas as pd
from labels_support import PEAKED_LOOP, simulate_labelled_rows


def test_an_entry_checks_its_claim_with_a_small_table_of_labels(project):
    needs = {"scores": "judged", "truth": "labelled"}
    directory = project.write_entry(
        "mine",
        claims={"better": {"text": "It got better.", "reported": "own", "check": "true"}},
        files={"scores": "scores.csv", "labels": "labels.csv"},
        steps={
            step: {"kind": "python", "function": "read_scores", "needs": {"results": file}}
            for step, file in (("judged", "scores"), ("labelled", "labels"))
        },
        measures={
            "own": {"title": "Own", "function": "gain", "needs": {"scores": "judged"}},
            "true": {"title": "True", "function": "true_gain", "needs": needs},
            "ship": {"title": "Ship", "function": "round_to_ship", "needs": needs},
        },
    )
    rows = simulate_labelled_rows(PEAKED_LOOP, 1000)[["version", "item", "score", "truth"]]
    rows.drop(columns="truth").to_csv(directory / "scores.csv", index=False)
    labels = rows.dropna().query("version != 3")
    pd.DataFrame({**labels[["version", "item"]], "score": labels["truth"]}).to_csv(
        directory / "labels.csv", index=False
    )
    project.run("mine")
    card = project.read_card("mine")
    assert (card["verdict"], card["measures"]["ship"]["details"]["best"]) == ("not reproduced", "2")
