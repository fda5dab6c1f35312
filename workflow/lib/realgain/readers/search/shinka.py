"""Read a ShinkaEvolve database from a temporary copy, so that the original is never changed or locked."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from realgain.errors import Refusal
from realgain.io.source import Source, make_file_source, parse_json, translate_io_errors
from realgain.readers.search.detection import SearchRun
from realgain.readers.search.search_log import (
    Attempt,
    Outcome,
    SearchLog,
    hash_code,
    parse_score,
    select_numeric_metrics,
    validate_metric,
)
from realgain.utils.formatting import format_count

FITNESS_METRIC = "combined_score"
COPY_FLAGS = ("_is_island_copy", "_spawned_island")
MAX_COPY_ATTEMPTS = 5
PROGRAMS_QUERY = """
    SELECT id, code, CAST(generation AS INTEGER) AS generation, combined_score, correct, public_metrics,
        private_metrics, metadata
    FROM programs ORDER BY generation, rowid
"""


def read_search(run: SearchRun, metric: str | None) -> SearchLog:
    """Return the log of `run`, scored by the public or private `metric`, or else by combined_score."""
    metric = metric or FITNESS_METRIC
    attempts, metric_names, copy_count = [], {FITNESS_METRIC}, 0
    with _open_copy(run.sources) as (connection, has_log):
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type='table'")}
        if "programs" not in tables:
            raise Refusal(
                f"{run.name} has no table `programs`, as ShinkaEvolve's database does. If it was copied "
                "from a running search, copy its -wal file too"
            )
        archive = _read_archive(connection) if "archive" in tables else set()
        for row in connection.execute(PROGRAMS_QUERY):
            public, private, metadata = (
                _parse_object(row, column, run.name)
                for column in ("public_metrics", "private_metrics", "metadata")
            )
            if any(map(metadata.get, COPY_FLAGS)):
                copy_count += 1
                continue
            private = select_numeric_metrics(private)
            metrics = private | select_numeric_metrics(public) | {FITNESS_METRIC: row[FITNESS_METRIC]}
            metrics |= {f"private.{name}": value for name, value in private.items()}
            metric_names.update(metrics)
            score = parse_score(metrics.get(metric)) if row["correct"] else None
            outcome: Outcome = "kept" if row["id"] in archive else "discarded" if archive else "scored"
            attempts.append(
                Attempt(
                    id=str(row["id"]),
                    index=row["generation"] or 0,
                    score=score,
                    outcome="failed" if score is None else outcome,
                    code_key=hash_code(row["code"]),
                    private_metrics=private,
                )
            )
    if not attempts:
        raise Refusal(
            f"{run.name}: no programs. If it was copied from a running search, copy its -wal file too"
        )
    validate_metric(run.name, metric, metric_names)
    generation_count = attempts[-1].index
    log = SearchLog(
        summary=f"ShinkaEvolve, {format_count(len(attempts), 'program')} after "
        f"{format_count(generation_count, 'generation')}.",
        noun="program",
        metric=metric,
        attempts=attempts,
        unrecorded_count=max(0, generation_count - (len(attempts) - 1)),
        count_notes=["Kept means in the archive, and failed means incorrect or unscored."],
    )
    if copy_count:
        log.count_notes.append(f"Copies on other islands are not attempts, and are left out: {copy_count:,}.")
    if log.unrecorded_count:
        log.count_notes.append("An unrecorded attempt gave no valid program, or has not finished.")
    if has_log:
        log.warnings.append(
            f"{run.name} has a write-ahead log, so the search may still be running. "
            "The card covers the programs that it has committed."
        )
    return log


@contextmanager
def _open_copy(sources: list[Source]) -> Iterator[tuple[sqlite3.Connection, bool]]:
    """Yield a connection to a copy of the database in `sources`, and whether it has a write-ahead log."""
    with TemporaryDirectory() as directory, translate_io_errors(sources[0].name):
        copy = Path(directory, "programs.sqlite")
        has_log = _copy_database(sources, copy)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.row_factory = sqlite3.Row
                connection.text_factory = lambda data: data.decode(errors="replace")
                yield connection, has_log
        except sqlite3.Error as error:
            raise Refusal(f"{sources[0].name}: not readable as ShinkaEvolve's database ({error})") from None


def _copy_database(sources: list[Source], copy: Path) -> bool:
    """Copy the database in `sources` to `copy`, with its write-ahead log. Return whether it has one."""
    database, *logs = sources
    log_copy = Path(f"{copy}-wal")
    for _ in range(MAX_COPY_ATTEMPTS):
        version = _get_file_version(database)
        if database.is_regular_file:
            log_path = Path(f"{Path(database.name).resolve()}-wal")
            logs = [make_file_source(log_path)] if log_path.is_file() else []
        log_copy.unlink(missing_ok=True)
        for source, target in zip((database, *logs), (copy, log_copy), strict=False):
            with source.open() as file, target.open("wb") as output:
                shutil.copyfileobj(file, output)
        # A writer only appends to the log, unless it moves pages to the database, which changes that file.
        if _get_file_version(database) == version:
            return any(log.size for log in logs)
    raise Refusal(f"{database.name} changed during each of {MAX_COPY_ATTEMPTS} reads. Try again")


def _get_file_version(source: Source) -> tuple[int, int] | None:
    if not source.is_regular_file:
        return None
    status = Path(source.name).stat()
    return status.st_mtime_ns, status.st_size


def _read_archive(connection: sqlite3.Connection) -> set[str]:
    return {program_id for (program_id,) in connection.execute("SELECT program_id FROM archive")}


def _parse_object(row: sqlite3.Row, column: str, name: str) -> dict[str, Any]:
    """Return the JSON object in `column` of `row`, from the database `name`; empty if it has none."""
    location = f"{name}, {column} of the program {row['id']}"
    value = parse_json(str(row[column]).encode(), location) if row[column] else None
    return value if isinstance(value, dict) else {}
