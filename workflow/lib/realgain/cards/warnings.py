"""The warnings at the top of a card."""

import re
from collections.abc import Collection, Mapping

from realgain.cards.schema import EarlyStop, GenerationSummary, MeasureResult, Scale
from realgain.entries.schema import Entry

# A larger proportion of empty or unscored answers is a warning.
MAX_MISSING_PROPORTION = 0.2


def list_input_warnings(entry: Entry, scale: Scale, unavailable: Mapping[str, str]) -> list[str]:
    """Return warnings on the proxy models of `scale`, `unavailable` artefacts and user-provided inputs."""
    warnings = []
    if scale == "rehearsal":
        warnings.append("This is a rehearsal on small stand-in models. It is no evidence about the system.")
    warnings += list_download_warnings(entry.artefacts, unavailable)
    return warnings + [
        f"Whoever ran this audit supplied {description}. No pin vouches for that."
        for name, description in entry.supplied.items()
        if name in entry.files
    ]


def list_download_warnings(artefact_names: Collection[str], unavailable: Mapping[str, str]) -> list[str]:
    """Return one warning for each reason in `unavailable`, with those of `artefact_names` that have it."""
    return [
        f"Nothing was measured from these files, which are unavailable ({reason}): "
        f"{', '.join(name for name in artefact_names if unavailable.get(name) == reason)}."
        for reason in dict.fromkeys(unavailable.values())
    ]


def list_generation_warnings(generations: Mapping[str, GenerationSummary]) -> list[str]:
    """Return warnings on mixed engines and empty answers among `generations`, which are by step."""
    warnings = []
    # A server's description names its model, so two of those always differ.
    engines = {re.sub("^(a server).*", r"\1", name) for step in generations.values() for name in step.engines}
    if len(engines) > 1:
        warnings.append(
            f"The answers were not all made alike ({'; '.join(sorted(engines))}). "
            "That alone can change a few."
        )
    for step_name, summary in generations.items():
        answer_count = sum(summary.engines.values())
        if summary.empty > MAX_MISSING_PROPORTION * answer_count:
            warnings.append(
                f"Of the {answer_count:,} answers in the step '{step_name}', {summary.empty:,} are empty. "
                "A tuned model may need `chat: true`, or a `stop` string may come too early."
            )
    return warnings


def list_claim_warnings(entry: Entry, measures: Mapping[str, MeasureResult]) -> list[str]:
    """Return the warnings of those `measures` that the claims of `entry` rest on."""
    names = (name for claim in entry.claims.values() for name in (claim.reported, claim.check))
    warnings = []
    for measure in (measures[name] for name in names if name):
        warnings += measure.warnings
        if (proportion := float(measure.details.get("unscored_share") or 0)) > MAX_MISSING_PROPORTION:
            warnings.append(
                f"“{measure.title}” leaves out {proportion:.0%} of the answers, which have no score."
            )
    return list(dict.fromkeys(warnings))


def format_early_stop_warning(stop: EarlyStop) -> str:
    """Return how many items the run used before `stop`, and the confidence level of its intervals."""
    if stop.items == stop.of and not stop.wave:
        return f"This run took all {stop.of:,} items in one wave, since they are too few to pay for a second."
    level = (
        f"To allow for several looks, intervals on those items are {100 * (1 - stop.error_rate):.4g}% ones."
    )
    if stop.items == stop.of:
        return f"This run could have stopped early, but needed all {stop.of:,} items. {level}"
    return (
        f"This run stopped early, after {stop.items:,} of {stop.of:,} items, with its claims settled. "
        f"{level} Stopping favours estimates that lie far out, and a small gain can go unseen."
    )
