"""The tasks on which a commit-first judge is likely to commit to a wrong answer."""

import pandas as pd

from realgain.finding import CONFIDENCE_LEVEL, MAX_PLOT_POINTS, Axis, Finding, Plot, Point
from realgain.judging.probe import OUTLOOK_DESCRIPTIONS, describe_missing_answers, summarise_attempts_by_task
from realgain.scores.rows import require_columns
from realgain.utils.formatting import format_count, format_list


def count_lock_in_tasks(attempts: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the number of tasks that the judge gets wrong in significantly more than half of its `attempts`.

    `attempts` is the output of a `solve_tasks` step.
    """
    require_columns(attempts, "item", "score", "outcome")
    task_ids = attempts.filter(["task", "item"]).astype(str).agg("/".join, axis=1)
    tasks = summarise_attempts_by_task(task_ids, attempts, confidence_level)
    ids_by_outlook = {
        outlook: [task.id for task in tasks if task.outlook == outlook] for outlook in OUTLOOK_DESCRIPTIONS
    }
    outlook_notes = [
        f"{OUTLOOK_DESCRIPTIONS[outlook]}: {format_list(ids)}."
        for outlook, ids in ids_by_outlook.items()
        if ids
    ]
    points = [Point(task.id, task.rate, task.ci) for task in tasks[:MAX_PLOT_POINTS] if task.rate is not None]
    return Finding(
        value=len(ids_by_outlook["locks in"]),
        notes=[
            f"Out of {format_count(len(tasks), 'task')}.",
            *outlook_notes,
            *describe_missing_answers(tasks),
        ],
        details={outlook.replace(" ", "_"): len(ids) for outlook, ids in ids_by_outlook.items()},
        plot=Plot(
            "by task", Axis("Proportion of the judge's own attempts that are right", reference=0.5), points
        ),
    )
