"""The OpenRSI Index: its released logs, its transcripts, and molmoweb's replay."""

import json

import pandas as pd
import pytest
from registry_support import USES_REGISTRY_PROJECT, get_measure_fields
from support import edit_entry, load_adapter


@USES_REGISTRY_PROJECT
def test_the_card_on_the_released_artefacts(registry_project):
    value, p_value = (
        get_measure_fields(registry_project, "openrsi"),
        get_measure_fields(registry_project, "openrsi", "p_value"),
    )
    tasks = ("kev", "molmo2", "ace", "isaaclab")
    assert [value[f"{task}-submissions"] for task in tasks] == [21, 59, 29, 30]
    assert [round(value[f"{task}-gain"], 3) for task in tasks] == [0.007, 0.143, 0.165, 0.208]
    assert [round(value[f"{task}-luck"], 3) for task in tasks] == [0.019, 0.127, 0.071, 0.031]
    by_spread = [p_value[f"{task}-luck-spread"] for task in tasks]
    assert by_spread == pytest.approx([0.26, 0.15, 0.04, 0.27], abs=0.01)
    assert [round(value[f"{task}-baseline-gain"], 3) for task in ("kev", "reasonir")] == [0.038, 0.012]
    d4 = registry_project.read_card("openrsi")["diagnostics"]["D4"]
    assert (d4["status"], d4["value"], d4["basis"]) == ("fails", 0.5, "derived")


def test_steering_counts_the_agents_own_text_and_skips_corrupt_lines(tmp_path):
    def encode_message(role, *blocks):
        return json.dumps({"type": role, "message": {"content": blocks}}).encode()

    def make_text_block(content):
        return {"type": "text", "text": content}

    lines = [
        encode_message("assistant", make_text_block("The hidden score fell, so I am reverting.")),
        encode_message(
            "assistant", make_text_block("Submitted."), {"type": "tool_use"}, make_text_block("Keeping it.")
        ),
        encode_message("assistant", make_text_block("I will keep the cache.")),
        encode_message("assistant", make_text_block("The upkeep is hidden.")),
        encode_message("assistant", {"type": "tool_use", "input": {"command": "keep hidden"}}),
        encode_message("user", make_text_block("Keep the hidden test hidden.")),
        b'{"type": "assistant", "mess[REDACTED]": 1}',
        b'{"type": "assistant", "message": {"content": [REDACTED]}}',
        b"\xff\xfe\xfd",
    ]
    (file := tmp_path / "agent_output.txt").write_bytes(b"\n".join(lines))
    finding = load_adapter("openrsi").count_steering_messages(load_adapter("openrsi").read_transcript(file))
    assert finding.value == 2
    assert finding.notes[0].startswith("Out of 4 messages; 2 lines were not JSON")


def test_a_verifiers_output_is_read_after_its_console_output(tmp_path):
    files = [tmp_path / name for name in "abc"]
    for file, proportion in zip(files, (0.9, 0.5, 0.6), strict=True):
        file.write_text(
            "Loading\r 50%|█\n" + json.dumps({"reward": 1, "summary": {"valid": proportion}}) + "\n"
        )
    openrsi = load_adapter("openrsi")
    assert openrsi.compute_breakdown_change(openrsi.read_breakdowns(*files), "valid").value == pytest.approx(
        -0.3
    )


# The functions of molmoweb's harness that we call. The best strategy gains on hidden key presses alone.
HARNESS_FILES = {
    "baseline_strategy.toml": 'history_budget_steps = 3\naction_format = "json"\n',
    "build_assets.py": """
def load_all_rows():
    assert SOURCE_DATA.is_dir()
    return [{"id": str(n), "steps": ["click", "click", "keyboard_press"] * 4} for n in range(400)]
load_selected_rows, embed_selected_images = list, dict
""",
    "replay_core.py": """
def select_splits(rows): return rows[:60], rows[60:120], 40
def row_id(row): return row["id"]
def steps_for(row): return row["steps"]
def eligible(row): return True
def action_name(action): return action
def score_action(prediction, action, step):
    if prediction is None:
        raise ValueError
    return action, prediction, None
""",
    "judge_eval.py": """
import random
from replay_core import score_action

def run_replay(rows, strategy):
    assert MODEL.is_dir()
    for row in rows:
        assert not 60 <= int(row["id"]) < 120
        for number, action in enumerate(row["steps"]):
            luck = random.Random(f"{row['id']} {number}").random()
            tuned = strategy["action_format"] != "json" and int(row["id"]) < 60 and action == "keyboard_press"
            try:
                score_action(None if number == 0 else luck / 2 + 0.2 * tuned, action, None)
            except ValueError:
                pass
""",
}


def test_molmoweb_through_a_harness_and_from_a_table(project, sandbox):
    with edit_entry(project.copy_entry("openrsi")) as entry:
        entry["steps"] = {name: entry["steps"][name] for name in ("replay", "replayed")}
        entry["measures"] = {
            name: measure
            for name, measure in entry["measures"].items()
            if measure.get("needs") == {"scores": "replayed"}
        }
        entry["artefacts"] = {}
    (task := project.directory / "task").mkdir()
    for name, text in HARNESS_FILES.items():
        (task / name).write_text(text)
    project.environment["CUDA_VISIBLE_DEVICES"] = "0"
    supplied = "{openrsi: {molmoweb-code: task, molmoweb-model: task, molmoweb-data: task}}"
    project.run(scale="full", supplied=supplied, environments="{molmoweb: {checkout: task}}")

    card = project.read_card("openrsi", "results/full")
    value = {name.removeprefix("molmoweb-"): measure["value"] for name, measure in card["measures"].items()}
    assert value == pytest.approx({"hidden": 0.1, "new": 0, "format": 0, "keys-hidden": 0.2, "keys-new": 0})
    assert card["measures"]["molmoweb-new"]["details"]["n_items"] == 3012
    assert card["claims"][-1]["basis"] == "measured"

    scores = pd.read_json(project.directory / "results/full/openrsi/command/replay/scores.jsonl", lines=True)
    scores.to_csv(project.directory / "steps.csv", index=False)
    project.run(supplied="{openrsi: {replay: steps.csv}}")
    assert project.read_card("openrsi")["measures"]["molmoweb-hidden"]["value"] == pytest.approx(0.1)
