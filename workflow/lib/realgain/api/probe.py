"""`realgain.probe`. See docs/judging.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from realgain.errors import Refusal
from realgain.judging import probe as probing
from realgain.judging.judge import Judge, JudgeSettings
from realgain.models.interface import Model, Server
from realgain.models.responder import Responder
from realgain.models.weights import fetch_weights
from realgain.readers.answers import read_answers
from realgain.sandbox.runner import DEFAULT_TIMEOUT_SECONDS

MAX_SAMPLE_COUNT = 1000


def probe(
    tasks: pd.DataFrame | str | Path,
    /,
    *,
    judge: str | None = None,
    server: Mapping[str, Any] | None = None,
    samples: int = probing.DEFAULT_SAMPLE_COUNT,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    store: str | Path = "results/store",
    seconds: float = DEFAULT_TIMEOUT_SECONDS,
    **settings: Any,
) -> list[probing.Probed]:
    """Return, for each of `tasks`, the judge's solve rate and what it implies for commit-first judging.

    `judge` is a hub id, a directory, or the name of a model on `server`. It makes `samples` attempts at each
    task with `settings`, cached in `store`. Without a `judge`, the rows of `tasks` are its attempts. `kind`,
    `columns` and `seconds` are as for `grade`.
    """
    rows, locate_row = read_answers(tasks, columns or {}, ["reference"] if judge else ["id", "response"])
    if judge is None:
        attempts = probing.grade_attempts(rows, locate_row, kind, seconds)
    elif 1 <= samples <= MAX_SAMPLE_COUNT:
        solver = _build_judge(judge, server, Path(store), kind, settings)
        attempts = probing.sample_graded_attempts(rows, "id", locate_row, solver, samples, seconds)
    else:
        raise Refusal(f"samples must be from 1 to {MAX_SAMPLE_COUNT:,}, got {samples}")
    return probing.summarise_attempts_by_task(attempts["id"], attempts)


def _build_judge(
    name: str,
    server: Mapping[str, Any] | None,
    cache_directory: Path,
    kind: str | None,
    settings: dict[str, Any],
) -> Judge:
    try:
        server_config = Server(**server) if server else None
        judge_settings = JudgeSettings(**settings)
    except ValidationError as error:
        # Pydantic's own message would echo the input, which may be an API key.
        first_error = error.errors()[0]
        raise Refusal(f"{first_error['loc'][0]}: {first_error['msg']}") from None
    local_source_key = "folder" if Path(name).is_dir() else "hub"
    try:
        model = Model.model_validate({"served" if server_config else local_source_key: name})
    except ValidationError:
        raise Refusal(
            f"judge '{name}' is neither a directory nor a hub id; a served model needs its server"
        ) from None
    return Judge(Responder(fetch_weights(model), cache_directory, server_config), judge_settings, kind)
