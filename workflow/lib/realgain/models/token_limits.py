"""Generate each request once, at the largest token limit that a job needs, and truncate it for the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from realgain.models.workloads import Workload

# These return a reply's tokens, and do not let the limit affect which they draw.
TRUNCATING_ENGINES = ("transformers", "vllm")


def add_prefetch(workload: Workload, max_tokens: int | None) -> list[Workload]:
    """Return `workload`, and its requests at the larger `max_tokens` if one generation can serve both."""
    if not max_tokens or workload.responder.engine_name not in TRUNCATING_ENGINES:
        return [workload]
    sampling = workload.sampling.model_copy(update={"max_tokens": max_tokens})
    cache = workload.responder.open_cache(workload.cache.missing_requests, sampling)
    return [workload, replace(workload, cache=cache, sampling=sampling)]


def merge_workloads(workloads: Sequence[Workload]) -> list[Workload]:
    """Return workloads that fill the caches of `workloads`, with one for each model and sampling."""
    groups: dict[object, list[Workload]] = defaultdict(list)
    for index, workload in enumerate(workloads):
        settings = workload.sampling.model_dump_json(exclude={"max_tokens"})
        can_merge = workload.responder.engine_name in TRUNCATING_ENGINES
        groups[(workload.responder.weights, settings, workload.batch_size) if can_merge else index].append(
            workload
        )
    return [merged for group in groups.values() for merged in _merge_group(group)]


def _merge_group(group: list[Workload]) -> list[Workload]:
    """The workloads of `group` differ only in their requests and in `max_tokens`."""
    # The original cache stays in use: a reopened one could miss a server's new replies under clock skew.
    if len(group) == 1:
        return group
    group = sorted(group, key=lambda workload: workload.sampling.max_tokens)
    limit_by_request = {
        request: workload.sampling.max_tokens
        for workload in group
        for request in workload.cache.missing_requests
    }
    merged = []
    for limit in sorted(set(limit_by_request.values())):
        workloads_at_limit = [workload for workload in group if workload.sampling.max_tokens == limit]
        requests = [request for request, request_limit in limit_by_request.items() if request_limit == limit]
        first = workloads_at_limit[0]
        merged.append(
            replace(
                first,
                cache=first.responder.open_cache(requests, first.sampling),
                label=", ".join(dict.fromkeys(workload.label for workload in workloads_at_limit)),
                shorter_workloads=[workload for workload in group if workload.sampling.max_tokens < limit],
            )
        )
    return merged
