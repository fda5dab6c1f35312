"""Build the section on a search from its log."""

from dataclasses import replace

from realgain.api.sections.section import AuditOptions, Section
from realgain.comparison.options import normalise_claimed_gain
from realgain.entries.schema import Claim
from realgain.measures import search_result
from realgain.measures.search_luck import LuckAnalysis, analyse_luck
from realgain.measures.search_result import SearchResult
from realgain.readers.search.search_log import SearchLog
from realgain.utils.formatting import format_number

HELD_OUT_WARNING = "--held-out is ignored: a score that selected the winner is not held out."


def audit_search(log: SearchLog, options: AuditOptions) -> Section:
    """Return the section on `log`, which has at least one score, audited with `options`."""
    if options.lower_is_better and not log.lower_is_better:
        log = replace(log, lower_is_better=True, winner_id=None)
    result = SearchResult(log)
    analysis = _analyse_search(result, options.seed)
    claimed = normalise_claimed_gain(options.claimed, log.lower_is_better)
    direction = "lower" if log.lower_is_better else "higher"
    section = Section(
        summary=log.summary,
        claim=Claim(
            text=f"The search improved on its initial {log.noun}.",
            reported="search-corrected-gain" if analysis.corrected_gain else "search-gain",
            claimed=claimed,
            # A gain from a later attempt cannot rule out one from the initial attempt.
            min_effect=options.min_effect if result.is_initial_scored else None,
            lower_is_better=log.lower_is_better,
        ),
        procedure=[f"Attempts are compared by {log.metric}, and {direction} is better.", *log.notes],
        warnings=[*log.warnings, *search_result.list_result_warnings(result)],
        advice=" ".join([*_qualify_gain(result, claimed, options.min_effect), analysis.advice]),
        plot=search_result.plot_progress(result),
    )
    if analysis.next_step:
        section.procedure.append(f"For a verdict, rerun as the headline says. {analysis.next_step}")
    if options.held_out:
        section.warnings.append(HELD_OUT_WARNING)
    first = "Initial" if result.is_initial_scored else "First known"
    findings = {
        "attempts": ("Attempts", search_result.count_attempts(result)),
        "initial": (f"{first} {log.metric}", search_result.describe_initial(result)),
        "best": (f"Best {log.metric}", search_result.describe_best(result)),
        "gain": ("Change from initial to best", analysis.gain),
        "corrected-gain": ("That change, corrected for picking the best", analysis.corrected_gain),
        "noise": ("Noise of one evaluation (SD)", analysis.noise),
        "luck": (_get_luck_title(analysis), analysis.luck),
    }
    for name, finding in search_result.compare_private_metrics(result).items():
        findings[f"private-{name}"] = (f"Change in the private metric {name}", finding)
    for name, (title, optional_finding) in findings.items():
        if optional_finding:
            section.add_finding(f"search-{name}", title, optional_finding)
    return section


def _analyse_search(result: SearchResult, seed: int) -> LuckAnalysis:
    if not result.initial.item_scores:
        return analyse_luck(result)
    # Only per-item scores need pandas.
    from realgain.measures.search_items import analyse_item_luck

    return analyse_item_luck(result, seed) or analyse_luck(result)


def _get_luck_title(analysis: LuckAnalysis) -> str:
    is_from_spread = analysis.luck and analysis.luck.details["noise_from"] == "spread"
    return "What picking the best gains by luck" + (", if all variation were noise" if is_from_spread else "")


def _qualify_gain(result: SearchResult, claimed: float | None, min_effect: float | None) -> list[str]:
    """Return the headline's sentences on the gain of `result`, beside `claimed` and `min_effect`."""
    if not result.is_initial_scored:
        return [
            f"The initial {result.log.noun} has no {result.log.metric}, so the change is counted from the "
            f"first that has one, at attempt {result.initial.index:,}."
        ]
    if not result.gain:
        return [f"The log does not show the claimed gain of {claimed:g}."] if claimed else []
    start, end = map(result.format_score, (result.initial_score, result.best_score))
    direction = "fell" if result.log.lower_is_better else "rose"
    sentences = [f"Its {result.log.metric} {direction} from {start} to {end}."]
    if result.best.code_key and result.best.code_key == result.initial.code_key:
        sentences.append(
            f"The best {result.log.noun} has the same code as the initial one, so that is noise."
        )
    # A claim is usually a rounded gain.
    if claimed and round(result.gain, len(f"{claimed:.12f}".rstrip("0").partition(".")[2])) < claimed:
        sentences.append(f"That is less than the claimed gain of {claimed:g}.")
    elif claimed:
        sentences.append(f"That reaches the claimed gain of {claimed:g}, on the score that picked the best.")
    if min_effect and round(result.gain, 12) < min_effect:
        sentences.append(f"It is below the minimum effect of {format_number(min_effect)}.")
    return sentences
