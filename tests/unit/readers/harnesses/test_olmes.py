"""Edge cases of OLMES logs."""

from harness_log_support import write_json

import realgain


def test_olmes_pairs_on_the_task_and_leads_with_its_primary_metric(tmp_path):
    for run, order in (("a", "xy"), ("b", "yx")):
        for number, task in enumerate(order):
            metrics = {
                "num_tokens": 9,
                "max_tokens_reached": 1,
                "acc_raw": 0,
                f"acc_{task}": 1,
                "predicted_index_raw": 2,
            }
            prefix = tmp_path / run / f"task-00{number}-{task}:mc"
            write_json(
                prefix.with_name(f"{prefix.name}-predictions.jsonl"),
                [{"doc_id": 0, "metrics": metrics, "model_output": []}],
            )
            write_json(
                prefix.with_name(f"{prefix.name}-metrics.json"),
                {"task_config": {"primary_metric": f"acc_{task}"}},
            )
    result = realgain.compare(tmp_path / "a", tmp_path / "b")
    assert (result.metric, result.n_items, result.start, result.coverage[0].truncated) == (
        "primary_score",
        2,
        1,
        2,
    )
    assert {other.metric for other in result.other_metrics} == {"acc_raw", "acc_x", "acc_y"}
