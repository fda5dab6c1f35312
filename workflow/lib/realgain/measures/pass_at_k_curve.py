"""The pass@k curves of two versions, and whether the end only sharpened what the start could already do."""

import pandas as pd

from realgain.comparison.pairing import mark_version_pair, pair_versions
from realgain.comparison.pass_at_k import apply_pass_at_k
from realgain.finding import CONFIDENCE_LEVEL, Axis, Finding, Plot, Point
from realgain.measures.objections import add_objection_result, is_significant
from realgain.scores.joining import select_in_loop_scores
from realgain.scores.table import filter_rows, get_values
from realgain.scores.versions import resolve_version_pair
from realgain.stats.estimate import Estimate, format_change
from realgain.utils.formatting import format_count


def compute_pass_at_k_curve(
    scores: pd.DataFrame,
    start: str | None = None,
    end: str | None = None,
    confidence_level: float = CONFIDENCE_LEVEL,
) -> Finding:
    """Return the change in pass@n from `start` to `end` in `scores`, with both pass@k curves up to k = n.

    n is the largest number of scored samples that an item has in both versions. Other items are left out.
    `details["caught"]` is 1 if the end only sharpened, 0 if it solves more items, and None if undecided.
    """
    table = select_in_loop_scores(scores)
    start, end = resolve_version_pair(table, start, end)
    table = filter_rows(table, mark_version_pair(table, start, end))
    counts = table.groupby(["unit", "version", "run"], observed=True)["score"].count().groupby("unit").min()
    if (sample_count := int(counts.max())) < 2:
        return Finding(value=None, notes=["A pass@k curve needs at least 2 scored samples of an item."])
    table = filter_rows(table, table["unit"].map(counts) == sample_count)

    points, changes = [], []
    for k in [2**exponent for exponent in range((sample_count - 1).bit_length())] + [sample_count]:
        paired = pair_versions(table, start, end, get_values(apply_pass_at_k(table, k), "score"))
        changes.append(paired.estimate_difference().with_confidence_level(confidence_level))
        for version, values in ((start, paired.start), (end, paired.end)):
            mean = paired.estimate_mean(values).with_confidence_level(confidence_level)
            points.append(Point(str(k), mean.value, mean.ci, version))

    first, last, item_count = changes[0], changes[-1], len(paired.units)
    notes = [
        f"On {format_count(item_count, 'item')}, pass@1 changes by {format_change(first)} "
        f"and pass@{sample_count} by {format_change(last)}."
    ]
    if excluded_count := int((counts < sample_count).sum()):
        notes.append(f"Left out, with fewer scored samples: {format_count(excluded_count, 'item')}.")
    is_sharpened, explanation = _assess_sharpening(first, last, sample_count)
    caveat = f"The end only sharpened what the start could already do: pass@{sample_count} changes by "
    finding = Finding(
        value=last.value,
        ci=last.ci,
        p_value=last.p_value,
        notes=notes,
        caveats={"pass_at_k": f"{caveat}{format_change(last)}."} if is_sharpened else {},
        details={"n_items": item_count, "k": sample_count, "pass_at_1_gain": first.value},
        plot=Plot(
            "by k",
            Axis("pass@k, with a pointwise band"),
            points,
            series=True,
            bands=True,
            x_label="k, the number of samples",
        ),
    )
    return add_objection_result(finding, is_sharpened, explanation)


def _assess_sharpening(first: Estimate, last: Estimate, sample_count: int) -> tuple[bool | None, str]:
    """Return whether the changes in pass@1 (`first`) and pass@n (`last`) show mere sharpening, and why.

    A change in pass@n that is merely not significant shows nothing, so half of the gain must be ruled out.
    """
    if is_significant(last) and last.value > 0:
        return False, f"in {sample_count} samples, the end solves significantly more items than the start."
    if not (is_significant(first) and first.value > 0):
        return None, "pass@1 shows no significant gain to explain."
    if last.ci[1] < first.value / 2:
        return True, (
            f"the end only sharpened. pass@1 rose, while pass@{sample_count} shows no significant gain, "
            "and its interval rules out half of that in pass@1."
        )
    return None, f"pass@1 rose, and the interval of pass@{sample_count} is too wide to decide."
