"""One job serves several models, on as many replicas as pay, and all in one runtime."""

import os
from unittest.mock import Mock

import peft
import pytest
from engine_support import fetch_local_weights, generate_replies
from gpu_support import install_fake_gpus
from support import COUNT_ADAPTER, edit_entry, save_stub_model, save_tiny_model

from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.models.engines.transformers import TransformersEngine
from realgain.models.gpus import Gpu
from realgain.models.interface import Request, Sampling
from realgain.models.replicas import run_on_replicas
from realgain.models.responder import Responder
from realgain.models.workloads import Workload
from realgain.pipeline.execution_plan import ExecutionPlan
from realgain.pipeline.generation_groups import (
    list_grouped_steps,
    list_reusable_engines,
    select_engine,
    validate_same_device,
)
from realgain.pipeline.settings import Settings
from realgain.utils.files import write_rows


def write_models_entry(project, models, item_count, **step):
    ask = {"kind": "generate", "needs": {"rows": "items"}, "prompt": "{{item}}"} | step
    steps = {f"ask-{name}": ask | {"model": name} for name in models}
    count = {"title": "N", "function": "adapter.count", "needs": {"rows": list(steps)}}
    directory = project.write_entry(
        "demo",
        COUNT_ADAPTER,
        files={"items": "items.jsonl"},
        models=models,
        steps=steps,
        measures={"n": count},
    )
    write_rows(directory / "items.jsonl", ({"item": f"Tell me about {n}"} for n in range(item_count)))
    return directory


def read_column(project, name, column):
    return [row[column] for row in project.read_rows(f"demo/generate/ask-{name}.jsonl")]


@pytest.fixture
def fake_gpus(monkeypatch):
    gpus = [Gpu(str(index), str(index), memory_bytes=80 << 30) for index in range(4)]
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr("realgain.models.gpus._query_installed_gpus", lambda: gpus)


def test_each_checkpoint_keeps_its_answers_and_all_keep_one_dtype(project):
    root = project.directory
    config = peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    peft.get_peft_model(save_tiny_model(root / "a"), config).save_pretrained(root / "lora")
    save_tiny_model(root / "b", seed=1).bfloat16().save_pretrained(root / "b")
    models = {"a": {"folder": str(root / "a")}, "b": {"folder": str(root / "b")}}
    models["c"] = models["a"] | {"lora": {"folder": str(root / "lora")}}
    sampling = {"max_tokens": 3, "temperature": 0}
    write_models_entry(project, models, 3, sampling=sampling)
    assert [job for job in project.run("demo") if "generate" in job] == ["demo: generate ask-a, shard 0"]
    requests = [Request(f"Tell me about {n}", None) for n in range(3)]
    for name, model in models.items():
        engine = TransformersEngine(fetch_local_weights(model["folder"], lora=model.get("lora")))
        expected = [reply.response for reply in generate_replies(engine, requests, **sampling)]
        assert read_column(project, name, "response") == expected

    def list_dtypes():
        return {engine.split(", ")[2] for name in models for engine in read_column(project, name, "engine")}

    # On a machine with a GPU, the complete answers of the CPU serve. One more item replaces them all.
    install_fake_gpus(project, 1)
    project.run("demo", engine="transformers")
    assert ("loading" in project.output, list_dtypes()) == (False, {"float32"})
    write_models_entry(project, models, 4, sampling=sampling)
    project.run("demo", engine="transformers")
    assert "from transformers/float32 are not used" in project.output
    assert list_dtypes() == {"bfloat16"}


def test_a_large_job_has_a_replica_on_each_free_gpu(project):
    install_fake_gpus(project, 3)
    project.use_stub_engine()
    models = {name: {"folder": name} for name in "ab"}
    directory = write_models_entry(project, models, 60, sampling={"max_tokens": 10**5})
    for name in models:
        save_stub_model(directory / name, name=name, device_count=3)
    project.run("demo")
    engines = {engine for name in models for engine in read_column(project, name, "engine")}
    assert engines == {f"plugin stub (stub on {index}, 1 thread)" for index in range(3)}
    assert len(project.read_cache()) == len({row["reply"]["response"] for row in project.read_cache()}) == 120


@pytest.mark.usefixtures("fake_gpus")
@pytest.mark.parametrize(
    ("size_gib", "requested", "expected"), [(15, 4, 1), (65, 4, 2), (140, 4, 4), (140, 2, 2), (65, 0, 2)]
)
def test_tensor_parallelism_is_only_for_a_model_that_needs_it(tmp_path, size_gib, requested, expected):
    weights = fetch_local_weights(save_stub_model(tmp_path / "model", dtype="bfloat16"))
    os.truncate(tmp_path / "model/model.safetensors", size_gib << 30)
    assert Responder(weights, tmp_path, kind="vllm", gpus=requested).count_replica_gpus() == expected


@pytest.mark.usefixtures("fake_gpus")
def test_a_small_model_does_not_get_the_tensor_parallel_size_of_a_large_one(tmp_path, monkeypatch):
    workloads, units, sampling = [], [], Sampling(max_tokens=1)
    for name, size_gib in {"small": 1, "large": 140}.items():
        weights = fetch_local_weights(save_stub_model(tmp_path / name, name=name, dtype="bfloat16"))
        os.truncate(tmp_path / name / "model.safetensors", size_gib << 30)
        responder = Responder(weights, tmp_path, kind="vllm", gpus=4)
        cache = responder.open_cache([Request("a", None)], sampling)
        workloads.append(Workload(responder, cache, sampling, None, name))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(Responder, "engine", Mock())
    monkeypatch.setattr("realgain.models.gpus.lease_gpus", Mock())
    monkeypatch.setattr("realgain.models.replicas.run_workloads", units.append)
    run_on_replicas(workloads, 1, 1)
    assert {workload.label: workload.responder.gpus for (workload,) in units} == {"small": 1, "large": 4}


@pytest.mark.usefixtures("fake_gpus")
def test_a_step_without_gpus_uses_vllm_on_a_local_gpu(project):
    directory = write_models_entry(project, {"a": {"hub": "lab/a"}}, 1)
    settings = Settings(environments={"vllm": {"prefix": directory}})
    plans = (
        ExecutionPlan(load_entry(directory), directory, settings, is_local=flag) for flag in (True, False)
    )
    assert [select_engine(plan, "ask-a")[0] for plan in plans] == ["vllm", "transformers"]


def test_long_steps_keep_their_own_jobs_and_so_the_machines_runtime(project):
    models = {name: {"hub": f"lab/{name}"} for name in "abc"}
    directory = write_models_entry(project, models, 1, resources={"gpus": 1, "minutes": 120})
    plan = ExecutionPlan(load_entry(directory), directory, Settings(scale="full"))
    assert [list_grouped_steps(plan, step) for step in ("ask-b", "ask-c")] == [["ask-a", "ask-b"], ["ask-c"]]
    assert list_reusable_engines(plan, ["ask-c"]) == []


def test_a_cluster_never_runs_the_start_on_a_cpu_and_the_end_on_a_gpu(project):
    directory = write_models_entry(project, {name: {"hub": f"lab/{name}"} for name in "ab"}, 1)
    with edit_entry(directory) as fields:
        fields["steps"]["ask-b"]["resources"] = {"gpus": 1}
    with pytest.raises(Refusal, match="'ask-b' has gpus and 'ask-a' has none"):
        validate_same_device(
            ExecutionPlan(load_entry(directory), directory, Settings(scale="full"), is_local=False)
        )
