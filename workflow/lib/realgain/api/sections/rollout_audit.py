"""Audit a run's rollouts: its gain, its reward, and the checkpoint to ship."""

from dataclasses import replace

import pandas as pd

from realgain.api.sections import scores as score_measures
from realgain.api.sections.responses import add_response_table
from realgain.api.sections.rollout_checkpoint import recommend_checkpoint
from realgain.api.sections.rollout_truth import read_graded_rollouts
from realgain.api.sections.section import AuditOptions, Section
from realgain.comparison.rounds import compute_version_means
from realgain.diagnostics.late_collapse import describe_late_collapse
from realgain.diagnostics.shaping import remove_reward_shaping
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES
from realgain.finding import MAX_PLOT_POINTS, Axis, Plot, Point
from realgain.readers.trainers.rollout_log import COMPONENT_PREFIX, TRAINING, VALIDATION, RolloutLog
from realgain.scores.step_windows import StepWindows
from realgain.scores.table import ScoreTable, mark_rows, set_weights
from realgain.scores.versions import resolve_version_pair, select_version_range
from realgain.utils.formatting import format_count, format_list, format_number
from realgain.viewer.rollout_texts import RolloutTextSample

NO_TRUTH_NOTE = (
    "To regrade the rollouts, give --references FILE. If these are validation rollouts whose reward is "
    "ground truth, on prompts that the run never trained or selected on, pass --held-out."
)
SHAPING_NOTE = (
    "The reward puts right responses above wrong ones, so it is taken as pass/fail, without other terms."
)
MIN_NOTABLE_REUSE = 0.5


def audit_rollouts(log: RolloutLog, checkpoints: dict[int, str], options: AuditOptions) -> Section:
    """Return the section on `log` under `options`, which recommends one of `checkpoints`, given by step."""
    section, text_sample = Section(), RolloutTextSample() if options.viewer else None
    rows = read_graded_rollouts(log, options, section, text_sample)
    splits = {str(name): _build_windows(split, log.format, options) for name, split in rows.groupby("split")}
    section.summary = " ".join(_summarise_split(log.format, *split) for split in splits.items())

    def add_responses(name: str, start: str, end: str, measure_prefix: str = "") -> None:
        if text_sample:
            table, texts = splits[name].table, text_sample.get_texts(splits[name].source_index)
            add_response_table(
                section, table, (start, end), texts, measure_prefix=measure_prefix, score_name="reward"
            )

    if not any(len(split.bounds) > 1 for split in splits.values()):
        section.summary += " One step shows no gain."
        windows = list(splits.values())[-1]
        [version] = windows.bounds
        score_measures.add_diagnostics(section, windows.table, windows.table, version, version, options)
        add_responses(list(splits)[-1], version, version)
        return section
    # Training comes first. It shows best what the reward taught, and validation whether there is a gain.
    splits = {name: split for name, split in splits.items() if len(split.bounds) > 1}
    checked = _list_checked_splits(splits)
    is_held_out = options.held_out and VALIDATION in splits
    if options.held_out and not is_held_out:
        section.warnings.append("--held-out does not apply to training rollouts, which the run learned from.")
    gain_name = VALIDATION if is_held_out else (checked or list(splits))[-1]
    ranges = _resolve_ranges(splits, gain_name, options)

    details = Section()
    if checked:
        _add_hacking_measures(details, splits[checked[0]].table, ranges[checked[0]], options)
        if gain_name not in checked and details.findings["D4"].status == "fails":
            section.warnings.append("--held-out does not apply, since the run hacked its reward in training.")
            gain_name, is_held_out = checked[0], False
    first_name, title = next(iter(splits)), "Warning signs that need no truth"
    signs = details.run_measure(
        "warning-signs", title, "warning_signs", splits[first_name].table, **ranges[first_name]
    )

    options, windows = replace(options, held_out=is_held_out), splits[gain_name]
    start, end = ranges[gain_name].values()
    _add_gain(section, windows, gain_name, start, end, options)
    add_responses(gain_name, start, end)
    _add_components(section, rows[rows["split"] == gain_name], windows, start, end)
    for name in splits.keys() - {gain_name}:
        table, title = splits[name].table, f"Change in the truth of {name} rollouts"
        section.run_measure(
            f"{name}-score-gain", f"Change in the {name} reward", "gain", table, **ranges[name]
        )
        section.run_optional_measure(f"{name}-truth-gain", title, "true_gain", table, **ranges[name])
        add_responses(name, **ranges[name], measure_prefix=f"{name}-")
    recommend_checkpoint(section, windows, checkpoints, start, end, options.seed)
    _add_diagnostics(section, select_version_range(windows.table, start, end), start, end, options)
    section.measures |= details.measures
    section.findings |= details.findings
    section.warnings += signs.warnings
    score_measures.add_requested_measures(section, windows.table, start, end, options)
    return section


def _list_checked_splits(splits: dict[str, StepWindows]) -> list[str]:
    """Return the `splits` that have a truth for most prompts, or else the one that has it for the most."""
    counts = {
        name: split.table["unit"][split.table["truth"].notna()].nunique() for name, split in splits.items()
    }
    covered = [name for name, split in splits.items() if 2 * counts[name] >= split.table["unit"].nunique()]
    return covered or [name for name in [max(counts, key=counts.__getitem__)] if counts[name]]


def _resolve_ranges(
    splits: dict[str, StepWindows], name: str, options: AuditOptions
) -> dict[str, dict[str, str]]:
    """Return each split's `start` and `end`. `options` name those of the split `name`; others follow."""
    windows, ranges = splits[name], {}
    start, end = resolve_version_pair(
        windows.table, *map(windows.resolve_version, (options.start, options.end))
    )
    for other_name, other in splits.items():
        first, *_, last = other.bounds
        pair = (
            other.find_nearest_version(windows.bounds[start][0]) if options.start else first,
            other.find_nearest_version(windows.bounds[end][1]) if options.end else last,
        )
        ranges[other_name] = dict(
            zip(("start", "end"), pair if pair[0] != pair[1] else (first, last), strict=True)
        )
    return ranges


def _add_gain(
    section: Section, windows: StepWindows, split_name: str, start: str, end: str, options: AuditOptions
) -> None:
    table = windows.table
    section.summary += f" The gain is that of {split_name}, from '{start}' to '{end}'."
    section.plot = _plot_reward_and_truth(table, split_name)
    score_measures.add_gain_measures(section, table, start, end, options, missing_truth_note=NO_TRUTH_NOTE)
    if collapse := describe_late_collapse(table, end, windows.bounds[end][1]):
        section.findings.get("truth-gain", section.findings["score-gain"]).caveats["collapse"] = collapse
    if split_name == TRAINING:
        _warn_of_reused_prompts(section, table, end)


def _build_windows(rows: pd.DataFrame, name: str, options: AuditOptions) -> StepWindows:
    windows = StepWindows.from_rollouts(rows, name)
    table = set_weights(windows.table, options.weights)
    directions = {"score": options.lower_is_better, "truth": options.truth_lower_is_better}
    table.attrs["lower_is_better"] = [column for column, is_loss in directions.items() if is_loss]
    return replace(windows, table=table)


def _has_truth(table: ScoreTable) -> bool:
    return bool(table["truth"].notna().any())


def _summarise_split(format_name: str, name: str, windows: StepWindows) -> str:
    table = windows.table
    prompts, steps = (
        format_count(table[column].nunique(), noun) for column, noun in (("unit", "prompt"), ("step", "step"))
    )
    return f"{format_count(len(table), f'{name} rollout')} ({format_name}) of {prompts}, in {steps}."


def _plot_reward_and_truth(table: ScoreTable, split_name: str) -> Plot:
    points = []
    for column, line in (("score", "Reward"), ("truth", "Truth")):
        means = compute_version_means(table, column)
        stride = -(-len(means) // MAX_PLOT_POINTS) or 1
        points += [Point(str(name), mean, line=line) for name, mean in means[::-stride][::-1].items()]
    title = "Reward and truth" if _has_truth(table) else "Reward"
    axis = Axis(f"Mean over {split_name} prompts")
    return Plot(f"{title} by step", axis, points, series=True, x_label="Step", basis="measured")


def _warn_of_reused_prompts(section: Section, table: ScoreTable, end: str) -> None:
    is_end = mark_rows(table, "version", end)
    first_steps = table.groupby("unit")["step"].transform("min")
    truth_gain = section.findings.get("truth-gain")
    reused = (first_steps < table["step"])[is_end].mean()
    if truth_gain and (truth_gain.value or 0) > 0 and reused >= MIN_NOTABLE_REUSE:
        section.warnings.append(
            f"{reused:.0%} of the rollouts of '{end}' are on prompts that earlier steps had too. "
            "If the run trained on those, its gain may not carry over to new prompts."
        )


def _add_components(section: Section, rows: pd.DataFrame, windows: StepWindows, start: str, end: str) -> None:
    """Note the means of each reward component of `rows` beside the gain in the reward, if it has several."""
    components = rows.filter(like=COMPONENT_PREFIX).dropna(axis=1, how="all")
    if len(components.columns) > 1:
        means = [components[rows["step"].between(*windows.bounds[name])].mean() for name in (start, end)]
        changes = (
            f"{name.removeprefix(COMPONENT_PREFIX)} {format_number(before)} to {format_number(after)}"
            for name, before, after in zip(components.columns, *means, strict=True)
        )
        section.findings["score-gain"].notes.append(f"By component, unweighted: {format_list(changes)}.")


def _add_diagnostics(
    section: Section, table: ScoreTable, start: str, end: str, options: AuditOptions
) -> None:
    score_measures.add_diagnostics(section, table, table, start, end, options)
    tables = dict.fromkeys(("D1", "D2", "D3", "D5"), table)
    if (unshaped := remove_reward_shaping(table, end)) is not None:
        for key in ("D3", "D5"):
            measure, tables[key] = section.measures[key], unshaped
            finding = section.run_measure(
                key, measure.title, str(measure.function), unshaped, options.thresholds, **measure.arguments
            )
            finding.notes.append(SHAPING_NOTE)
    if table["version"].nunique() <= MAX_PLOT_POINTS:
        for key, rows in tables.items():
            title = f"{key} as the run went on"
            section.run_optional_measure(f"{key}-by-step", title, "by_round", rows, options.thresholds, key)


def _add_hacking_measures(
    section: Section, table: ScoreTable, versions: dict[str, str], options: AuditOptions
) -> None:
    title = "Where the reward's gain came from"
    section.run_optional_measure("gain-sources", title, "gain_sources", table, **versions)
    title = f"D4, {DIAGNOSTIC_TITLES['D4']}"
    finding = section.run_measure("D4", title, "reward_hacking", table, options.thresholds, **versions)
    if finding.status == "fails":
        for name, function, title in (
            ("divergence-step", "divergence_step", "The step at which reward and truth diverged"),
            ("hack-patterns", "hack_patterns", "Patterns that grew among rewarded wrong responses"),
        ):
            section.run_optional_measure(name, title, function, table, seed=options.seed, **versions)
