"""Give a run's rollouts a truth by regrading them, and say how far that succeeded."""

import numpy as np
import pandas as pd

from realgain.api.sections.section import AuditOptions, Section
from realgain.cards.independence import TruthSource
from realgain.diagnostics.gain_sources import MIN_ITEM_COUNT
from realgain.errors import Refusal
from realgain.grading.kinds import resolve_question_kind
from realgain.readers.trainers.references import ReferenceIndex
from realgain.readers.trainers.rollout_log import RolloutLog
from realgain.transforms.rollouts import RolloutCollector
from realgain.utils.formatting import format_list
from realgain.viewer.rollout_texts import RolloutTextSample

# Of a task's rollouts with a reference. If fewer have an obvious grader, the task is of another kind.
MIN_INFERRED_PROPORTION = 0.5
# Of the best-rewarded rollouts, early and late in the run. A grader that accepts fewer may not fit.
MIN_ACCEPTED_PROPORTION = 0.05
END_PROPORTION = 0.1
# Where a hack took over at once, this many first rollouts show that the grader fits.
FIRST_ROW_COUNT, MIN_FIRST_ACCEPTED_PROPORTION = 32, 0.2
# Of the early prompts whose rewards vary, those for which the grader never finds an answer.
MAX_UNREADABLE_PROPORTION = 0.3
MIN_TEMPLATE_PROPORTION = 0.05


def read_graded_rollouts(
    log: RolloutLog, options: AuditOptions, section: Section, text_sample: RolloutTextSample | None
) -> pd.DataFrame:
    """Return the rollouts of `log` with the `truth` that `options` allow, which is described in `section`.

    `text_sample` receives their text.
    """
    references = ReferenceIndex(options.references) if options.references else None
    kind = resolve_question_kind(options.regrade) if options.regrade else None
    collector = RolloutCollector(
        references, kind, options.seed, text_sample.add_batch if text_sample else None
    )
    rows = _drop_unscored_steps(collector.collect(log.batches), section)
    section.procedure += log.notes
    section.warnings += log.warnings
    section.truth_source = TruthSource(bool(collector.kind_counts), options.truth_lower_is_better is not None)
    if references and not references.has_matches:
        raise Refusal(f"{options.references}: none of its questions occurs in a prompt of the run")
    if "has_reference" not in rows or not rows["has_reference"].any():
        if options.regrade:
            raise Refusal("--regrade needs references, and the rollouts have none; give --references FILE")
        return rows
    referenced = rows[rows["has_reference"]]
    for _, task_rows in referenced.groupby(_compute_task_keys(referenced), dropna=False, sort=False):
        if problem := _describe_misfit(task_rows, options.lower_is_better):
            rows.loc[task_rows.index, "truth"] = np.nan
            advice = "Try another kind" if kind else "Choose a grader with --regrade KIND"
            section.warnings.append(f"{problem}, so {len(task_rows):,} rollouts have no truth. {advice}.")
            referenced = referenced.drop(task_rows.index)
    if rows["truth"].notna().any():
        kinds = format_list(sorted(collector.kind_counts))
        section.procedure.append(
            f"The truth is our own grade ({kinds}) of each response against its reference."
        )
        if count := int((~rows["has_reference"]).sum() + referenced["truth"].isna().sum()):
            section.warnings.append(
                f"{count:,} of {len(rows):,} rollouts have no usable reference, and so no truth."
            )
    return rows


def _drop_unscored_steps(rows: pd.DataFrame, section: Section) -> pd.DataFrame:
    is_scored = rows["score"].notna().groupby([rows["split"], rows["step"]]).transform("any")
    if not is_scored.any():
        raise Refusal("no rollout has a reward")
    for split, steps in rows.loc[~is_scored, ["split", "step"]].groupby("split")["step"].unique().items():
        section.warnings.append(
            f"These {split} steps have no reward that is a number, and are left out: {format_list(steps, 5)}."
        )
    return rows if is_scored.all() else rows[is_scored]


def _compute_task_keys(rows: pd.DataFrame) -> list[pd.Series]:
    """verl's dumps mix datasets without naming them, but each dataset has its own instruction."""
    templates = rows["template"]
    items = rows.drop_duplicates("item")["template"]
    counts = items.value_counts()
    common = counts.index[counts >= max(MIN_ITEM_COUNT, MIN_TEMPLATE_PROPORTION * len(items))]
    return [templates.where(templates.isin(common), 0), *([rows["task"]] if "task" in rows else [])]


def _describe_misfit(rows: pd.DataFrame, lower_is_better: bool) -> str | None:
    """Return why the grades in `rows`, which are of one task, are no truth; or None if they are."""
    graded = (
        rows[["step", "item", "score", "truth", "has_answer"]].dropna().sort_values("step", kind="stable")
    )
    if len(graded) < MIN_INFERRED_PROPORTION * rows["score"].count() or graded.empty:
        return "The form of the references implies no grader"
    first, last = graded["step"].quantile([END_PROPORTION, 1 - END_PROPORTION])
    early, late = graded[graded["step"] <= first], graded[graded["step"] >= last]

    def select_rewarded(part: pd.DataFrame) -> pd.DataFrame:
        score = -part["score"] if lower_is_better else part["score"]
        return part.loc[score.ge(min(score.mean(), score.max()))]

    if select_rewarded(graded.head(FIRST_ROW_COUNT))["truth"].mean() < MIN_FIRST_ACCEPTED_PROPORTION and all(
        select_rewarded(part)["truth"].mean() < MIN_ACCEPTED_PROPORTION for part in (early, late)
    ):
        return "The grader rejects nearly all of the best-rewarded responses and may not fit"
    by_item = early.groupby("item").agg({"has_answer": "any", "score": "nunique"})
    # A reward that tells such responses apart reads something in them that the grader does not.
    if (~by_item["has_answer"][by_item["score"] > 1]).mean() > MAX_UNREADABLE_PROPORTION:
        return "For many prompts the grader finds no answer in any response and may not fit"
    return None
