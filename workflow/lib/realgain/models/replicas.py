"""Spread a job's workloads over replicas of the engine: one for each free GPU, or on a CPU for each core."""

import os
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import batched
from math import ceil

from realgain.models import gpus
from realgain.models.runtime import get_memory_bytes, resolve_dtype
from realgain.models.worker import Worker
from realgain.models.workloads import Workload, run_workloads
from realgain.registry import ENGINES

# A further replica must have this many tokens to generate, counting `max_tokens`, to be worth its start.
MIN_TOKENS_PER_GPU_REPLICA, MIN_TOKENS_PER_CPU_REPLICA = 500_000, 4000
# vLLM's KV cache would fill the GPU, and reloading weights needs room for the largest layer.
RELOAD_OPTIONS = {"gpu_memory_utilization": 0.9}
# Snakemake sets each of these to the threads of the whole job.
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
# The workloads that one call of `run_workloads` takes.
WorkUnit = list[Workload]


def run_on_replicas(workloads: Sequence[Workload], threads_per_replica: int, thread_count: int) -> None:
    """Validate all `workloads`, which have one kind of engine, and then fill their caches.

    This process is one of the replicas. Each gets `threads_per_replica` of the job's `thread_count`.
    """
    environments = _allocate_replicas(workloads, thread_count // threads_per_replica)
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads_per_replica)))
    responder = workloads[0].responder
    may_reload = (
        gpus.list_visible_gpus() and len({workload.responder.weights.key for workload in workloads}) > 1
    )
    options = (RELOAD_OPTIONS if may_reload else {}) | responder.options
    engine_module = ENGINES.get_target(responder.engine_name).partition(":")[0]
    with ExitStack() as stack:
        # They import the engine while this process validates the requests.
        workers = [
            stack.enter_context(closing(Worker(sys.executable, variables, engine_module)))
            for variables in environments[1:]
        ]
        os.environ.update(environments[0])
        # A replica has the GPUs of the largest model, whose count may not divide a smaller one's heads.
        responders = {
            model.weights: replace(model, gpus=model.count_replica_gpus(), options=options)
            for model in (workload.responder for workload in workloads)
        }
        workloads = [
            replace(workload, responder=responders[workload.responder.weights]) for workload in workloads
        ]
        for workload in workloads:
            workload.responder.engine.validate_requests(workload.cache.missing_requests, workload.sampling)
        queue = deque(split_into_units(workloads, len(environments)))
        executor = stack.enter_context(ThreadPoolExecutor(len(environments)))
        futures = [
            executor.submit(_drain_queue, queue, partial(worker.call, run_workloads)) for worker in workers
        ]
        _drain_queue(queue, _run_unit_and_free_engines)
        for future in futures:
            future.result()


def split_into_units(workloads: Sequence[Workload], replica_count: int) -> list[WorkUnit]:
    """Group `workloads` by the weights that are loaded at once, with enough units for `replica_count`."""
    groups: dict[object, WorkUnit] = defaultdict(list)
    for workload in workloads:
        weights = workload.responder.weights
        key = weights.key if workload.responder.engine_name == "vllm" else weights.cache_key
        groups[key, weights.dtype].append(workload)
    # With few models, each replica takes a part of each, since one model's answers may be far longer.
    if replica_count == 1 or len(groups) >= 2 * replica_count:
        return list(groups.values())
    part_count = replica_count if len(groups) <= replica_count else 2
    return [
        [_select_part(workload, index, part_count) for workload in group]
        for group in groups.values()
        for index in range(part_count)
    ]


def _select_part(workload: Workload, index: int, part_count: int) -> Workload:
    """A part is contiguous, so that the samples of one prompt share its prefill."""
    requests = workload.cache.missing_requests
    size = ceil(len(requests) / part_count)
    cache = workload.responder.open_cache(requests[index * size : (index + 1) * size], workload.sampling)
    return replace(workload, cache=cache, label=f"{workload.label}, part {index + 1} of {part_count}")


def _allocate_replicas(workloads: Sequence[Workload], max_cpu_replicas: int) -> list[dict[str, str]]:
    """Lease GPUs for `workloads`, and return the environment variables of each replica."""
    responder = workloads[0].responder
    if responder.server:
        return [{}]
    token_count = sum(
        len(workload.cache.missing_requests) * workload.sampling.max_tokens for workload in workloads
    )
    if gpus.list_visible_gpus() or responder.gpus:
        replica_gpus = max(1, *(workload.responder.count_replica_gpus() for workload in workloads))
        max_count = max(1, token_count // MIN_TOKENS_PER_GPU_REPLICA) * replica_gpus
        gpus.lease_gpus(replica_gpus, responder.weights.name, max_count)
        leased = gpus.list_visible_gpus()
        return [
            gpus.build_device_variables(group)
            for group in batched(leased, replica_gpus)
            if len(group) == replica_gpus
        ]
    # vLLM's CPU build binds itself to all cores.
    if responder.engine_name == "vllm":
        return [{}]
    weights = [workload.responder.weights for workload in workloads]
    size_bytes = max(1, *(model.get_size_bytes(resolve_dtype(model.dtype)) for model in weights))
    # A replica's KV cache takes up to an eighth of the memory, and seldom comes near it.
    max_in_memory = int(get_memory_bytes() // (2 * size_bytes + get_memory_bytes() / 16))
    return [{}] * max(1, min(max_cpu_replicas, max_in_memory, token_count // MIN_TOKENS_PER_CPU_REPLICA))


def _run_unit_and_free_engines(unit: WorkUnit) -> None:
    run_workloads(unit)
    for workload in unit:
        workload.responder.free_engine()


def _drain_queue(queue: deque[WorkUnit], run_unit: Callable[[WorkUnit], None]) -> None:
    """Run units from `queue` until it is empty. After an error, the other replicas start no more."""
    try:
        while unit := _pop_unit(queue):
            run_unit(unit)
    finally:
        queue.clear()


def _pop_unit(queue: deque[WorkUnit]) -> WorkUnit | None:
    with suppress(IndexError):
        return queue.popleft()
    return None
