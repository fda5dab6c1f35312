"""The Slurm profile, on a real cluster of two nodes that has no network."""

import json
import os
import shutil

import pytest
from conftest import require_resource
from support import BASE_MODEL, ENTRIES_DIRECTORY, REPOSITORY, write_files

from realgain.entries.loader import load_entry
from realgain.models.interface import Model
from realgain.models.weights import fetch_weights

ADAPTER = """
import os, pathlib, subprocess, time
import pandas as pd
from realgain.finding import Finding

def describe_job():
    description = subprocess.check_output(["scontrol", "show", "job", os.environ["SLURM_JOB_ID"]], text=True)
    device = os.environ.get("CUDA_VISIBLE_DEVICES")
    return pd.DataFrame([{"item": "one", "device": device, "job": description}])

def cancel_first_attempt():
    if not (marker := pathlib.Path("cancelled")).exists():
        marker.touch()
        subprocess.run(["scancel", os.environ["SLURM_JOB_ID"]])
        time.sleep(600)
    return describe_job()

def count(rows):
    return Finding(value=len(rows))
"""
# This cluster keeps no accounts, and a test cannot wait the usual 40 seconds between status checks.
FLAGS = [
    "--profile",
    "workflow/profiles/slurm",
    "--slurm-status-command",
    "squeue",
    "--slurm-no-account",
    "--slurm-init-seconds-before-status-checks",
    "1",
    "--seconds-between-status-checks",
    "1",
]


@pytest.fixture(autouse=True)
def require_slurm():
    is_available = shutil.which("slurmctld") and os.geteuid() == 0
    require_resource(is_available, "needs Slurm's daemons, and root to start them")


@pytest.mark.slow
def test_a_model_a_gpu_and_a_cancelled_job(project):
    fetch_weights(Model(**BASE_MODEL))
    resources = {"gpus": 1, "memory_gb": 2, "minutes": 7}
    ask = {"kind": "generate", "model": "base", "needs": {"rows": "gpu"}, "prompt": "{{item}}"}
    project.write_entry(
        "demo",
        ADAPTER,
        models={"base": BASE_MODEL},
        steps={
            "gpu": {"kind": "python", "function": "adapter.describe_job", "resources": resources},
            "cpu": {"kind": "python", "function": "adapter.cancel_first_attempt"},
            "ask": ask | {"sampling": {"max_tokens": 1}},
        },
        measures={"count": {"title": "T", "function": "adapter.count", "needs": {"rows": ["ask", "cpu"]}}},
    )
    cluster = [REPOSITORY / "scripts/with_slurm.sh", "timeout", "--kill-after", "10", "900"]
    project.run(*FLAGS, inside=cluster, scale="full")

    assert "CANCELLED" in project.output
    (gpu,), (cpu,) = (project.read_rows(f"full/demo/python/{step}.jsonl") for step in ("gpu", "cpu"))
    assert (gpu["device"], cpu["device"]) == ("0", None)
    assert "TimeLimit=00:07:00" in gpu["job"]
    assert "MinMemoryNode=2G" in gpu["job"]
    assert project.read_rows("full/demo/generate/ask.jsonl")[0]["engine"].startswith("transformers")
    count = project.read_card("demo", "results/full")["measures"]["count"]
    assert (count["value"], count["basis"]) == (2, "measured")


def test_a_job_gets_its_cpus_and_its_gpus_on_one_node(project):
    step = {"kind": "python", "function": "adapter.describe_job", "resources": {"gpus": 2, "cpus": 24}}
    count = {"title": "T", "function": "adapter.count", "needs": {"rows": "large"}}
    project.write_entry("demo", ADAPTER, steps={"large": step}, measures={"count": count})
    # Other jobs hold one GPU of each node until ours is queued, so that only a split job could start at once.
    script = """
        for node in node1 node2; do sbatch -w $node --gpus 1 --mem 100 -J other --wrap 'sleep 600'; done
        until [ $(squeue -h -t running | wc -l) = 2 ]; do sleep 0.2; done
        (until [ $(squeue -h | wc -l) = 3 ]; do sleep 0.2; done; sleep 4; scancel -n other) &
        timeout --kill-after 10 300 "$@"
    """
    cluster = [REPOSITORY / "scripts/with_slurm.sh", "sh", "-c", script, "sh"]
    project.run(*FLAGS, "--cores", "all", "--retries", "0", inside=cluster, scale="full")

    (row,) = project.read_rows("full/demo/python/large.jsonl")
    assert row["device"] == "0,1"
    assert "NumNodes=1 NumCPUs=24 " in row["job"]


def test_the_five_reruns_resolve_and_are_planned(project):
    reruns = ("evolm", "mae", "rzero", "autoresearch", "dgm")
    supplied_directory = str(write_files(project.directory / "there", {"config.json": "{}"}))
    entries = {name: load_entry(ENTRIES_DIRECTORY / name) for name in reruns}
    config = {
        "scale": "full",
        "supplied": json.dumps(
            {
                name: dict.fromkeys(set(entry.supplied) - set(entry.steps), supplied_directory)
                for name, entry in entries.items()
            }
        ),
        "environments": "{olmes: {}, r-zero: {}, autoresearch: {}, swe-bench: {}}",
        "servers": '{mistralai/Devstral-Small-2507: {url: "http://127.0.0.1:9/v1"}}',
    }
    project.environment["HF_HUB_OFFLINE"] = "1"
    cluster = [REPOSITORY / "scripts/with_slurm.sh"]
    jobs = project.run(*reruns, *FLAGS, "--dry-run", inside=cluster, **config)
    final_jobs = [
        "evolm: command olmes-end",
        "mae: join whole-replies",
        "rzero: get solver-2",
        "autoresearch: command version-22",
        "dgm: python outcomes",
    ]
    assert jobs >= {*final_jobs, *(f"{name}: card" for name in reruns)}
    project.run(*reruns, "--plan", **config)
    assert "left out" not in project.output
    assert "step r1-answers: r1 through transformers, 2 GPUs" in project.output
