"""`realgain.audit` agrees with the equivalent entry, whatever the order of the rows."""

import shutil
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import REPOSITORY, edit_entry

import realgain
from realgain.cards.builder import build_card
from realgain.diagnostics.thresholds import Thresholds
from realgain.entries.functions import find_function
from realgain.entries.loader import load_entry
from realgain.jobs.measure import compute_findings
from realgain.registry import TRANSFORMS
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop
from realgain.utils.files import write_rows


@st.composite
def draw_scores(draw):
    seed = draw(st.integers(0, 1000))
    loop = SIMULATED_LOOPS[draw(st.sampled_from(list(SIMULATED_LOOPS)))]
    rows = simulate_loop(loop, draw(st.integers(20, 150)), seed, rounds=2, samples=1, pool=False)
    rng = np.random.default_rng(seed)
    for column in draw(st.sets(st.sampled_from(["score", "truth"])).map(sorted)):
        rows[column] = (rows[column] > rows[column].median()).astype(float)
    if draw(st.booleans()):
        rows["truth"] = rows["truth"].where(rng.random(len(rows)) < 0.5)
    return rows.round(6)


def build_entry_card(directory, rows, directions):
    """Do what the pipeline's jobs do for the entry that `realgain init` writes."""
    shutil.copy(REPOSITORY / "config/templates/scores/entry.yaml", directory)
    rows.to_csv(directory / "scores.csv", index=False)
    table = TRANSFORMS.load("read_scores")(directory / "scores.csv", **directions)
    write_rows(directory / "scores.jsonl", table.astype(object).where(table.notna(), None).to_dict("records"))
    with edit_entry(directory) as fields:
        fields["steps"]["scores"]["with"] = {
            key: value for key, value in directions.items() if value is not None
        }
    entry, calls = load_entry(directory), {}
    for name, measure in entry.measures.items():
        function = find_function(measure.function, "measure", directory / "adapter.py")
        calls[name] = {
            "module": function.module,
            "function": function.name,
            "needs": {"scores": {"paths": [directory / "scores.jsonl"], "tables": True}},
            "arguments": {"thresholds": asdict(Thresholds())} if "thresholds" in function.parameters else {},
        }
    return build_card("mine", entry, compute_findings(calls, {}, [], {}))


def summarise_card(card):
    statuses = {key: card.diagnostics[key].status for key in ("D1", "D2", "D3", "D5", "D6")}
    return card.verdict, card.claims[0].outcome, card.claims[0].reason, card.claims[0].summary, statuses


@given(rows=draw_scores(), is_loss=st.booleans(), is_truth_loss=st.sampled_from([None, True, False]))
def test_audit_and_the_equivalent_entry_agree(tmp_path_factory, rows, is_loss, is_truth_loss):
    directions = {"lower_is_better": is_loss, "truth_lower_is_better": is_truth_loss}
    entry_card = build_entry_card(tmp_path_factory.mktemp("entry"), rows, directions)
    assert summarise_card(entry_card) == summarise_card(realgain.audit(rows, **directions))


@settings(max_examples=10)
@given(rows=draw_scores(), seed=st.integers(0, 1000))
def test_row_order_changes_no_verdict_and_no_interval(rows, seed):
    tables = rows, rows.sample(frac=1, random_state=seed)
    card, shuffled_card = (realgain.audit(table, start="0", end="1") for table in tables)
    assert summarise_card(shuffled_card) == summarise_card(card)
    for measure, shuffled in zip(card.measures, shuffled_card.measures, strict=True):
        assert shuffled.ci == pytest.approx(measure.ci, abs=1e-6)
