"""Format detection, with built-in readers and with a plugin."""

import sys
from types import SimpleNamespace

import pytest
from harness_log_support import compare_with_itself, write_json
from support import write_files

import realgain
from realgain.errors import Refusal
from realgain.readers import detection
from realgain.readers.eval_log import EvalLog, LogFormat, LogPartition
from realgain.registry import READERS, Registry


def test_a_known_format_with_a_missing_field_is_refused(tmp_path):
    with pytest.raises(realgain.Refusal, match="looks like EvalPlus output"):
        compare_with_itself(write_json(tmp_path / "a.json", {"hash": "h", "eval": {"x": [{}]}}))


def read_outcome_log(sources, siblings, options):
    lines = sources[0].read_text().splitlines()
    answers = (
        (number, {"item": line.split()[1]}, {"passed": line.endswith("PASS")})
        for number, line in enumerate(lines, 1)
    )
    return EvalLog([LogPartition.from_answers(sources[0].name, "line", answers)])


@pytest.fixture
def register_plugin(monkeypatch):
    def register_target(target):
        monkeypatch.setitem(sys.modules, "reader_plugin", SimpleNamespace(FORMAT=target))
        registry = Registry("reader", READERS.built_in)
        vars(registry)["plugins"] = {"outcomes": "reader_plugin:FORMAT"}
        monkeypatch.setattr(detection, "READERS", registry)

    return register_target


@pytest.mark.parametrize("prefix", ["INFO", "[INFO]"])
def test_a_plugin_reads_its_files_and_no_others(register_plugin, tmp_path, prefix):
    register_plugin(
        LogFormat("Outcomes", ("*.csv", "*.log"), lambda file: b"PASS" in file.head_bytes, read_outcome_log)
    )
    text = f"{prefix} a PASS\n{prefix} b FAIL\n"
    write_files(
        tmp_path, {"run/a.csv": text, "logs/a.log": text, "table.csv": "item,score\na,1\n", "bad.json": "[x"}
    )
    for name in ("run", "logs", "logs/a.log"):
        log = detection.read_log(tmp_path / name)
        assert (log.format, list(log.partitions[0].scores["passed"])) == ("Outcomes", [1, 0])
    assert detection.read_log(tmp_path / "table.csv").format == "table"
    with pytest.raises(Refusal, match="not valid JSON"):
        detection.read_log(tmp_path / "bad.json")


def test_a_built_in_harness_precedes_a_plugin(register_plugin, tmp_path):
    register_plugin(LogFormat("Outcomes", ("*",), lambda file: True, read_outcome_log))
    file = write_json(tmp_path / "a.json", {"submitted_ids": ["a"], "resolved_ids": ["a"]})
    assert detection.read_log(file).format == "SWE-bench run report"


def test_a_plugin_must_be_a_log_format(register_plugin, tmp_path):
    register_plugin(read_outcome_log)
    with pytest.raises(Refusal, match=r"reader 'outcomes' .*: expected a LogFormat, got function"):
        detection.read_log(write_files(tmp_path, {"a.csv": "item,score\na,1\n"}))
