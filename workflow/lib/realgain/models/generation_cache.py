"""The generation cache in results/store: replies, keyed by weights, runtime, sampling, prompt and seed.

No key depends on realgain's code, so refactoring costs no model time. Each batch is one uniquely named file,
written atomically. So jobs share the cache without a lock, even over a network file system, and a killed job
loses one batch.
"""

import os
import time
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from realgain.errors import Refusal
from realgain.models import cache_index
from realgain.models.interface import Reply, Request, Sampling, Server
from realgain.models.runtime import infer_runtime
from realgain.models.server_metadata import ModelMetadata
from realgain.models.weights import Weights
from realgain.utils.files import MalformedRowError, read_rows, write_rows
from realgain.utils.hashing import hash_json

FORMAT_VERSION = 2
MAX_UNINDEXED_FILES = 16
# With its runtime, which is None for a server's.
StoredReply = tuple[Request, Reply, str | None]


class GenerationCache:
    """The cached replies of one model to a set of requests, under one set of sampling settings."""

    def __init__(
        self,
        root: Path,
        weights: Weights,
        sampling: Sampling,
        requests: Iterable[Request],
        server: Server | None = None,
        server_metadata: ModelMetadata | None = None,
        forced_at_ns: int = 0,
        runtime: str | None = None,
    ) -> None:
        """Load from `root` the replies of `weights` to `requests` under `sampling`.

        A served model is also keyed by `server` and `server_metadata`. Replies from before `forced_at_ns` are
        ignored, and so are those of another `runtime`, if one is given.
        """
        # Settings at their default stay out of the key, so that a new setting keeps old keys valid.
        settings = sampling.model_dump(exclude_defaults=True) | {"dtype": weights.dtype}
        self.directory = root / _get_model_key(weights, server, server_metadata) / hash_json(settings)[:32]
        self.requests = dict.fromkeys(requests)
        self.replies: dict[Request, Reply] = {}
        self.runtime = runtime
        # The other runtimes that have answered any of the requests.
        self.other_runtimes: set[str] = set()
        self._file_names: dict[Request, str] = {}
        self._loaded_file_names: set[str] = set()
        self._is_served, self._forced_at_ns = server is not None, forced_at_ns
        self.refresh()

    @property
    def missing_requests(self) -> list[Request]:
        """The distinct requests that have no reply yet, in order."""
        return [request for request in self.requests if request not in self.replies]

    def get_answer_date(self, request: Request) -> str | None:
        """Return the UTC date on which a server answered `request`, or None for a local engine."""
        seconds = _parse_time_ns(self._file_names[request]) / 1e9
        return datetime.fromtimestamp(seconds, UTC).date().isoformat() if self._is_served else None

    def add_batch(self, batch: Mapping[Request, Reply]) -> None:
        """Write `batch` to a new file, and add it to `replies`."""
        file_name = f"{time.time_ns()}-{uuid.uuid4().hex}.jsonl"
        rows = (
            {
                "format_version": FORMAT_VERSION,
                "runtime": self.runtime,
                "request": _serialise_request(request),
                "reply": reply.to_row(),
            }
            for request, reply in batch.items()
        )
        try:
            write_rows(self.directory / file_name, rows)
        except OSError as error:
            raise Refusal(
                f"cannot write a batch to {self.directory}: {error.strerror}. The earlier ones are kept"
            ) from error
        self._merge_batch(
            file_name,
            [(request, replace(reply, token_ids=()), self.runtime) for request, reply in batch.items()],
        )

    def refresh(self) -> None:
        """Load the batches that other jobs have written since the last call."""
        names = os.listdir(self.directory) if self.directory.is_dir() else []  # noqa: PTH208
        new_names = {
            name
            for name in set(names) - self._loaded_file_names
            if name.endswith(".jsonl")
            and not (self._forced_at_ns and _parse_time_ns(name) < self._forced_at_ns)
        }
        if not new_names:
            return
        index = cache_index.read_index(self.directory)
        unindexed_names = new_names - index.keys()
        is_index_due = len(unindexed_names) > MAX_UNINDEXED_FILES
        for name in unindexed_names | new_names & cache_index.select_matching_files(index, self.requests):
            batch = _read_batch(self.directory / name)
            self._merge_batch(name, batch)
            if is_index_due:
                index[name] = cache_index.hash_requests(request for request, *_ in batch)
        self._loaded_file_names |= new_names
        if is_index_due:
            cache_index.write_index(self.directory, index)

    def _merge_batch(self, file_name: str, batch: Iterable[StoredReply]) -> None:
        """Of two replies to one request, all jobs use the older; of two from a server, the newer."""
        self._loaded_file_names.add(file_name)
        select_file = max if self._is_served else min
        for request, reply, runtime in batch:
            if request not in self.requests:
                continue
            if runtime and self.runtime and runtime != self.runtime:
                self.other_runtimes.add(runtime)
            elif file_name == select_file(file_name, self._file_names.get(request, file_name)):
                self.replies[request], self._file_names[request] = reply, file_name


def _get_model_key(weights: Weights, server: Server | None, server_metadata: ModelMetadata | None) -> str:
    """A server's weights cannot be verified, so its replies never share a key with a local engine's."""
    if server is None:
        return weights.cache_key
    components: list[object] = [weights.cache_key, server.model, server.url]
    if server_metadata:
        components.append(server_metadata)
    if server.fields:
        components.append({"fields": server.fields})
    return f"served-{hash_json(components)[:40]}"


def _parse_time_ns(file_name: str) -> int:
    return int(file_name.partition("-")[0])


def _serialise_request(request: Request) -> dict[str, Any]:
    omitted_fields = {"image_files"} if request.history else {"image_files", "history"}
    return {name: value for name, value in vars(request).items() if name not in omitted_fields}


def _read_batch(file: Path) -> list[StoredReply]:
    try:
        return [_parse_row(file, row) for row in read_rows(file)]
    except (MalformedRowError, KeyError) as error:
        raise Refusal(f"{file} is corrupt; delete it to generate its replies again") from error


def _parse_row(file: Path, row: dict[str, Any]) -> StoredReply:
    if row["format_version"] not in (1, FORMAT_VERSION):
        raise Refusal(f"{file} was stored by a newer realgain; upgrade to read it")
    request_fields = row["request"] | {"images": tuple(row["request"].get("images", ()))}
    runtime = infer_runtime(row["reply"]["engine"]) if row["format_version"] == 1 else row["runtime"]
    return Request(**request_fields), Reply(**row["reply"]), runtime
