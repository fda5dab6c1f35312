"""A claim's part of the headline: the gain with its interval, and whatever qualifies it."""

from collections.abc import Mapping

from realgain.cards.gain_check import OWN_SCORE_LABEL, GainCheck, get_subject, orient_own_gain
from realgain.cards.schema import MeasureResult
from realgain.entries.schema import Claim
from realgain.utils.formatting import format_number

# A sample of labels is too small to show these topics, so the loop's own score speaks for them.
SCORE_CAVEAT_TOPICS = ("tasks", "truncation", "pass_at_k", "peak")


def summarise_gain(
    claim: Claim, gain_check: GainCheck | None, measures: Mapping[str, MeasureResult]
) -> list[str]:
    """Return the sentences on `claim`, from its `gain_check` or else from its reported gain in `measures`."""
    check, own_gain = measures.get(claim.check or ""), orient_own_gain(claim, measures)
    if check and check.basis == "quoted" and claim.published:
        return []
    caveats = dict(check.caveats) if check else {}
    if gain_check:
        sentences = [f"{gain_check.summary}.", *gain_check.describe_surviving_share()]
        if own_gain and check and check.value is not None:
            sentences.append(f"{own_gain.summary}.")
        # A held-out score may well be its own truth.
        caveats = {**gain_check.caveats, **caveats, "copy": ""}
    elif own_gain:
        sentences = [f"{own_gain.summary}, which nothing independent confirms."]
        caveats |= own_gain.caveats
    else:
        sentences = _describe_change_without_interval(measures.get(claim.reported or ""))
    if gain_check and own_gain and check and "n_labels" in check.details:
        for topic in SCORE_CAVEAT_TOPICS:
            if topic in own_gain.caveats:
                caveats.setdefault(topic, f"By the loop's own score: {own_gain.caveats[topic]}")
    seed_caveat = caveats.pop("seed", "")
    has_gain = gain_check and gain_check.outcome[0] in ("survives", "overstated")
    return list(filter(None, [*sentences, *caveats.values(), seed_caveat if has_gain else ""]))


def _describe_change_without_interval(reported: MeasureResult | None) -> list[str]:
    if reported is None or reported.value is None or reported.basis == "quoted":
        return []
    change = format_number(reported.value, signed=True)
    subject = get_subject(reported, OWN_SCORE_LABEL)
    caveats = reported.caveats.values() if "subject" in reported.details else ()
    return [f"{subject} changes by {change}, with no interval to tell that from noise.", *caveats]
