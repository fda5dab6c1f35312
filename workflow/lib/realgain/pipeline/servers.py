"""The served models of an entry: what identifies them, and which of them are duplicates."""

from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from realgain.errors import Refusal
from realgain.models.interface import Server
from realgain.models.server_metadata import ModelMetadata, get_model_metadata
from realgain.pipeline.execution_plan import ExecutionPlan

_get_cached_metadata = cache(get_model_metadata)


def get_server_report(plan: ExecutionPlan, model: str) -> ModelMetadata:
    """Return the metadata that the server of `model` in `plan` reports. A run requests it once."""
    server = plan.get_server(model)
    return _get_cached_metadata(server, plan.get_model(model).name, plan.cache_directory) if server else {}


def identify_servers(plan: ExecutionPlan, step: str) -> list[Any]:
    """Return the values whose change makes the served responses of `step` in `plan` stale."""
    models = plan.list_step_models(step)
    return [[get_server_report(plan, model), plan.forced_at_ns] for model in models if plan.get_server(model)]


def get_forced_time_path(plan: ExecutionPlan) -> Path:
    """Return the file that records when the entry of `plan` was last forced."""
    return plan.output_directory / ".forced-at"


def validate_distinct_models(plan: ExecutionPlan) -> None:
    """Reject two models of `plan` that resolve to one served model, which would show as a gain of zero."""
    servers = {model: server for model in plan.models if (server := plan.get_server(model))}
    for first, second in combinations(servers, 2):
        first_identities, second_identities = (
            _list_identities(servers[model], plan.get_model(model).name, get_server_report(plan, model))
            for model in (first, second)
        )
        if first_identities & second_identities and not _is_intentionally_shared(plan, first, second):
            name = min(first_identities & second_identities)[1]
            urls = " and ".join(dict.fromkeys([servers[first].url, servers[second].url]))
            raise Refusal(
                f"config: servers: the models '{first}' and '{second}' of {plan.entry_id} resolve to "
                f"the same served model, '{name}' at {urls}. Correct `url` or `model`, or the weights that "
                "the server loads. Different weights need different paths"
            )


def _list_identities(server: Server, name: str, report: ModelMetadata) -> set[tuple[str, str]]:
    address = urlsplit(server.url.rstrip("/"))
    endpoint = address.netloc.lower().replace("localhost", "127.0.0.1") + address.path
    served_name, root = str(report.get("id") or server.model or name), report.get("root")
    identities = {(endpoint, str(root or served_name))}
    # vLLM's `root` is the path of the weights, and so means the same at any endpoint. SGLang's repeats `id`.
    if root and root != served_name:
        identities.add(("", str(root)))
    return identities


def _is_intentionally_shared(plan: ExecutionPlan, first: str, second: str) -> bool:
    """One model may be declared twice, as a policy and its judge, or to compare two prompts."""
    first_model, second_model = (
        plan.get_model(name).model_dump(exclude={"dtype"}) for name in (first, second)
    )
    first_steps, second_steps = (
        {
            plan.declared_generation_steps[step].model_dump_json(exclude={"model", "round"})
            for step in plan.generation_steps
            if plan.get_model_name(step) == name
        }
        for name in (first, second)
    )
    return first_model == second_model and first_steps.isdisjoint(second_steps)
