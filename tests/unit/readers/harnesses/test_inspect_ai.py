"""Edge cases of Inspect logs."""

import json
import zipfile
from compression import zstd

import pytest
from harness_log_support import compare_with_itself, write_json

import realgain


def make_inspect_log(values, status="success"):
    samples = [
        {"id": n, "epoch": 1, "input": f"q{n}", "scores": {"s": {"value": value}}}
        for n, value in enumerate(values)
    ]
    return {"version": 2, "status": status, "eval": {"task": "t"}, "samples": samples}


def test_inspect_values(tmp_path):
    result = compare_with_itself(
        write_json(
            tmp_path / "a.json", make_inspect_log(["C", "P", "I", "N", True, "yes", "False", "0.5", "?"])
        )
    )
    assert (result.n_items, result.start, result.coverage[0].unscored) == (8, 0.5, 1)
    keyed_result = compare_with_itself(
        write_json(tmp_path / "b.json", make_inspect_log([{"x": "C", "y": 0}], "cancelled"))
    )
    assert [
        (metric_result.metric, metric_result.start)
        for metric_result in (keyed_result, *keyed_result.other_metrics)
    ] == [("s,x", 1), ("s,y", 0)]
    assert "status 'cancelled'" in keyed_result.warnings[0]
    with pytest.raises(realgain.Refusal, match="holds no samples"):
        compare_with_itself(write_json(tmp_path / "c.json", make_inspect_log([])))


def test_inspect_members_of_several_zstd_frames_and_reruns(tmp_path, monkeypatch):
    class TwoFrames:
        def compress(self, data):
            return zstd.compress(data[:20]) + zstd.compress(data[20:])

        def flush(self):
            return b""

    log = make_inspect_log(["I", "C"])
    samples = [*log.pop("samples"), make_inspect_log(["C"])["samples"][0]]
    monkeypatch.setattr(zipfile, "_check_compression", lambda _: None)
    monkeypatch.setattr(zipfile, "_get_compressor", lambda *_: TwoFrames())
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", json.dumps(log))
        archive.writestr("summaries.json", json.dumps(samples))
    assert (compare_with_itself(tmp_path).n_items, compare_with_itself(tmp_path).start) == (2, 1)


def test_inspect_limits(tmp_path):
    log = make_inspect_log("IIIII")
    for sample, limit in zip(log["samples"], ("turn", "cost", "token", "working", "operator"), strict=True):
        sample["limit"] = {"type": limit, "limit": 1}
    coverage = compare_with_itself(write_json(tmp_path / "a.json", log)).coverage[0]
    assert (coverage.truncated, coverage.timed_out) == (3, 1)
