"""Run one shard of several generate steps, of any models, through the cache. No response is parsed here."""

import logging
import os
from pathlib import Path
from typing import Any

from realgain.models.generation_cache import GenerationCache
from realgain.models.generation_spec import GenerationSpec
from realgain.models.interface import Request
from realgain.models.replicas import run_on_replicas
from realgain.models.responder import Responder
from realgain.models.runtime import list_runtimes
from realgain.models.token_limits import add_prefetch, merge_workloads
from realgain.models.workloads import Workload
from realgain.utils.files import Row, read_rows, write_atomically, write_rows
from realgain.utils.formatting import format_list
from realgain.utils.hashing import hash_json

logger = logging.getLogger(__name__)


def generate(
    output: Path,
    label: str,
    steps: dict[str, Any],
    shard: int,
    shards: int,
    responders: dict[str, Any],
    reusable_engines: list[str],
    cpus: int,
) -> list[str]:
    """Write a file for each of `steps` to the directory `output`, and return the image files that were read.

    `steps` holds a GenerationSpec by name, of which the shard `shard` out of `shards` is run. `responders`
    holds each step's arguments of `Responder.from_weights_file`, and `label` prefixes the progress lines.
    If one of `reusable_engines` has answered everything in one dtype, its replies are used. Each replica of
    the engine gets `cpus` threads.
    """
    models = {name: Responder.from_weights_file(**responders[name]) for name in steps}
    specs = {name: GenerationSpec(**step) for name, step in steps.items()}
    shard_rows = {name: _select_shard(spec, shard, shards) for name, spec in specs.items()}

    def open_caches(runtime: str | None) -> dict[str, GenerationCache]:
        return {
            name: models[name].open_cache([request for *_, request in rows], specs[name].sampling, runtime)
            for name, rows in shard_rows.items()
        }

    caches = open_caches(None)
    if not _is_complete(caches):
        stored_runtimes = {runtime for cache in caches.values() for runtime in cache.other_runtimes}
        candidates = filter(stored_runtimes.__contains__, list_runtimes(reusable_engines))
        caches = next(filter(_is_complete, map(open_caches, candidates)), caches)
    # Snakemake sets the variable to the job's threads.
    thread_count = int(os.environ.get("OMP_NUM_THREADS", cpus))
    # It repeats only if another job cached a longer reply first, which leaves the shorter one missing.
    while workloads := [
        workload
        for name, spec in specs.items()
        if caches[name].missing_requests
        for workload in add_prefetch(
            Workload(models[name], caches[name], spec.sampling, spec.batch_size, f"{label}/{name}"),
            spec.prefetch_tokens,
        )
    ]:
        _log_workloads(label, workloads)
        run_on_replicas(merge_workloads(workloads), cpus, thread_count)
        for cache in caches.values():
            cache.refresh()

    with write_atomically(output) as output_directory:
        for name, spec in specs.items():
            output_rows = (
                {
                    "position": index,
                    "row": spec.build_output_row(row, caches[name].replies[request]),
                    "answer_date": caches[name].get_answer_date(request),
                }
                for index, row, request in shard_rows[name]
            )
            write_rows(output_directory / f"{name}.jsonl", output_rows)
    return [file for rows in shard_rows.values() for *_, request in rows for file in request.image_files]


def _is_complete(caches: dict[str, GenerationCache]) -> bool:
    return not any(cache.missing_requests for cache in caches.values())


def _log_workloads(label: str, workloads: list[Workload]) -> None:
    first = workloads[0]
    names = dict.fromkeys(workload.model_name for workload in workloads)
    logger.info(
        "%s: %s %s", label, "querying" if first.responder.server else "loading", format_list(list(names))
    )
    if other_runtimes := sorted(
        {runtime for workload in workloads for runtime in workload.cache.other_runtimes}
    ):
        logger.info(
            "%s: the stored answers from %s are not used, since this job runs on %s",
            label,
            format_list(other_runtimes),
            first.cache.runtime,
        )


def _select_shard(spec: GenerationSpec, shard: int, shard_count: int) -> list[tuple[int, Row, Request]]:
    """Return the rows and requests of `shard`, each with its index among all of the step's requests."""
    requests = spec.build_requests(read_rows(*map(Path, spec.row_files)))
    return [
        (index, row, request)
        for index, (row, request) in enumerate(requests)
        if _assign_shard(request, shard_count) == shard
    ]


def _assign_shard(request: Request, shard_count: int) -> int:
    """Equal prompts go to one job, which generates their reply, or at least their prefill, only once."""
    return int(hash_json([request.prompt, request.images, request.answer])[:8], 16) % shard_count
