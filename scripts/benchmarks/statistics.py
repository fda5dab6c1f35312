"""Comparisons and audits, against scipy, errorbars, truescore and ppi-python."""

import json
import re

from benchmarks.case import REALGAIN, Case
from benchmarks.inputs import create_rng, create_text_sampler, draw_item_ids
from benchmarks.timing import Call, Command

VERSIONS = ("start", "end")


def draw_scores(item_count):
    """Return a list of `item_count` binary scores for each version. Their rates and correlation vary."""
    rng = create_rng("scores")
    start_rate, correlation = rng.uniform(0.15, 0.85), rng.uniform(0, 0.8)
    difficulties = [rng.random() for _ in range(item_count)]
    return [
        [float((level if rng.random() < correlation else rng.random()) < rate) for level in difficulties]
        for rate in (start_rate, start_rate + rng.uniform(0, 0.06))
    ]


def set_up_compare(item_count):
    """Return a callable that gives the interval of `realgain.compare` on `item_count` shuffled items."""
    import pandas as pd

    import realgain

    ids = draw_item_ids(create_rng("ids"), item_count)
    frames = [
        pd.DataFrame({"item": ids, "score": scores}).sample(frac=1, random_state=seed)
        for seed, scores in enumerate(draw_scores(item_count))
    ]
    realgain.compare(*frames)
    return lambda: list(json.loads(realgain.compare(*frames).to_json())["ci"])


def set_up_bootstrap(item_count):
    """As `set_up_compare`, with scipy's bootstrap of the differences; paired=True takes twice as long."""
    import numpy as np
    from scipy import stats

    start, end = np.array(draw_scores(item_count))
    settings = {"n_resamples": 10_000, "method": "percentile", "batch": 100, "rng": 0}
    return lambda: list(stats.bootstrap((end - start,), np.mean, **settings).confidence_interval)


def build_library_runners(context):
    """Return the runners of a paired comparison of `context.size` items in memory."""
    return Call(set_up_compare, [context.size]), Call(set_up_bootstrap, [context.size], context.peer_prefix)


def build_log_runners(context):
    """Write two lm-evaluation-harness logs of `context.size` rows of 2 to 6 kB, and return the runners."""
    draw_text = create_text_sampler(rng := create_rng("logs"))
    examples, mean_length = draw_text(rng.randrange(500, 3000)), rng.randrange(300, 1500)
    docs = [{"question": draw_text(250), "answer": draw_text(270)} for _ in range(context.size)]
    for name, scores in zip(VERSIONS, draw_scores(context.size), strict=True):
        (context.directory / name).mkdir(exist_ok=True)
        with (context.directory / name / "samples_task_2027-01-01T00-00-00.jsonl").open("w") as file:
            for item, (doc, score) in enumerate(zip(docs, scores, strict=True)):
                arguments = {"arg_0": examples + doc["question"], "arg_1": {"until": ["\n"]}}
                row = {
                    "doc_id": item,
                    "doc": doc,
                    "target": doc["answer"],
                    "arguments": {"gen_args_0": arguments},
                    "resps": [[draw_text(round(rng.expovariate(1 / mean_length)))]],
                    "filtered_resps": [str(rng.randrange(1000))],
                    "doc_hash": f"{item:064x}",
                    "filter": "none",
                    "metrics": ["exact_match"],
                    "exact_match": score,
                }
                file.write(json.dumps(row, ensure_ascii=False) + "\n")

    def parse_result(stdout_text):
        result = json.loads(stdout_text)
        return [result[key] for key in ("n_items", "start", "end", "p_value")]

    def parse_peer_result(stdout_text):
        result = json.loads(stdout_text)
        return [result["n"], result["mean_a"], result["mean_b"], result["mcnemar"]["p_value"]]

    peer_argv = [context.peer_prefix / "bin/errorbars", "compare", "a=start", "b=end", "--json"]
    return (
        Command([REALGAIN, "compare", *VERSIONS, "--json=-"], parse_result, context.directory),
        Command(peer_argv, parse_peer_result, context.directory),
    )


def write_judged_tables(context):
    """Write a long and a wide table of `context.size` items: a judge's scores, and 5% to 20% labelled."""
    rng = create_rng("judge")
    accuracy, labelled_fraction = rng.uniform(0.75, 0.95), rng.uniform(0.05, 0.2)
    with (
        (context.directory / "long.csv").open("w") as long,
        (context.directory / "wide.csv").open("w") as wide,
    ):
        long.write("version,item,score,truth\n")
        wide.write("item,start,true_start,end,true_end\n")
        for item, *truths in zip(draw_item_ids(rng, context.size), *draw_scores(context.size), strict=True):
            wide.write(item)
            is_labelled = rng.random() < labelled_fraction
            for version, truth in zip(VERSIONS, map(int, truths), strict=True):
                cells = f"{truth ^ (rng.random() > accuracy)},{truth if is_labelled else ''}"
                long.write(f"{version},{item},{cells}\n")
                wide.write(f",{cells}")
            wide.write("\n")
    return context.directory / "long.csv", context.directory / "wide.csv"


def build_audit_runners(context):
    """Return runners that give the judged and the corrected gain. realgain's also runs the diagnostics."""
    long, wide = write_judged_tables(context)

    def parse_result(stdout_text):
        values = {measure["id"]: measure["value"] for measure in json.loads(stdout_text)["measures"]}
        return [values["score-gain"], values["truth-gain"]]

    def parse_peer_result(stdout_text):
        return list(map(float, re.findall(r"\(A - B\): (\S+)", stdout_text)))

    columns = ["--judge-a=end", "--judge-b=start", "--gold-a=true_end", "--gold-b=true_start"]
    return (
        Command([REALGAIN, "audit", long, "--json=-"], parse_result),
        Command(
            [context.peer_prefix / "bin/truescore", "compare", wide, *columns],
            parse_peer_result,
            finding_exit_code=2,
        ),
    )


def set_up_true_gain(file):
    """Return a callable that gives the interval of the measure `true_gain` on the table in `file`."""
    import pandas as pd

    from realgain.measures.gain import compute_true_gain

    rows = pd.read_csv(file)
    compute_true_gain(rows)
    return lambda: list(compute_true_gain(rows).ci)


def set_up_ppi(file):
    """As `set_up_true_gain`, with ppi-python. It takes arrays, so pairing the rows is timed for both."""
    import pandas as pd
    from ppi_py import ppi_mean_ci

    rows = pd.read_csv(file)

    def compute_interval():
        wide = rows.pivot(index="item", columns="version")
        truth, score = ((wide[name]["end"] - wide[name]["start"]).to_numpy() for name in ("truth", "score"))
        is_labelled = pd.notna(truth)
        return [
            end.item()
            for end in ppi_mean_ci(truth[is_labelled], score[is_labelled], score[~is_labelled], alpha=0.05)
        ]

    compute_interval()
    return compute_interval


def build_true_gain_runners(context):
    """Return the runners of a prediction-powered interval on `context.size` items."""
    long, _ = write_judged_tables(context)
    return Call(set_up_true_gain, [long]), Call(set_up_ppi, [long], context.peer_prefix)


CASES = [
    Case(
        "library",
        "`realgain.compare`",
        build_library_runners,
        "scipy",
        (500, 10_000, 100_000),
        "items",
        tolerance=0.005,
    ),
    Case(
        "logs",
        "`compare`, lm-eval directories",
        build_log_runners,
        "errorbars",
        (200, 14_000, 140_000),
        "rows",
        max_seconds=0.6,
    ),
    Case(
        "audit",
        "`audit`",
        build_audit_runners,
        "truescore",
        (2_000, 50_000, 500_000),
        "items",
        tolerance=0.005,
    ),
    Case(
        "true-gain",
        "`true_gain`",
        build_true_gain_runners,
        "ppi-python",
        (2_000, 20_000, 200_000),
        "items",
        tolerance=0.005,
    ),
]
