"""The specs of the jobs that fetch and run an entry's models."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from realgain.entries.schema import Resources
from realgain.models.generation_spec import GenerationSpec, SubsampleSpec
from realgain.models.interface import Model
from realgain.models.weights import list_weight_files
from realgain.pipeline.execution_plan import ExecutionPlan
from realgain.pipeline.fingerprint import CodeFingerprint, fingerprint_code
from realgain.pipeline.generation_groups import (
    count_job_minutes,
    get_shard_count,
    list_grouped_steps,
    list_reusable_engines,
    select_engine,
    uses_spare_gpu,
)
from realgain.pipeline.import_graph import find_target_files
from realgain.pipeline.job_spec import JobSpec, build_job, find_interpreter
from realgain.pipeline.servers import identify_servers
from realgain.registry import ENGINES


def list_weights_manifests(plan: ExecutionPlan) -> list[str]:
    """Return the manifests of the models that `plan` fetches.

    No model runs before all of them exist, so that a gated model fails the run before it costs GPU time.
    """
    return [str(plan.get_weights_manifest(name)) for name in sorted(plan.models) if name in plan.entry.models]


def get_summary_path(plan: ExecutionPlan, step: str) -> Path:
    """Return the path of the file that summarises how the responses of `step` in `plan` were generated."""
    return plan.get_path(step).with_suffix(".json")


@cache
def build_weights_job(plan: ExecutionPlan, name: str) -> JobSpec:
    """Return the `get_weights` job of the model `name` in `plan`."""
    model = plan.get_model(name)
    commands = (step for step in plan.entry.steps.values() if step.kind == "command")
    needs_tensors = not plan.get_server(name) or any(name in step.input_names for step in commands)
    is_trained = name not in plan.entry.models
    directories = [
        Path(source.folder) for source in (model, model.lora) if source and source.folder and not is_trained
    ]
    return JobSpec(
        outputs=[plan.get_weights_manifest(name)],
        arguments={"model": model.model_dump(), "tensors": needs_tensors},
        # Our code is left out, or an edit to it would repeat the training that starts from these weights.
        code=CodeFingerprint("", []),
        inputs=[str(plan.get_path(name))] if is_trained else [],
        source_files=[str(file) for directory in directories for file in list_weight_files(directory)],
        untracked_arguments={"pinned_model": pin_model(plan, name).model_dump()},
    )


def pin_model(plan: ExecutionPlan, name: str) -> Model:
    """Return the model `name` of `plan` at the commits that an earlier run resolved its branches to."""
    model = plan.get_model(name)
    with suppress(FileNotFoundError, ValueError):
        manifest = json.loads(plan.get_weights_manifest(name).read_bytes())
        if manifest.get("of") == model.model_dump():
            lora = model.lora and model.lora.model_copy(update={"revision": manifest["lora"]["commit"]})
            return model.model_copy(update={"revision": manifest["commit"], "lora": lora})
    return model


@cache
def build_generate_job(plan: ExecutionPlan, first_step: str, shard: int) -> JobSpec:
    """Return the `generate` job for `shard` of all the steps of `plan` that are grouped with `first_step`."""
    steps = {name: plan.declared_generation_steps[name] for name in list_grouped_steps(plan, first_step)}
    engine, environment_prefix = select_engine(plan, first_step)
    engine_target = ENGINES.get_target(engine)
    responders = {name: build_responder_arguments(plan, name, plan.get_model_name(name)) for name in steps}
    weights = sorted({arguments["weights"] for arguments in responders.values()})
    resources = Resources(
        gpus=plan.get_gpu_count(first_step),
        cpus=_count_replica_cpus(plan, first_step),
        memory_gb=max(step.resources.memory_gb for step in steps.values()),
        minutes=count_job_minutes(plan, list(steps)),
    )
    arguments = {
        "label": plan.entry_id,
        "steps": {name: build_generation_spec(plan, name).model_dump() for name in steps},
        "shard": shard,
        "shards": get_shard_count(plan, first_step),
        "responders": responders,
        "reusable_engines": list_reusable_engines(plan, list(steps)),
    }
    code = fingerprint_code("generate", *find_target_files(engine_target))
    job = build_job(plan, steps.values(), [_get_shard_directory(plan, first_step, shard)], arguments, code)
    # The dtype follows the device, so jobs that must agree run again together on another kind of machine.
    is_on_spare_gpu = (
        engine != "server" and not arguments["reusable_engines"] and uses_spare_gpu(plan, first_step)
    )
    other_weights = [manifest for manifest in list_weights_manifests(plan) if manifest not in weights]
    return replace(
        job,
        inputs=[*job.inputs, *weights],
        order_only_inputs=[*job.order_only_inputs, *other_weights],
        dependencies=[*job.dependencies, engine_target, is_on_spare_gpu, *identify_servers(plan, first_step)],
        untracked_arguments={"cpus": resources.cpus},
        environment_prefix=environment_prefix,
        resources=resources,
    )


def count_generate_threads(plan: ExecutionPlan, first_step: str) -> int:
    """Return the threads of the `generate` job of `first_step` in `plan`: locally, a replica's per model."""
    models = set(map(plan.get_model_name, list_grouped_steps(plan, first_step)))
    return _count_replica_cpus(plan, first_step) * (len(models) if plan.is_local else 1)


@cache
def build_join_job(plan: ExecutionPlan, step: str) -> JobSpec:
    """Return the `join_shards` job of the generate step `step` in `plan`."""
    first_step = list_grouped_steps(plan, step)[0]
    shards = range(get_shard_count(plan, step))
    directories = [_get_shard_directory(plan, first_step, shard) for shard in shards]
    return JobSpec(
        outputs=[plan.get_path(step), get_summary_path(plan, step)],
        arguments={
            "shard_files": [str(directory / f"{step}.jsonl") for directory in directories],
            "summary_file": str(get_summary_path(plan, step)),
            "is_reward_step": bool(plan.declared_generation_steps[step].reward_for),
        },
        code=fingerprint_code("join_shards"),
        inputs=list(map(str, directories)),
    )


def build_responder_arguments(plan: ExecutionPlan, step: str, model: str) -> dict[str, Any]:
    """Return the `Responder.from_weights_file` arguments to run `model` in `step` of `plan`."""
    server, (engine, prefix) = plan.get_server(model), select_engine(plan, step)
    arguments = {
        "weights": str(plan.get_weights_manifest(model)),
        "store_root": str(plan.cache_directory),
        "server": server.model_dump() if server else None,
        "forced_at_ns": plan.forced_at_ns if server else 0,
        "kind": engine,
        "gpus": plan.get_gpu_count(step),
    }
    if engine == "vllm":
        arguments |= {"options": plan.settings.vllm, "batch_invariant": plan.settings.batch_invariant}
        if step not in plan.declared_generation_steps:
            arguments["vllm_interpreter"] = find_interpreter(prefix)
    return arguments


def build_generation_spec(plan: ExecutionPlan, name: str) -> GenerationSpec:
    """Return the rows, prompts and sampling settings of the generate step `name` in `plan`."""
    step = plan.declared_generation_steps[name]
    sampling, sample_count, subsamples = step.sampling, step.samples, []
    if plan.uses_proxy(name):
        max_tokens = min(sampling.max_tokens, step.rehearsal.max_tokens or sampling.max_tokens)
        prefill = step.rehearsal.opening or sampling.opening
        # A proxy model may have no thinking mode.
        sampling = sampling.model_copy(
            update={"thinking": None, "max_tokens": max_tokens, "opening": prefill}
        )
        sample_count = min(sample_count, step.rehearsal.samples or sample_count)
        if step.rehearsal.items:
            subsamples.append(SubsampleSpec(min_item_count=step.rehearsal.items))
    if name in plan.subsampled_steps and plan.stage:
        subsamples.append(plan.stage.subsample)
    return GenerationSpec(
        row_files=[str(plan.get_path(input_name)) for input_name in step.needs["rows"]],
        version=step.model,
        answered_by=plan.get_model(plan.get_model_name(name)).name,
        image_directory=str(plan.entry_directory),
        sampling=sampling,
        samples=sample_count,
        subsamples=subsamples,
        prefetch_tokens=None if plan.uses_proxy(name) else step.prefetch_tokens,
        **step.model_dump(
            include={"prompt", "system_prompt", "reward_for", "images", "seed", "batch_size", "round", "pool"}
        ),
    )


def _count_replica_cpus(plan: ExecutionPlan, first_step: str) -> int:
    return max(plan.entry.steps[name].resources.cpus for name in list_grouped_steps(plan, first_step))


def _get_shard_directory(plan: ExecutionPlan, first_step: str, shard: int) -> Path:
    return plan.stage_directory / "shards" / first_step / str(shard)
