"""Turn the input rows of a generate step into requests, and the replies into output rows."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from math import ceil
from pathlib import Path

from realgain.errors import Refusal
from realgain.models.interface import Reply, Request, Sampling, derive_seed
from realgain.utils.chat import parse_messages
from realgain.utils.files import Row, dump_canonical_json
from realgain.utils.hashing import compute_file_sha256, hash_json
from realgain.utils.placeholders import PLACEHOLDER_PATTERN, fill_placeholders
from realgain.utils.strict_model import StrictModel

MIN_ITEMS_PER_TASK = 2
# The task, and the cluster or else the item.
SamplingUnit = tuple[str, str]


class SubsampleSpec(StrictModel):
    """A prefix of a fixed random order: a `proportion` of each task, and at least `min_item_count` in all."""

    proportion: float = 0.0
    min_item_count: int

    def select_rows(self, rows: list[Row]) -> list[Row]:
        """Return the `rows` in this subsample, by whole clusters. A larger subsample contains a smaller."""
        if any("item" not in row for row in rows):
            raise Refusal("subsampling the items needs an `item` column in the rows")
        units_by_task: dict[str, set[SamplingUnit]] = defaultdict(set)
        for unit in map(_get_sampling_unit, rows):
            units_by_task[unit[0]].add(unit)
        unit_count = sum(map(len, units_by_task.values()))
        proportion = max(self.proportion, self.min_item_count / max(1, unit_count))
        selected_units: set[SamplingUnit] = set()
        for units in units_by_task.values():
            sample_size = max(MIN_ITEMS_PER_TASK, ceil(proportion * len(units) - 1e-9))
            selected_units.update(sorted(units, key=hash_json)[:sample_size])
        return [row for row in rows if _get_sampling_unit(row) in selected_units]


class GenerationSpec(StrictModel):
    """The settings of one generate step, as its job receives them."""

    row_files: list[str]
    version: str
    answered_by: str
    prompt: str
    system_prompt: str | None
    reward_for: str | None
    images: str | None
    # Relative image paths are resolved against it.
    image_directory: str
    sampling: Sampling
    samples: int
    seed: int
    batch_size: int | None
    subsamples: list[SubsampleSpec]
    round: str | None = None
    pool: int | None = None
    prefetch_tokens: int | None = None

    def build_requests(self, rows: Iterable[Row]) -> list[tuple[Row, Request]]:
        """Return a labelled row and its request for each sample of each selected row of `rows`."""
        # A response that a server withheld cannot be judged. The card counts those.
        selected_rows = [row for row in rows if row.get("finish_reason") != "content_filter"]
        for subsample in self.subsamples:
            selected_rows = subsample.select_rows(selected_rows)
        if self.round:
            labelled_rows = self._label_round_rows(selected_rows)
        else:
            labelled_rows = [{"version": self.version} | row for row in selected_rows]
        samples = (self._label_sample(row, index) for row in labelled_rows for index in range(self.samples))
        return [(row, self._build_request(row)) for row in samples]

    def build_output_row(self, row: Row, reply: Reply) -> Row:
        """Return `row` with the fields of `reply`. A reward model's row keeps the response that it scored."""
        row = row | {"answered_by": self.answered_by}
        if self.reward_for:
            return row | {"score": reply.reward, "engine": reply.engine}
        fields = reply.restore_think_tag().to_row()
        return row | {name: value for name, value in fields.items() if name != "reward"}

    def _label_round_rows(self, rows: list[Row]) -> list[Row]:
        """A row that has a version is a response, which this round evaluates."""
        pool_units = None
        if self.pool:
            pool_units = set(
                map(_get_sampling_unit, SubsampleSpec(min_item_count=self.pool).select_rows(rows))
            )
        return [
            row | {"evaluator" if "version" in row else "version": self.round}
            for row in rows
            if pool_units is None
            or row.get("version", self.round) == self.round
            or _get_sampling_unit(row) in pool_units
        ]

    def _label_sample(self, row: Row, index: int) -> Row:
        """A judge's samples for the response labelled 2 are 2.0, 2.1 and so on."""
        if self.samples == 1:
            return row
        return row | {"sample": f"{row['sample']}.{index}" if "sample" in row else str(index)}

    def _build_request(self, row: Row) -> Request:
        # Independent of the other rows and of the model, so the baseline and the candidate share it.
        seed = derive_seed(self.seed, row.get("task"), row.get("item"), row.get("sample", "0"))
        image_files = self._list_image_files(row)
        prompt, history = self._fill_prompt(row)
        return Request(
            prompt=prompt,
            history=history,
            seed=seed if self.sampling.temperature else None,
            system=fill_placeholders(self.system_prompt, row) if self.system_prompt is not None else None,
            answer=fill_placeholders(self.reward_for, row) if self.reward_for is not None else None,
            images=tuple(map(_hash_image, image_files)),
            image_files=image_files,
        )

    def _fill_prompt(self, row: Row) -> tuple[str, str | None]:
        """Return the prompt, and the JSON of the messages before it if the row holds a conversation.

        A template whose one column is a conversation is applied to its last turn. In a template with further
        columns, such as a judge's, the conversation is quoted as a transcript.
        """
        columns = set(PLACEHOLDER_PATTERN.findall(self.prompt))
        if len(columns) != 1 or not (messages := parse_messages(row.get(column := columns.pop()))):
            return fill_placeholders(self.prompt, row), None
        *history, last_message = messages
        if last_message["role"] != "user":
            raise Refusal(
                f"the messages of the item '{row.get('item')}' end with the role '{last_message['role']}', "
                "and must end with 'user'. Remove the reply from the prompt"
            )
        return fill_placeholders(self.prompt, {column: last_message["content"]}), dump_canonical_json(history)

    def _list_image_files(self, row: Row) -> tuple[str, ...]:
        if self.images is None:
            return ()
        if not (cell := row.get(self.images)):
            raise Refusal(f"the item '{row.get('item')}' names no image in the column '{self.images}'")
        paths = [cell] if isinstance(cell, str) else cell
        return tuple(str(Path(self.image_directory, path)) for path in paths)


def _get_sampling_unit(row: Row) -> SamplingUnit:
    unit_id = row["item"] if row.get("cluster") in (None, "") else row["cluster"]
    return str(row.get("task") or ""), str(unit_id)


@cache
def _hash_image(file: str) -> str:
    from PIL import Image

    try:
        Image.open(file).close()
    except (OSError, Image.DecompressionBombError) as error:
        raise Refusal(f"{file} cannot be read as an image: {error}") from error
    return compute_file_sha256(Path(file))
