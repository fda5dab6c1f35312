"""Add the texts and the other grades in an entry's step tables to a ResponseTable that has only scores."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from realgain.utils.files import Row
from realgain.viewer.step_tables import Labels, StepTable, get_unique_value
from realgain.viewer_data import MAX_GRADER_COUNT, Grader, ResponseTable


def identify_score_column(table: ResponseTable, steps: Sequence[StepTable]) -> bool:
    """Name the first grader of `table` after the column of `steps` that it has under the same labels.

    Its scores may be a pass/fail column times positive weights. Return whether there is such a column.
    """
    grader = table["graders"][0]
    scored_rows = [
        (score, [row for step in steps for row in step.find_rows(labels)])
        for labels, score in zip(_iterate_labels(table), grader["scores"], strict=True)
        if score is not None
    ]
    columns = ["score", *sorted(set().union(*(step.columns for step in steps)))]

    def find_column(convert: Callable[[float], float]) -> str | None:
        for name in columns:
            if all(any(row.get(name) == convert(score) for row in rows) for score, rows in scored_rows):
                return name
        return None

    if column := find_column(float):
        grader["name"] = column
    # Scores that are all 0, or all above it, would match any constant column.
    elif len({score > 0 for score, _ in scored_rows}) > 1 and (
        column := find_column(lambda score: score > 0)
    ):
        grader["name"] = f"{column}, weighted"
        grader["threshold"] = min(score for score, _ in scored_rows if score > 0)
    return column is not None


def attach_step_texts(
    table: ResponseTable, own_steps: Sequence[StepTable], other_steps: Sequence[StepTable]
) -> None:
    """Fill the `texts` of `table`, which was computed from `own_steps`, and extend its `graders`.

    A score in `other_steps` is added where it is for the same labels and the same response text.
    """
    row_count, all_labels = len(table["flags"]), list(_iterate_labels(table))
    own_steps = [step for step in own_steps if "score" in step.columns]
    # An item's id may mean another item in each task.
    required_columns = {"item", "task"} if len(set(table["tasks"])) > 1 else {"item"}
    item_steps = [
        source
        for step in own_steps
        for source in step.inputs
        if required_columns <= source.columns and source.columns.isdisjoint(["response", "version"])
    ]
    texts: dict[str, list[str | None]] = defaultdict(lambda: [None] * row_count)
    for index, labels in enumerate(all_labels):
        matching_steps = [step for step in own_steps if step.find_rows(labels)]
        matches = (step.find_responses(labels) for step in matching_steps)
        (_, rows), *replies = next(filter(None, matches), [("", [])])
        item_rows = [row for step in item_steps for row in step.find_rows(labels)]
        texts["response"][index] = get_unique_value(rows, "response")
        texts["prompt"][index] = _get_first_value([rows, item_rows], ["prompt", "question"])
        texts["reference"][index] = _get_first_value([item_rows, rows], ["reference"])
        score_rows = [row for step in matching_steps for row in step.find_rows(labels)]
        texts["The grader's note"][index] = get_unique_value(score_rows, "detail")
        for name, reply_rows in replies:
            texts[f"Reply in the step {name}"][index] = get_unique_value(reply_rows, "response")

    responses = texts["response"]
    table["texts"] = {name: cells for name, cells in texts.items() if cells.count(None) < row_count}
    _merge_graders(
        table,
        _collect_graders(own_steps, all_labels, responses, is_own=True),
        _collect_graders(other_steps, all_labels, responses, is_own=False),
    )


def _iterate_labels(table: ResponseTable) -> Iterator[Labels]:
    for row, (item, version) in enumerate(zip(table["item_indices"], table["version_indices"], strict=True)):
        labels = {"version": table["versions"][version], "task": table["tasks"][item]}
        labels |= {"item": table["items"][item]} | {
            name: cells[row] for name, cells in table["labels"].items()
        }
        yield {name: label for name, label in labels.items() if label}


def _get_first_value(row_groups: Sequence[list[Row]], columns: Sequence[str]) -> str | None:
    values = (get_unique_value(rows, column) for rows in row_groups for column in columns)
    return next((value for value in values if value is not None), None)


def _collect_graders(
    steps: Sequence[StepTable], all_labels: list[Labels], responses: list[str | None], *, is_own: bool
) -> list[Grader]:
    """Return a grader for each evaluator in `steps`, or for each step that names none.

    It scores those of `responses`, which have `all_labels`, whose text is the one that it graded. With
    `is_own`, the labels suffice where there is no text.
    """
    graders: dict[str, Grader] = {}
    indices_by_version = defaultdict(list)
    for index, labels in enumerate(all_labels):
        indices_by_version[labels.get("version")].append(index)
    for step in (step for step in steps if {"version", "score"} <= step.columns):
        versions = filter(step.may_have_version, indices_by_version)
        for index in sorted(index for version in versions for index in indices_by_version[version]):
            labels = {name: label for name, label in all_labels[index].items() if name != "evaluator"}
            response = responses[index]
            rows_by_evaluator = defaultdict(list)
            for row in step.find_rows(labels) if is_own or response is not None else ():
                rows_by_evaluator[row.get("evaluator", "")].append(row)
            for evaluator, rows in rows_by_evaluator.items():
                if (score := get_unique_value(rows, "score")) is None:
                    continue
                graded_rows = rows
                if "response" not in step.columns:
                    graded_rows = (step.find_responses(labels) or [("", [])])[0][1]
                if get_unique_value(graded_rows, "response") != response:
                    continue
                name = (evaluator if is_own else evaluator and f"{step.name}, {evaluator}") or step.name
                if name not in graders:
                    graders[name] = Grader(name=name, lower_is_better=False, scores=[None] * len(responses))
                    graders[name]["answers"] = [None] * len(responses)
                graders[name]["lower_is_better"] |= bool(rows[0].get("lower_is_better"))
                graders[name]["scores"][index] = score
                graders[name]["answers"][index] = _get_first_value([rows], ["answer", "extracted"])
    return list(graders.values())


def _merge_graders(table: ResponseTable, own_graders: list[Grader], other_graders: list[Grader]) -> None:
    """Give each grader of `table` the name and answers of its equal in `own_graders`, and add the rest."""
    evaluators = set(table["labels"].get("evaluator", ()))
    own_graders.sort(key=lambda grader: grader["name"] not in evaluators)
    for grader in table["graders"]:
        if match := next((own for own in own_graders if own["scores"] == grader["scores"]), None):
            own_graders.remove(match)
            grader["name"], grader["answers"] = match["name"], match["answers"]
    # Several of a fair baseline's protocols often give a response the same grade.
    for grader in own_graders:
        grader["lower_is_better"] |= table["graders"][0]["lower_is_better"]
        if not any(_is_repetition(grader, earlier) for earlier in table["graders"]):
            table["graders"].append(grader)
    table["graders"] = [*table["graders"], *other_graders][:MAX_GRADER_COUNT]


def _is_repetition(grader: Grader, earlier: Grader) -> bool:
    """Whether `earlier` has the same score and extracted answer wherever `grader` has a score."""
    if "answers" not in earlier:
        return False
    grades = zip(grader["scores"], grader["answers"], earlier["scores"], earlier["answers"], strict=True)
    return all(score is None or [score, answer] == earlier_grade for score, answer, *earlier_grade in grades)
