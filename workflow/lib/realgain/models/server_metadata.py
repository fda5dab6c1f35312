"""An OpenAI-compatible server's metadata for a model, which is part of the cache key of its replies."""

import json
import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from realgain.errors import Refusal
from realgain.models.interface import Server
from realgain.utils.files import dump_canonical_json, write_text
from realgain.utils.hashing import hash_json

# The model's record in the response to GET /models. It is empty for a server that lists none.
ModelMetadata = dict[str, Any]

TIMEOUT_SECONDS = 10
NO_LISTING_STATUSES = (400, 404, 405, 501)
# These change while the weights do not. vLLM gives each `permission` a random id.
VOLATILE_FIELDS = ("permission", "pricing", "status")
SECONDS_PER_DAY = 86_400


def get_model_metadata(server: Server, name: str, store_root: Path) -> ModelMetadata:
    """Return the metadata of the model `name` from `server`, or from `store_root` if it is not being served.

    A finished audit can then be graded again after its server is shut down.
    """
    metadata = _fetch_model_metadata(server, server.model or name)
    if metadata is None and (path := _get_metadata_path(server, name, store_root)).exists():
        metadata = json.loads(path.read_bytes())
    return metadata or {}


def save_model_metadata(server: Server, name: str, store_root: Path, metadata: ModelMetadata) -> None:
    """Save `metadata` of the model `name` at `server` in `store_root`. The cache must have replies for it."""
    path, text = _get_metadata_path(server, name, store_root), dump_canonical_json(metadata)
    if not path.exists() or path.read_text() != text:
        write_text(path, text)


def read_api_key(server: Server) -> str:
    """Return the API key of `server` from its `key_variable`, or "" if it names none."""
    key = os.environ.get(server.key_variable, "").strip() if server.key_variable else ""
    if server.key_variable and not (key and key.isascii() and key.isprintable()):
        raise Refusal(f"set {server.key_variable} to the key for {server.url}")
    return key


def _get_metadata_path(server: Server, name: str, store_root: Path) -> Path:
    return store_root / "servers" / f"{hash_json([server.url, server.model or name])[:40]}.json"


def _fetch_model_metadata(server: Server, name: str) -> ModelMetadata | None:
    if (records := _fetch_model_records(server)) is None:
        return None
    # vLLM's records have a `root`, and it serves only the names that it lists.
    if name not in records and any(record.get("root") for record in records.values()):
        return None
    # llama.cpp serves its one model, whichever name is requested.
    record = records.get(name) or (next(iter(records.values())) if len(records) == 1 else {})
    # vLLM lists a LoRA adapter separately from its base model.
    parent = records.get(str(record.get("parent")))
    metadata = _drop_volatile_fields(server, record)
    return metadata | {"parent": _drop_volatile_fields(server, parent)} if parent else metadata


def _fetch_model_records(server: Server) -> dict[str, ModelMetadata] | None:
    # Building the DAG calls this, and openai takes ten times as long to import as its HTTP library.
    import httpx2

    try:
        key = read_api_key(server)
        response = httpx2.get(
            f"{server.url.rstrip('/')}/models",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
        )
    except (Refusal, httpx2.RequestError, httpx2.InvalidURL):
        return None
    if response.status_code != 200:
        return {} if response.status_code in NO_LISTING_STATUSES else None
    with suppress(ValueError, LookupError, TypeError):
        return {str(record["id"]): record for record in response.json()["data"]}
    return {}


def _drop_volatile_fields(server: Server, record: ModelMetadata) -> ModelMetadata:
    metadata = {field: value for field, value in record.items() if field not in VOLATILE_FIELDS}
    created = record.get("created")
    is_recent = isinstance(created, int | float) and abs(time.time() - created) < SECONDS_PER_DAY
    if is_recent and _is_created_volatile(server, str(record["id"])):
        del metadata["created"]
    return metadata


@cache
def _is_created_volatile(server: Server, name: str) -> bool:
    """Ollama's `created` is when the weights changed, and vLLM's is the time of the request, in seconds."""
    first_records = _fetch_model_records(server) or {}
    time.sleep(1)
    second_records = _fetch_model_records(server) or {}
    first, second = (records.get(name, {}).get("created") for records in (first_records, second_records))
    return first is None or first != second
