"""Merge a generate step's shards in row order, and summarise how its responses were generated."""

import heapq
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from realgain.utils.files import Row, dump_canonical_json, read_rows, write_rows, write_text


def join_shards(output: Path, shard_files: list[str], summary_file: str, is_reward_step: bool) -> None:
    """Merge `shard_files` into `output`, and count engines and finish reasons in `summary_file`.

    If `is_reward_step`, no finish reason is counted, since it is that of the response that was scored.
    """
    engines: Counter[str] = Counter()
    finish_reasons: Counter[str | None] = Counter()
    answer_dates: set[str | None] = set()

    def merge_and_count_rows() -> Iterator[Row]:
        for record in heapq.merge(
            *(read_rows(Path(file)) for file in shard_files), key=itemgetter("position")
        ):
            row = record["row"]
            answer_dates.add(record["answer_date"])
            engines[row["engine"]] += 1
            if not is_reward_step:
                # A judge that is limited to one token is not truncated.
                if (row["response_tokens"], row["finish_reason"]) != (1, "length"):
                    finish_reasons[row["finish_reason"]] += 1
                # Of a judge with `choices`, only their log-probabilities are read.
                if not (row["choice_logprobs"] or row["response"] is None or row["response"].strip()):
                    finish_reasons["empty"] += 1
            yield row

    write_rows(output, merge_and_count_rows())
    summary = {
        "engines": engines,
        "truncated": finish_reasons["length"],
        "withheld": finish_reasons["content_filter"],
        "empty": finish_reasons["empty"],
        "answer_dates": sorted(filter(None, answer_dates)),
    }
    write_text(Path(summary_file), dump_canonical_json(summary))
