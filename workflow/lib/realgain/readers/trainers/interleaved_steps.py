"""Read files that each hold rows of many steps, in order of steps.

A first pass counts each step's rows. The second holds back a row only until the earlier steps are complete.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import Source
from realgain.readers.trainers import step_files
from realgain.readers.trainers.rollout_batches import Rollout, iter_batches
from realgain.readers.trainers.rollout_log import RolloutLog, validate_one_run

# Returns the unit of a file's locations, "line" or "row", and its rollouts with their locations.
SourceReader = Callable[[Source], tuple[str, Iterator[tuple[int, Rollout]]]]
# A split and a step.
StepKey = tuple[str, int]


def read_interleaved_steps(
    log: RolloutLog, sources: Sequence[Source], read_rollouts: SourceReader, *, are_shards: bool
) -> Iterator[pd.DataFrame]:
    """Yield the batches that `read_rollouts` gives for `sources`, and warn in `log` of an unfinished step.

    Two files may hold the same step only if they `are_shards` of one run.
    """
    counts_by_name = {
        source.name: Counter((row["split"], row["step"]) for _, row in read_rollouts(source)[1])
        for source in sources
    }
    row_counts: Counter[StepKey] = Counter()
    name_by_key: dict[StepKey, str] = {}
    for name, counts in counts_by_name.items():
        if not are_shards and counts.keys() & row_counts.keys():
            validate_one_run(counts_by_name)
        row_counts.update(counts)
        name_by_key |= dict.fromkeys(counts, name)
    if not row_counts:
        raise Refusal(f"{sources[-1].name}: the run has no finished step yet")
    for _, group in groupby(sorted(row_counts), key=lambda key: key[0]):
        *earlier_keys, last_key = group
        min_row_count = min((row_counts[key] for key in earlier_keys), default=0)
        if cause := step_files.describe_shortfall(row_counts[last_key], min_row_count):
            step_files.warn_of_unfinished_step(
                log, name_by_key[last_key], last_key[1], f"{cause} in its last step"
            )
            del row_counts[last_key]
    sources = sorted(
        sources, key=lambda source: min((step for _, step in counts_by_name[source.name]), default=0)
    )
    for (name, unit), rows in groupby(
        _order_rows(sources, read_rollouts, row_counts), key=lambda row: row[0]
    ):
        yield from iter_batches(name, unit, (located_rollout for _, located_rollout in rows))


def _order_rows(
    sources: Sequence[Source], read_rollouts: SourceReader, remaining_counts: Counter[StepKey]
) -> Iterator[tuple[tuple[str, str], tuple[int, Rollout]]]:
    pending_keys: dict[str, deque[StepKey]] = defaultdict(deque)
    for key in sorted(remaining_counts):
        pending_keys[key[0]].append(key)
    buffers = defaultdict(list)
    for source in sources:
        unit, rollouts = read_rollouts(source)
        for location, rollout in rollouts:
            # This also skips the rows that were appended after the first pass.
            if not remaining_counts[key := (rollout["split"], rollout["step"])]:
                continue
            remaining_counts[key] -= 1
            buffers[key].append(((source.name, unit), (location, rollout)))
            keys = pending_keys[key[0]]
            while keys:
                yield from buffers.pop(keys[0], ())
                if remaining_counts[keys[0]]:
                    break
                keys.popleft()
    if any(pending_keys.values()):
        raise Refusal(f"{sources[-1].name}: the rollouts changed while they were read. Try again")
