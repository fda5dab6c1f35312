"""Format the five checks' results as text. The labels are rsi-audit's, for scripts that parse them."""

from collections.abc import Iterable, Iterator
from typing import Any

from realgain.report.markdown_escaping import escape_markdown
from realgain.utils.formatting import escape_control_characters, format_list

CheckResult = dict[str, Any]
NOISE_SOURCES = {
    "given": "as given",
    "items": "from the number of items",
    "spread": "an upper bound, from the SD of all scores; --items or --noise would narrow it",
}


def join_lines(lines: Iterable[str]) -> str:
    """Join `lines`, escaping control characters so that a name cannot forge a line such as the verdict."""
    return "".join(
        escape_control_characters(format_copy).replace("\n", "\\n") + "\n" for format_copy in lines
    )


def format_ranking(result: CheckResult, top: int) -> Iterator[str]:
    """Yield the lines of a ranking `result`, listing the first `top` agents, or at least 10."""
    if result["aggregate_check"]:
        yield f"Recomputed vs published {result.get('aggregate', 'aggregate')}:"
    for row in result["aggregate_check"]:
        values = f"published {row['published']:.4f}  recomputed {row['recomputed']:.4f}"
        yield f"  {row['agent']:24} {values}  {'match' if row['match'] else 'MISMATCH'}"
    if "pairs" not in result:
        yield result["verdict"]
        yield "Note: --drop-mismatches excludes those agents."
        return
    direction = ", lowest first" if result["lower_is_better"] else ""
    yield f"Ranks by {result['aggregate']}{direction} (95% interval):"
    displayed_rows = result["ranks"][: max(top, 10)]
    width = max(24, *(len(row["agent"]) for row in displayed_rows))
    for row in displayed_rows:
        (low, high), value = row["ci"], result["aggregates"][row["agent"]]
        yield f"  {row['rank']:3} {row['agent']:{width}} {value:<9.4g} rank {low} to {high}"
    yield from _format_omitted_count(len(result["ranks"]) - len(displayed_rows))
    yield f"Adjacent pairs ({result['tasks']} tasks, task bootstrap / normal approximation):"
    for pair in result["pairs"]:
        yield (
            "  {above:22} > {below:22}  P={p_bootstrap:.3f} (+/-{mc_se:.3f}) / {p_normal:.3f}   "
            "per-task {wins} wins, {losses} losses, {ties} ties   sign-flip p={p_sign_flip:.4f}".format(
                **pair
            )
        )
    yield "P(rank 1): " + format_list(
        f"{agent} {probability:.3f}" for agent, probability in result["p_rank1"].items()
    )
    yield "Leave-one-task-out rank 1: " + format_list(
        f"{agent} {wins:g}" for agent, wins in result["leave_one_task_out_rank1"].items()
    )
    yield f"Routes agree within 0.10: {result['routes_agree']}"
    yield f"VERDICT: {result['verdict']}  ({result['reason']})"
    yield f"Note: {result['note']}"


def format_visibility(result: CheckResult, max_displayed: int) -> Iterator[str]:
    """Yield the lines of a visibility `result`: every leak, and `max_displayed` paths of each other list."""

    def format_copy(label: str, copy: CheckResult) -> str:
        task = f"{copy['task']}: " if copy["task"] else ""
        match_note = "" if copy["match"] == "identical" else f"  ({copy['match']})"
        return f"  {label:7} {task}{copy['grader_file']}  ==  {copy['visible_file']}{match_note}"

    yield f"Scanned {result['tasks']} task(s), {result['grader_files']} grader file(s)."
    yield from (format_copy("LEAK", copy) for copy in result["leaks"])
    if shared := result["shared"]:
        file_count = len({(copy["task"], copy["grader_file"]) for copy in shared})
        yield f"{file_count} grader file(s) have a visible copy, but a neutral name. Review them:"
        yield from (format_copy("shared", copy) for copy in shared[:max_displayed])
        yield from _format_omitted_count(len(shared) - max_displayed)
    for category, paths in result["to_read"].items():
        yield f"{category}: {format_list(paths, max(max_displayed, 1))}."
    yield f"VERDICT: {result['verdict']}"
    search_scope = (
        "identical files"
        if result["exact"]
        else "copies up to white space, also in archives and git histories"
    )
    yield (f"Note: we looked for {search_scope}. Reworded answers, networks and mounts are not checked.")


def format_selection(result: CheckResult) -> Iterator[str]:
    """Yield the lines of a selection `result`."""
    yield (
        f"Graded set: {result['graded_set']} -- {result['dev_evaluations_on_graded_set']} "
        f"development evaluation(s), {result['distinct_candidates_on_graded_set']} "
        "distinct candidate(s) scored on it."
    )
    for name, score in sorted(
        result["candidates"].items(), key=lambda pair: pair[1], reverse=not result["lower_is_better"]
    ):
        marker = "   <- submitted" if name == result["submitted"] else ""
        yield f"  {name:30} {score:.4f}{marker}"
    yield f"VERDICT: {result['verdict']}"
    if result.get("likely_bias") is not None:
        yield (
            f"The submitted score is likely inflated by {result['likely_bias']:.4f}. "
            f"If all candidates were equal, selection would gain {result['bias_if_all_equal']:.4f}. "
            f"(One score's noise is {result['noise']:.4f}, {NOISE_SOURCES[result['noise_from']]}.)"
        )
    if result["unscored"]:
        yield f"Note: {result['unscored']} evaluation(s) on it have no score, and are left out."


def format_luck(result: CheckResult) -> Iterator[str]:
    """Yield the lines of a luck `result`."""
    yield f"Claims attempted: {result['claims_total']} at a per-claim luck rate of {result['rate']:g}."
    yield (
        f"Expected luck-only passes: {result['expected_lucky_total']:.3f} across the study; "
        f"{result['expected_lucky_top_max']:.3f} in the most-claimed headline run."
    )
    yield "Chance of at least one: {p_any_lucky:.1%} in all; {p_any_lucky_top_max:.1%} in that run.".format(
        **result
    )
    yield f"VERDICT: {result['verdict']}  (material from 1 or 0.1 expected; negligible under 0.3 and 0.03)"
    yield "Note: the rate is yours, and claims count as independent. One near the gate passes more often."


def format_checklist(result: CheckResult) -> Iterator[str]:
    """Yield the lines of a checklist `result`, as plain text."""
    yield f"Claim: {' '.join(result['claim'].split()) or '(unnamed)'}"
    for row in result["rows"]:
        yield f"  {row['item']:27} {row['answer'].upper():8} {' '.join(row['evidence'].split())}"
    yield f"{result['met']} of {result['of']} requirements met (UNKNOWN counts as not met)."
    if result["unrecognised"]:
        yield f"Unrecognised keys ignored: {', '.join(result['unrecognised'])}"


def format_checklist_markdown(result: CheckResult) -> Iterator[str]:
    """Yield the lines of a checklist `result`, as a Markdown table."""
    yield from (f"## Claim card: {escape_markdown(result['claim']) or '(unnamed claim)'}", "")
    yield from ("| Requirement | Answer | Evidence |", "|---|---|---|")
    for row in result["rows"]:
        yield f"| `{row['item']}` | **{row['answer'].upper()}** | {escape_markdown(row['evidence'])} |"
    yield from ("", f"**{result['met']} of {result['of']} requirements met.** UNKNOWN counts as not met.")
    if result["unrecognised"]:
        yield f"Unrecognised keys ignored: {escape_markdown(', '.join(result['unrecognised']))}"


def _format_omitted_count(count: int) -> list[str]:
    return [f"  ... {count} more (use --json)"] if count > 0 else []
