"""Generate the replies that caches lack, in this process or in vLLM's."""

import atexit
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Protocol, cast

from realgain.errors import Refusal
from realgain.models.engines import vllm
from realgain.models.engines.vllm_host import HOST
from realgain.models.generation_cache import GenerationCache
from realgain.models.gpus import list_visible_gpus
from realgain.models.interface import Reply, Request, Sampling
from realgain.models.worker import Worker
from realgain.utils.job_events import write_event
from realgain.utils.loggers import NO_EVENT

if TYPE_CHECKING:
    from realgain.models.prompts import PromptTokenizer
    from realgain.models.responder import Responder

logger = logging.getLogger(__name__)

PROGRESS_INTERVAL_SECONDS = 5
# In a `python` step, vLLM holds the GPU only during a call, and leaves room for the step's own CUDA context.
SHARED_GPU_OPTIONS = {"enable_sleep_mode": True, "gpu_memory_utilization": 0.8}


class TruncatingEngine(Protocol):
    """An engine that returns each reply's tokens, which its tokenizer can decode at a smaller limit."""

    prompt_tokenizer: "PromptTokenizer"


@dataclass(frozen=True)
class Workload:
    """The requests that `cache` lacks, for `responder` to answer. A `label` turns on progress lines."""

    responder: "Responder"
    cache: GenerationCache
    sampling: Sampling
    batch_size: int | None
    label: str
    # Those with a smaller `max_tokens`, whose caches get the replies truncated.
    shorter_workloads: Sequence["Workload"] = ()

    @property
    def model_name(self) -> str:
        return (self.responder.weights.lora or self.responder.weights).name


def run_workloads(workloads: Sequence[Workload]) -> None:
    """Fill the caches of `workloads` in this process. They have one model; on vLLM, one base model."""
    for workload in workloads:
        # Another step or job may have added replies since the cache was opened.
        workload.cache.refresh()
    workloads = [workload for workload in workloads if workload.cache.missing_requests]
    totals = [len(workload.cache.missing_requests) for workload in workloads]
    reply_counts, last_progress_time = [0] * len(workloads), 0.0
    for workload, total in zip(workloads, totals, strict=True):
        write_event(model=workload.model_name, prompts=total)
    for index, batch in _generate_batches(workloads):
        workload = workloads[index]
        _add_truncated_replies(workload, batch)
        workload.responder.add_replies(workload.cache, batch)
        reply_counts[index] += len(batch)
        token_count = sum(reply.response_tokens or 0 for reply in batch.values())
        write_event(model=workload.model_name, replies=len(batch), tokens=token_count)
        is_progress_due = time.monotonic() - last_progress_time > PROGRESS_INTERVAL_SECONDS
        if workload.label and (is_progress_due or reply_counts[index] == totals[index]):
            counts = f"{reply_counts[index]:,} of {totals[index]:,}"
            logger.info("%s: %s prompts answered", workload.label, counts, extra=NO_EVENT)
            last_progress_time = time.monotonic()
    for workload, total in zip(workloads, totals, strict=True):
        if missing_count := len(workload.cache.missing_requests):
            engine_name = workload.responder.engine_name
            raise Refusal(
                f"the engine '{engine_name}' gave no reply to {missing_count:,} of {total:,} requests"
            )


def _add_truncated_replies(workload: Workload, batch: dict[Request, Reply]) -> None:
    for shorter in workload.shorter_workloads:
        tokenizer = cast(TruncatingEngine, workload.responder.engine).prompt_tokenizer
        if requests := (batch.keys() & shorter.cache.requests.keys()) - shorter.cache.replies.keys():
            replies = {
                request: tokenizer.truncate_reply(batch[request], shorter.sampling) for request in requests
            }
            workload.responder.add_replies(shorter.cache, replies)


def _generate_batches(workloads: Sequence[Workload]) -> Iterator[tuple[int, dict[Request, Reply]]]:
    """Yield each batch of replies after the index of its workload."""
    if workloads and workloads[0].responder.engine_name == "vllm":
        calls = [
            (
                cast(vllm.VllmEngine, workload.responder.engine),
                workload.cache.missing_requests,
                workload.sampling,
            )
            for workload in workloads
        ]
        yield from vllm.generate_together(calls, workloads[0].batch_size)
        return
    for index, workload in enumerate(workloads):
        workload.cache.refresh()
        if requests := workload.cache.missing_requests:
            for batch in workload.responder.engine.generate(requests, workload.sampling, workload.batch_size):
                yield index, batch


def run_in_vllm_worker(workload: Workload, interpreter: str) -> None:
    """Run `workload` in the one vLLM worker of `interpreter`, so that a step's models share an engine."""
    responder = workload.responder
    options = (SHARED_GPU_OPTIONS if list_visible_gpus() else {}) | responder.options
    # A reward model of this process would otherwise hold memory that vLLM expects back when it wakes.
    if loading := sys.modules.get("realgain.models.engines.loading"):
        loading.unload_models()
    remote = replace(responder, gpus=responder.count_replica_gpus(), options=options, vllm_interpreter=None)
    _start_vllm_worker(interpreter).call(_run_and_release_gpus, replace(workload, responder=remote))
    workload.cache.refresh()


@cache
def _start_vllm_worker(interpreter: str) -> Worker:
    worker = Worker(interpreter, {}, __name__)
    atexit.register(worker.close)
    return worker


def _run_and_release_gpus(workload: Workload) -> None:
    run_workloads([workload])
    HOST.release_gpus()
