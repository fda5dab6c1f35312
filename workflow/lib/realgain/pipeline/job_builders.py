"""The specs of an entry's jobs, other than those in `generation_jobs`."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from realgain.entries.schema import CommandStep, GenerateStep, Measure, PythonStep
from realgain.entries.validation import CONFIDENCE_LEVEL_PARAMETER, PROGRESS_PARAMETER, THRESHOLDS_PARAMETER
from realgain.finding import CONFIDENCE_LEVEL, get_alpha
from realgain.pipeline.execution_plan import ExecutionPlan
from realgain.pipeline.fingerprint import CodeFingerprint, fingerprint_code
from realgain.pipeline.generation_groups import uses_spare_gpu
from realgain.pipeline.generation_jobs import (
    build_responder_arguments,
    get_summary_path,
    list_weights_manifests,
)
from realgain.pipeline.job_spec import JobSpec, build_job
from realgain.pipeline.servers import identify_servers
from realgain.utils.hashing import IGNORED_NAMES
from realgain.viewer_data import RESPONSE_TABLES_FILE, VIEWER_FILE


@cache
def build_download_job(plan: ExecutionPlan) -> JobSpec:
    """Return the `download` job for the artefacts of `plan`."""
    settings, artefacts = plan.settings, plan.artefacts
    arguments = {
        "artefacts": {name: pin.model_dump(exclude={"licence"}) for name, pin in artefacts.items()},
        "destination": str(settings.results / "mirror"),
        "mirror": str(settings.mirror) if settings.mirror else None,
        "server": settings.github if settings.download else None,
        "strict": not settings.allows_missing_inputs,
    }
    unavailable = plan.read_unavailable()
    mirrored = [
        name
        for name, artefact in artefacts.items()
        if settings.mirror and (settings.mirror / artefact.mirror_path).is_file()
    ]
    missing = [name for name in artefacts if name in unavailable or not plan.get_path(name).exists()]
    return JobSpec(
        outputs=[plan.download_manifest, *map(plan.get_path, artefacts)],
        arguments=arguments,
        code=fingerprint_code("download"),
        dependencies=[mirrored],
        # A download that failed is retried, if there is a source that may have the file.
        is_forced=any(settings.download or name in mirrored for name in missing),
    )


@cache
def build_step_job(plan: ExecutionPlan, name: str) -> JobSpec:
    """Return the `python` or `command` job of the step `name` in `plan`."""
    step, gpu_count = plan.entry.steps[name], plan.get_gpu_count(name)
    assert not isinstance(step, GenerateStep)
    if isinstance(step, PythonStep):
        job = _build_python_job(plan, name, step)
    else:
        job = _build_command_job(plan, name, step)
    manifests = list_weights_manifests(plan) if gpu_count else []
    return replace(
        job,
        arguments=job.arguments | {"gpu_count": gpu_count},
        order_only_inputs=[*job.order_only_inputs, *(path for path in manifests if path not in job.inputs)],
        resources=step.resources.model_copy(update={"gpus": gpu_count}),
    )


@cache
def build_measure_job(plan: ExecutionPlan) -> JobSpec:
    """Return the `measure` job, which computes all the measures of `plan`."""
    arguments = _build_measure_arguments(plan, plan.measures)
    code = _fingerprint_measures(plan, plan.measures, "measure")
    outputs = [plan.stage_directory / name for name in ("measure.json", RESPONSE_TABLES_FILE)]
    return build_job(plan, plan.measures.values(), outputs, arguments, code)


@cache
def build_interim_analysis_job(plan: ExecutionPlan) -> JobSpec:
    """Return the `look_early` job for the stage of `plan`."""
    arguments = {
        "entry_directory": str(plan.entry_directory),
        "min_effect": plan.settings.min_effect,
        "measure_arguments": _build_measure_arguments(plan, plan.interim_measures),
    }
    consumers = [plan.measures[name] for name in plan.interim_measures]
    code = _fingerprint_measures(plan, plan.interim_measures, "look_early")
    job = build_job(plan, consumers, [plan.stage_directory / "look.json"], arguments, code)
    return replace(job, dependencies=[*job.dependencies, plan.entry.to_dict()["claims"]])


@cache
def build_card_job(plan: ExecutionPlan) -> JobSpec:
    """Return the `card` job of `plan`, which under early stopping is that of the final stage."""
    entry = plan.entry
    findings = str(plan.stage_directory / "measure.json")
    summaries = {name: str(get_summary_path(plan, name)) for name in plan.generation_steps}
    # These are no outputs of a rule, since few python steps have one.
    served_summaries = {
        name: str(get_summary_path(plan, name)) for name in plan.steps if _queries_server(plan, name)
    }
    weights = {model: str(plan.get_weights_manifest(model)) for model in plan.models}
    stop = plan.stage and {
        "items": plan.stage.item_count,
        "of": plan.stage.total_item_count,
        "wave": plan.stage.index,
        "error_rate": get_alpha(plan.stage.confidence_level),
        "steps": sorted(plan.staged_steps),
    }
    arguments = {
        "entry_directory": str(plan.entry_directory),
        "findings": findings,
        "summaries": summaries | served_summaries,
        "weights": weights,
        "stop": stop,
        "min_effect": plan.settings.min_effect,
        "supplied": {name: entry.files[name] for name in entry.supplied if name in entry.files},
        "scale": plan.settings.scale,
        "unmet_requirements": plan.unmet_requirements,
        "unavailable": plan.unavailable,
        "step_files": (step_files := _get_table_files(plan)),
    }
    return JobSpec(
        outputs=[plan.output_directory / name for name in ("card.json", "card.md", "card.html", VIEWER_FILE)],
        arguments=arguments,
        code=fingerprint_code("card"),
        inputs=[findings, *summaries.values(), *weights.values(), *step_files.values()],
        source_files=list(served_summaries.values()),
        order_only_inputs=[str(plan.download_manifest)] if entry.artefacts else [],
        # As text, because the order of claims and measures shows on the card.
        dependencies=[json.dumps(entry.to_dict())],
    )


def build_site_job(scale_directory: Path, plans: list[ExecutionPlan]) -> JobSpec:
    """Return the `write_site` job that publishes the cards and tables of `plans` under `scale_directory`."""
    cards = [str(plan.output_directory / "card.json") for plan in plans]
    tables = [file for plan in plans for file in _get_table_files(plan).values()]
    return JobSpec(
        outputs=[scale_directory / "site", scale_directory / "site/index.html"],
        arguments={"cards": cards},
        code=fingerprint_code("write_site"),
        inputs=cards + tables,
    )


def build_call_arguments(plan: ExecutionPlan, caller: PythonStep | Measure) -> dict[str, Any]:
    """Return the arguments of `entries.call.call_function` for the step or measure `caller` of `plan`."""
    function = plan.get_function(caller)
    tables = {name for name, step in plan.entry.steps.items() if step.kind != "command"}
    arguments: dict[str, Any] = dict(caller.arguments)
    if THRESHOLDS_PARAMETER in function.parameters:
        arguments[THRESHOLDS_PARAMETER] = asdict(plan.settings.thresholds)
    if isinstance(caller, Measure) and CONFIDENCE_LEVEL_PARAMETER in function.required_parameters:
        # Under early stopping, the measure job replaces it with the stage's level.
        arguments.setdefault(CONFIDENCE_LEVEL_PARAMETER, CONFIDENCE_LEVEL)
    servers = {
        parameter: {"model": plan.get_model(name).name} | server.model_dump(exclude_none=True)
        for parameter, name in plan.entry.get_model_inputs(caller).items()
        if (server := plan.get_server(name))
    }
    return {
        "module": function.module or str(function.file),
        "function": function.name,
        "needs": {
            parameter: {
                "paths": [str(plan.get_path(name)) for name in names],
                "tables": tables.issuperset(names),
            }
            for parameter, names in caller.needs.items()
            if parameter not in servers
        },
        "arguments": arguments | servers,
    }


def _build_python_job(plan: ExecutionPlan, name: str, step: PythonStep) -> JobSpec:
    function, outputs = plan.get_function(step), [plan.get_path(name)]
    arguments: dict[str, Any] = {
        "call": build_call_arguments(plan, step),
        "responder_arguments": {
            parameter: build_responder_arguments(plan, name, model) for parameter, model in step.asks.items()
        },
    }
    if PROGRESS_PARAMETER in set(function.required_parameters) - {*step.needs, *step.arguments}:
        # An output, since the step's table may name files in it.
        outputs.append(plan.output_directory / "progress" / name)
        arguments["progress_directory"] = str(outputs[-1])
    if _queries_server(plan, name):
        outputs.append(get_summary_path(plan, name))
        arguments["summary_file"] = str(outputs[-1])
    job = build_job(plan, [step], outputs, arguments, fingerprint_code("python", function.file))
    is_on_spare_gpu = bool(step.asks) and not _queries_server(plan, name) and uses_spare_gpu(plan, name)
    manifests = sorted({str(plan.get_weights_manifest(model)) for model in step.asks.values()})
    return replace(
        job,
        inputs=[*job.inputs, *manifests],
        dependencies=[*job.dependencies, is_on_spare_gpu, *identify_servers(plan, name)],
        environment_prefix=plan.get_environment(name).prefix,
    )


def _queries_server(plan: ExecutionPlan, name: str) -> bool:
    step = plan.entry.steps[name]
    return isinstance(step, PythonStep) and any(map(plan.get_server, step.asks.values()))


def _build_command_job(plan: ExecutionPlan, name: str, step: CommandStep) -> JobSpec:
    environment = plan.get_environment(name)
    checkout = environment.checkout or plan.entry_directory
    arguments = {
        "argv_template": step.run,
        "scale": plan.settings.scale if any("scale" in argument for argument in step.run) else None,
        "input_paths": {
            placeholder: str(plan.get_path(names[0])) for placeholder, names in step.needs.items()
        },
        "model_placeholders": list(plan.entry.get_model_inputs(step)),
        "checkout": str(checkout),
        "prefix": str(environment.prefix) if environment.prefix else None,
    }
    job = build_job(plan, [step], [plan.get_path(name)], arguments, fingerprint_code("command"))
    ignored_names = {"entry.yaml", "adapter.py", *IGNORED_NAMES}
    harness_files = sorted(str(path) for path in checkout.iterdir() if path.name not in ignored_names)
    return replace(job, source_files=[*job.source_files, *harness_files])


def _get_table_files(plan: ExecutionPlan) -> dict[str, str]:
    return {name: str(plan.get_path(name)) for name in plan.steps if plan.entry.steps[name].kind != "command"}


def _build_measure_arguments(plan: ExecutionPlan, names: Iterable[str]) -> dict[str, Any]:
    measures = {name: plan.measures[name] for name in names}
    upstream_names = {name: plan.entry.get_upstream_names(measure) for name, measure in measures.items()}
    return {
        "measures": {name: build_call_arguments(plan, measure) for name, measure in measures.items()},
        "field_selectors": {name: measure.take for name, measure in measures.items() if measure.take},
        "proxy_measures": [name for name in measures if any(map(plan.uses_proxy, upstream_names[name]))],
        "confidence_levels": {
            name: plan.stage.confidence_level
            for name in measures
            if plan.stage and plan.staged_steps.intersection(upstream_names[name])
        },
    }


def _fingerprint_measures(plan: ExecutionPlan, names: Iterable[str], rule: str) -> CodeFingerprint:
    return fingerprint_code(rule, *(plan.get_function(plan.measures[name]).file for name in names))
