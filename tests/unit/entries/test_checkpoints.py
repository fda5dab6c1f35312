"""Expanding a glob of checkpoints into rounds."""

import json

import pytest
from support import write_entry, write_files

from realgain.entries.loader import load_entry
from realgain.errors import Refusal

ADAPTER_CONFIG = json.dumps({"base_model_name_or_path": "org/base"})


def load_checkpoint_entry(directory, files, **checkpoints):
    step = {"kind": "generate", "model": "loop", "needs": {"rows": "rows"}, "prompt": "x"}
    write_files(directory, files | {"rows.jsonl": ""})
    fields = {"files": {"rows": "rows.jsonl"}, "steps": {"answers": step}}
    return load_entry(write_entry(directory, checkpoints={"loop": {"glob": "out/*"} | checkpoints}, **fields))


def test_adapters_follow_their_base_in_order(tmp_path):
    files = {
        f"out/{name}/adapter_config.json": ADAPTER_CONFIG
        for name in ("checkpoint-1000", "final", "checkpoint-500")
    }
    entry = load_checkpoint_entry(tmp_path, files | {"out/README.md": ""}, start={"hub": "org/base"})
    assert [step.round for step in entry.steps.values()] == [
        "start",
        "checkpoint-500",
        "checkpoint-1000",
        "final",
    ]
    models = [entry.models[step.model] for step in entry.steps.values()]
    assert [(model.hub, model.lora and model.lora.folder) for model in models[:2]] == [
        ("org/base", None),
        ("org/base", "out/checkpoint-500"),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"out/r1/config.json": ""}, "matches 1 directories"),
        ({"out/r1/config.json": "", "out/r2/log.txt": ""}, "no config.json in .*r2"),
        ({"out/r1/config.json": "", "out/best/config.json": ""}, "do not determine the order"),
        ({"out/epoch1/config.json": "", "out/step500/config.json": ""}, "do not determine the order"),
        ({"out/r1/config.json": "", "out/r01/config.json": ""}, "do not determine the order"),
        ({"out/s1_r1/config.json": "", "out/s1_r2/config.json": "", "out/s2_r1/config.json": ""}, "one run"),
        ({f"out/tuned_{name}/config.json": "" for name in ("s1_r1", "s1_r2", "s2_r1")}, "one run"),
        ({f"out/epoch-{n}/config.json": "" for n in (0.25, 0.5, 0.75)}, "do not determine the order"),
        (
            {f"out/r{n}/adapter_config.json": ADAPTER_CONFIG for n in (1, 2)},
            r"give their base model \(org/base\)",
        ),
        (
            {f"out/r{n}/adapter_config.json": ADAPTER_CONFIG.replace("org", str(n)) for n in (1, 2)},
            "different models",
        ),
    ],
)
def test_a_glob_that_is_no_loop_is_refused(tmp_path, files, message):
    with pytest.raises(Refusal, match=rf"line \d+: checkpoints.loop.glob: .*{message}"):
        load_checkpoint_entry(tmp_path, files)
