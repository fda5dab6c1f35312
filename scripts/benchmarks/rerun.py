"""The whole of `realgain rerun` on two checkpoints, against two runs of lm-evaluation-harness."""

import shlex
from functools import partial

import yaml

from benchmarks.case import REALGAIN, Case
from benchmarks.generation import BASE_MODEL, BATCH_SIZES, MODEL
from benchmarks.inputs import create_rng
from benchmarks.timing import Command

MODELS = {
    "start": BASE_MODEL,
    "end": MODEL,
}
BENCHMARK, MAX_TOKENS = "math500", 256


def read_our_responses(project, stdout_text):
    """Return both models' responses in the directory `project`. `stdout_text` is unused."""
    from realgain.utils.files import read_rows

    files = (project / f"results/rerun/generate/{BENCHMARK}-scores.{name}.reported.jsonl" for name in MODELS)
    return [row["response"] for row in read_rows(*files)]


def read_peer_responses(output_directory, stdout_text):
    """Return both models' responses in the logs under `output_directory`. `stdout_text` is unused."""
    from realgain.utils.files import read_rows

    files = (next((output_directory / name).rglob("samples_*.jsonl")) for name in MODELS)
    tables = (sorted(read_rows(file), key=lambda row: row["doc_id"]) for file in files)
    return [row["resps"][0][0] for rows in tables for row in rows]


def write_peer_task(project):
    """Write a task with our few-shot prompt, on the items of our run in `project`; return its file."""
    from realgain.benchmarks.table import get_benchmark
    from realgain.entries.fair_baselines import BUILT_IN_TEMPLATES, DEFAULT_STOP, format_examples
    from realgain.utils.placeholders import fill_placeholders

    benchmark = get_benchmark(BENCHMARK)
    values = {"instruction": benchmark.instruction, "examples": format_examples(benchmark)}
    template = fill_placeholders(BUILT_IN_TEMPLATES["few-shot"].prompt, values | {"prompt": "{{prompt}}"})
    extraction = [
        {"function": "regex", "regex_pattern": r"\\boxed\{(.*)\}"},
        {"function": "take_first"},
    ]
    task = {
        "task": "few_shot",
        "dataset_path": "json",
        "dataset_kwargs": {
            "data_files": {"test": f"results/rerun/python/{BENCHMARK}.jsonl"},
            "cache_dir": "datasets",
        },
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": template,
        "doc_to_target": "reference",
        "generation_kwargs": {"until": DEFAULT_STOP, "max_gen_toks": MAX_TOKENS, "do_sample": False},
        "filter_list": [{"name": "strict-match", "filter": extraction}],
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (file := project / "task.yaml").write_text(yaml.safe_dump(task))
    return file


def build_runners(context):
    """Return our command for `context.size` items, and the peer's two at each batch size."""
    (project := context.directory / f"rerun-{context.size}").mkdir()
    mirror = context.find_data_file("github/ulab-uiuc/Multi-agent-evolve").parents[2]
    argv = [REALGAIN, "rerun", *("{hub}@{revision}".format(**model) for model in MODELS.values())]
    argv += [
        f"--benchmark={BENCHMARK}",
        f"--seed={create_rng('items').getrandbits(16)}",
        f"--items={context.size}",
        "--formats=few-shot",
        f"--max-tokens={MAX_TOKENS}",
    ]
    argv += ["--config", f"mirror={mirror}", "download=false"]
    runners, task_file = (
        [Command(argv, partial(read_our_responses, project), project)],
        write_peer_task(project),
    )
    for batch_size in sorted({min(size, context.size) for size in BATCH_SIZES}, reverse=True):
        output_directory, commands = project / f"lm-eval-{batch_size}", []
        for name, model in MODELS.items():
            argv = [context.peer_prefix / "bin/lm_eval", "--model=hf", "--device=cpu", "--log_samples"]
            argv += ["--model_args", "pretrained={hub},revision={revision},dtype=float32".format(**model)]
            argv += [
                "--tasks",
                task_file,
                "--batch_size",
                batch_size,
                "--output_path",
                output_directory / name,
            ]
            commands.append(shlex.join(map(str, argv)))
        parse_result = partial(read_peer_responses, output_directory)
        runners.append(Command(["sh", "-c", " && ".join(commands)], parse_result, project))
    return runners


CASES = [Case("rerun", "`rerun`, two checkpoints on MATH-500", build_runners, "lm-eval", (32,), "items")]
