"""One command gives the published figures of each real curve, without the slow imports."""

import json
import re
import subprocess
import sys

import pytest


def audit_sample(shared, name, tmp_path):
    """Return the measures by id that the command gives for the sample `name`, and its import log."""
    argv = ["audit", shared / "samples/runs" / name, "--json", tmp_path / "card.json"]
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "realgain", *argv], capture_output=True, text=True
    )
    assert process.returncode == 3, process.stderr
    card = json.loads((tmp_path / "card.json").read_text())
    assert card["verdict"] == "inconclusive"
    return {measure["id"]: measure for measure in card["measures"]}, process.stderr


def get_ends(measure):
    return [measure["details"][key] for key in ("n_points", "first", "first_step", "last", "last_step")]


def test_the_verl_console_log(shared, tmp_path):
    measures, import_log = audit_sample(shared, "verl-console.log.gz", tmp_path)
    assert get_ends(measures["curve-validation-change"]) == [43, 0.013, 9, 0.543, 429]
    best = measures["curve-validation-best"]
    assert (best["value"], best["details"]["step"]) == (0.579, 349)
    assert measures["curve-warnings"]["value"] == 0
    assert not re.search(r"\| +(numpy|pandas|pyarrow|scipy)\b", import_log)


def test_the_trainer_state(shared, tmp_path):
    measures, import_log = audit_sample(shared, "trl-trainer_state.json.gz", tmp_path)
    change = measures["curve-training-change"]
    assert get_ends(change) == pytest.approx([50, 0.620, 5, 0.274, 250], abs=5e-4)
    assert change["ci"][0] < 0 < change["ci"][1]
    assert not re.search(r"\| +(numpy|pandas|pyarrow|scipy)\b", import_log)


def test_the_event_file(shared, tmp_path):
    details = audit_sample(shared, "trl-grpo.tar.gz", tmp_path)[0]["curve-training-change"]["details"]
    figures = [details[key] for key in ("n_points", "window", "start_mean", "end_mean")]
    assert figures == pytest.approx([300, 50, 0.493, 0.637], abs=5e-4)
