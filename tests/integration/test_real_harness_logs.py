"""Real logs of each harness read to their known scores."""

import json
import shutil
import tarfile

import pytest

import realgain
from realgain.measures.head_to_head import compute_judged_win_rate, compute_position_bias
from realgain.measures.length_bias import compute_length_controlled_win_rate
from realgain.transforms.pairwise import read_verdicts

VERIFIED_IDS = "../swebench-leaderboard/verified_ids.txt.gz"


@pytest.fixture
def logs(shared):
    return shared / "samples/log-formats"


@pytest.mark.parametrize(
    ("path", "options", "items", "score"),
    [
        ("lm-eval/gemma3-12b-base", {}, 3, 2 / 3),
        ("lm-eval/gemma3-12b-tuned/samples*", {}, 3, 1 / 3),
        ("lm-eval/replay/*finetuning", {"metric": "flexible-extract"}, 200, 0.325),
        ("lm-eval/replay/*verification", {"metric": "exact_match,flexible-extract"}, 200, 0.55),
        ("lm-eval/replay/*verification", {"metric": "strict-match"}, 200, 0),
        ("olmes/*finetuning", {}, 200, 0.33),
        ("olmes/*verification/*predictions*", {"metric": "primary_score"}, 200, 0.55),
        ("inspect/arc_qwen*", {}, 3, 1 / 3),
        ("inspect/arc_sonnet*", {}, 5, 1),
        ("inspect/epochs.eval", {}, 2, 0.75),
        ("inspect/replay/*finetuning.eval", {}, 100, 0.34),
        ("inspect/replay/*verification.eval", {}, 100, 0.58),
        ("evalplus/llama3-8b*", {"metric": "base"}, 164, 98 / 164),
        ("evalplus/llama3-8b*", {"metric": "plus"}, 164, 90 / 164),
        ("evalplus/llama3-70b*", {"metric": "base"}, 164, 127 / 164),
        ("evalplus/llama3-70b*", {"metric": "plus"}, 164, 116 / 164),
        ("evalplus/old*", {"metric": "base"}, 164, 78 / 164),
        ("evalplus/old*", {"metric": "plus"}, 164, 68 / 164),
        ("swebench/devstral.baseline*", {}, 101, 52 / 101),
        ("swebench/devstral.swe_agent*", {}, 101, 47 / 101),
        ("swebench/open_hands*", {"items": [VERIFIED_IDS]}, 500, 0.53),
        ("swebench/claude_tools*", {"items": [500]}, 500, 0.49),
        ("swebench/dgm*", {"items": [60]}, 60, 0.2),
        ("lighteval/*finetuning", {}, 200, 0.325),
        ("lighteval/*verification/*", {}, 200, 0.55),
        ("terminal-bench/*gpt5*", {}, 80, 0.4875),
        ("terminal-bench/*opus*/*", {}, 80, 0.6),
        ("harbor/job-result*", {}, 89, 37 / 89),
        ("harbor/job.tar.gz", {}, 89, 37 / 89),
        ("misread/lm-eval*", {"metric": "acc"}, 15, 0.8),
        ("misread/lm-eval*", {"metric": "acc_norm"}, 15, 11 / 15),
        ("misread/inspect-humaneval*", {"regrade": "code"}, 5, 0.8),
        ("livecodebench", {}, 880, 602 / 880),
        ("bfcl/*.gz", {}, 400, 260 / 400),
    ],
)
def test_real_logs(shared, monkeypatch, path, options, items, score):
    monkeypatch.chdir(directory := shared / "samples/log-formats")
    (log,) = directory.glob(path)
    result = realgain.compare(log, log, **options)
    assert (result.n_items, result.start) == (items, pytest.approx(score))
    assert bool(result.warnings) == ("gemma" in path)
    assert not any("the harness reports" in note for note in result.notes)


def test_filters_are_never_pooled(logs):
    result = realgain.compare(*sorted(logs.glob("lm-eval/replay/*")))
    actual = [
        (metric_result.metric, metric_result.n_items, metric_result.end)
        for metric_result in (result, *result.other_metrics)
    ]
    assert actual == [
        ("exact_match,strict-match", 200, 0),
        ("exact_match,flexible-extract", 200, pytest.approx(0.55)),
    ]


def test_alpaca_eval_gives_its_own_win_rate_and_no_other(logs):
    weak, null = (logs / f"alpacaeval/{name}.annotations.json.gz" for name in ("alpaca-7b", "NullModel"))
    result = realgain.compare(weak, null)
    assert (result.n_items, result.start, result.end) == pytest.approx((202, 0.020195, 0.783783), abs=1e-6)
    assert (result.win_rate, result.gained, result.warnings) == (None, None, [])
    against_baseline = realgain.compare(weak)
    assert (against_baseline.start, against_baseline.end) == (0.5, result.start)
    assert "is 0.0202 on 202 annotations" in realgain.audit(weak).model_dump_json()

    verdicts = read_verdicts(weak)
    win_rate = compute_judged_win_rate(verdicts)
    assert win_rate.value == pytest.approx(0.020195, abs=1e-6)
    assert "position bias is unknown" in win_rate.warnings[0]
    assert compute_position_bias(verdicts).value is None
    assert compute_length_controlled_win_rate(verdicts).details["win_rate"] == win_rate.value


def test_mt_bench_counts_the_last_judgement_and_quotes_the_mean_of_all(logs):
    result = realgain.compare(logs / "mt-bench")
    assert (result.n_items, result.start, result.end) == pytest.approx((160, 7.769, 2.7), abs=5e-4)
    assert "as FastChat reports, 7.843" in result.notes[-1]
    assert realgain.audit(logs / "mt-bench").measures[0].value == result.difference


def test_two_harnesses_can_be_compared(logs):
    result = realgain.compare(logs / "olmes/gpt3-175b_finetuning", logs / "lighteval/gpt3-175b_verification")
    assert (result.n_items, result.difference) == (200, pytest.approx(0.22))


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("inspect/unscored.eval", "no sample has a score"),
        ("misread/inspect-header-only*", "holds no samples, only totals"),
        ("swebench/open_hands*", "leaves failures out"),
        ("swebench/dgm*", "leaves failures out"),
        ("lm-eval/replay", "both hold the task 'gsm8k'"),
        ("lm-eval/gemma3-12b-base/results*", "holds only totals"),
        ("olmes/*finetuning/*metrics*", "holds only totals"),
    ],
)
def test_invalid_logs_are_rejected(logs, path, message):
    with pytest.raises(realgain.Refusal, match=message):
        realgain.compare(*[*logs.glob(path)] * 2)


@pytest.mark.parametrize(
    "path",
    [
        "inspect/epochs.eval",
        "lighteval/*finetuning/*",
        "harbor/job.tar.gz",
        "evalplus/old*",
        "olmes/*fine*/*pred*",
    ],
)
def test_a_truncated_file_is_named(logs, tmp_path, path):
    (log,) = logs.glob(path)
    (truncated := tmp_path / log.name).write_bytes(log.read_bytes()[: log.stat().st_size // 2])
    with pytest.raises(realgain.Refusal, match=f"{truncated}: the file is cut off"):
        realgain.compare(log, truncated)


def test_harbor_as_a_directory_and_without_its_config(logs, tmp_path):
    with tarfile.open(logs / "harbor/job.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    trial = next(tmp_path.glob("job/*/result.json"))
    trial.write_text(json.dumps(json.loads(trial.read_text()) | {"config": {"env": {"KEY": "sk-secret"}}}))
    result = realgain.compare(logs / "harbor/job-result.json.gz", tmp_path)
    assert (result.n_items, result.gained, result.lost, result.warnings) == (89, 0, 0, [])
    assert "sk-secret" not in result.to_json()
    shutil.rmtree(trial.parent)
    assert "plans 89 trials, but only 88" in realgain.compare(tmp_path, tmp_path).warnings[0]
