"""Inspect: `.eval` archives and `.json` logs, log version 2."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from realgain.errors import Refusal
from realgain.io.compression import ZIP_ERRORS, read_zip_member, validate_decompressed_size
from realgain.io.source import Source, parse_json, translate_io_errors, validate_size
from realgain.readers.eval_log import (
    AnswerRecord,
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    validate_one_file_per_task,
)

# An agent's transcript repeats itself at every turn, so all samples together get a higher limit.
TRANSCRIPT_LIMIT_FACTOR = 10
LETTER_SCORES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
TIME_LIMITS = ("time", "working")
LENGTH_LIMITS = ("token", "message", "context", "turn", "cost")
BOOLEAN_SCORES = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def is_inspect_log(source: Source) -> bool:
    """Return whether `source` is an Inspect log, as an archive or as JSON."""
    if source.head_bytes.startswith(b"PK"):
        return source.path.suffix == ".eval" or b"_journal/" in source.head_bytes
    spec = source.fields.get("eval")
    # An exported header may lack `version`.
    return (
        isinstance(spec, dict) and "task" in spec and not source.fields.keys().isdisjoint({"version", "plan"})
    )


def read_inspect(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the Inspect `files`, one per task, read with `options`. `siblings` is unused."""
    log, tasks = EvalLog(), []
    for source in files:
        header, samples = (
            (source.document, source.document.get("samples"))
            if source.document
            else _read_archive(source, options)
        )
        if not samples:
            raise Refusal(
                f"{source.name}: the log holds no samples, only totals. Give the full log, "
                "not its header or that of a run with --no-log-samples"
            )
        # With or without its package, as the task was started from a file or by name.
        tasks.append(task := header["eval"]["task"].rpartition("/")[2])
        # A sample that was run again is listed again, and the later one counts.
        answers = {
            (sample["id"], sample.get("epoch", 1)): _parse_sample(task, sample, options) for sample in samples
        }
        log.partitions.append(partition := LogPartition.from_answers(source.name, "sample", answers.values()))
        if partition.scores.empty:
            raise Refusal(f"{source.name}: no sample has a score; score the log first (inspect score)")

        if header.get("status") != "success":
            log.add_warning(
                f"{source.name} ended with the status '{header.get('status')}', so samples may be missing."
            )
        for result in (header.get("results") or {}).get("scores", []):
            metrics = result.get("metrics", {})
            partition.compare_with_summary(
                log, result["name"], None, metrics.get("accuracy", metrics.get("mean", {})).get("value")
            )
    validate_one_file_per_task(zip(tasks, files, strict=True))
    return log


def _read_archive(
    source: Source, options: ReadOptions
) -> tuple[dict[str, Any], Iterable[dict[str, Any]] | None]:
    with translate_io_errors(source.name, *ZIP_ERRORS):
        archive = zipfile.ZipFile(io.BytesIO(source.read_bytes()))

    def read_member(name: str) -> Any:
        member, location = archive.getinfo(name), f"{source.name}/{name}"
        validate_size(location, member.file_size)
        validate_decompressed_size(source.name, member.file_size, source.decompression_limit)
        with translate_io_errors(source.name, *ZIP_ERRORS):
            return parse_json(read_zip_member(archive, member), location)

    names = archive.namelist()
    if "header.json" not in names:
        raise Refusal(f"{source.name}: the log has no header, so the run is still going or was killed")
    if "summaries.json" in names and not options.keep_text:
        return read_member("header.json"), read_member("summaries.json")
    sample_names = [name for name in names if name.startswith("samples/")]
    total_bytes = sum(archive.getinfo(name).file_size for name in sample_names)
    validate_decompressed_size(source.name, total_bytes, TRANSCRIPT_LIMIT_FACTOR * source.decompression_limit)
    return read_member("header.json"), map(read_member, sample_names) if sample_names else None


def _parse_sample(task: str, sample: dict[str, Any], options: ReadOptions) -> AnswerRecord:
    limit = sample.get("limit")
    limit = limit.get("type") if isinstance(limit, dict) else limit
    question = sample.get("input", "")
    question = question if isinstance(question, str) else _join_text_blocks(question[-1]["content"])
    target = str(sample.get("target"))
    labels = {
        "task": task,
        "item": str(sample["id"]),
        "sample": sample.get("epoch", 1),
        # Summaries shorten a question to 1,024 characters and collapse its white space.
        "content": _collapse_whitespace(question)[:900] + _collapse_whitespace(target)[:100],
        "timed_out": limit in TIME_LIMITS,
        "truncated": limit in LENGTH_LIMITS,
    }
    if options.keep_text:
        choice = next(iter(sample.get("output", {}).get("choices", [])), None)
        labels["response"] = _join_text_blocks(choice["message"]["content"]) if choice else None
        labels |= {"question": question, "choices": sample.get("choices"), **_get_reference_fields(sample)}
        if len(scores := list((sample.get("scores") or {}).values())) == 1:
            labels["extracted"] = scores[0].get("answer")
        labels["truncated"] |= (choice or {}).get("stop_reason") in ("max_tokens", "model_length")
    return f"{sample['id']}, epoch {labels['sample']}", labels, dict(_iter_scores(sample))


def _get_reference_fields(sample: dict[str, Any]) -> dict[str, Any]:
    """The code tasks of inspect_evals keep what their tests need in `metadata`."""
    target, metadata = sample.get("target"), sample.get("metadata") or {}
    if isinstance(test := metadata.get("test"), str) and "def " in test:
        code_fields = {name: metadata.get(name) for name in ("prompt", "entry_point")}
        return code_fields | {"reference": test, "solution": target}
    if "test_list" in metadata:
        tests = [*(metadata.get("test_imports") or ()), *metadata["test_list"]]
        return {"reference": tests, "solution": metadata.get("code")}
    return {"reference": target}


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def _join_text_blocks(content: str | list[dict[str, Any]]) -> str:
    return (
        content
        if isinstance(content, str)
        else "\n".join(block["text"] for block in content if "text" in block)
    )


def _iter_scores(sample: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Inspect counts a value that it cannot convert as 0. Here it is unscored."""
    for scorer, score in (sample.get("scores") or {}).items():
        values_by_key = score["value"] if isinstance(score["value"], dict) else {None: score["value"]}
        for key, value in values_by_key.items():
            with suppress(TypeError, ValueError):
                number = (
                    LETTER_SCORES.get(value, BOOLEAN_SCORES.get(value.lower(), value))
                    if isinstance(value, str)
                    else value
                )
                yield scorer if key is None else f"{scorer},{key}", float(number)


FORMAT = LogFormat("Inspect", ("*.eval", "*.json"), is_inspect_log, read_inspect)
