"""How many more ground-truth labels would settle a claim."""

from math import ceil, copysign

from realgain.finding import ALPHA, Finding
from realgain.utils.formatting import format_count, format_number


def count_labels_to_settle(finding: Finding, claimed: float | None) -> tuple[int | None, list[str]]:
    """Return how many more labels would tell `finding` from zero or `claimed` with 80% power, and the advice.

    `claimed` is a signed change in the truth. The count is None if `finding` does not rest on a random sample
    of labels, is settled already, or needs more items.
    """
    if "reducible_variance" not in finding.details or finding.value is None or finding.ci is None:
        return None, []
    reducible, detectable, answer_count, label_count = (
        float(finding.details[key] or 0)
        for key in ("reducible_variance", "detectable", "n_answers", "n_labels")
    )
    # Above zero is the direction of the claim, or else of the estimate.
    sign = copysign(1, claimed or finding.value)
    gain, (low, high) = sign * finding.value, sorted(sign * bound for bound in finding.ci)
    if (low > 0 and (finding.p_value or 0) < ALPHA) or high < abs(claimed or 0):
        return None, []
    effect_size = max(gain, abs(claimed or 0) - gain)
    # The variance from sampling labels is proportional to 1 / label_count - 1 / answer_count.
    variance_budget = (effect_size / detectable) ** 2 - (1 - reducible)
    if variance_budget <= 0 or not reducible:
        return None, [
            f"If the gain is as estimated, even labels on all {answer_count - label_count:,.0f} other "
            "answers could not be relied on to settle it: they would detect about "
            f"{format_number(detectable * (1 - reducible) ** 0.5)}. That takes more items."
        ]
    total = 1 / (1 / answer_count + variance_budget / reducible * (1 / label_count - 1 / answer_count))
    extra_count = max(1, ceil(total - label_count))
    return extra_count, [
        f"If the gain is as estimated, about {format_count(extra_count, 'more label')}, on "
        f"{finding.details['label_unit']} drawn at random from these two versions, "
        "would settle it four times in five."
    ]
