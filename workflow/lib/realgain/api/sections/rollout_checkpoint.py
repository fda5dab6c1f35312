"""Recommend one of a run's checkpoints from its rollouts."""

from realgain.api.sections.section import Section
from realgain.diagnostics.late_collapse import describe_late_collapse
from realgain.scores.step_windows import StepWindows
from realgain.scores.table import filter_rows


def recommend_checkpoint(
    section: Section, windows: StepWindows, checkpoints: dict[int, str], start: str, end: str, seed: int
) -> None:
    """Add to `section` the best of the `windows` from `start` to `end`, split at random from `seed`.

    Only those that are nearest to one of `checkpoints` count, unless there are none.
    """
    names = list(windows.bounds)
    candidates = names[names.index(start) + 1 : names.index(end) + 1] or [end]
    steps = _assign_checkpoints(section, windows, checkpoints, candidates)
    candidates = [name for name in candidates if name in steps] or candidates
    table = filter_rows(windows.table, windows.table["version"].isin([start, *candidates]))
    title = "The checkpoint to ship: its change, corrected for picking it"
    finding = section.run_measure(
        "round-to-ship", title, "round_to_ship", table, start=start, end=candidates[-1], seed=seed
    )
    if (best := finding.details.get("best")) is None:
        return
    criterion = "the truth" if finding.details["picked_by"] == "truth" else "the reward alone"
    if best == start:
        section.advice = f"By {criterion}, no later checkpoint beats the start, so ship none."
        return
    if (step := steps.get(str(best))) is None:
        section.advice = f"By {criterion}, the checkpoint to ship is that of '{best}'."
    else:
        finding.details["checkpoint"] = checkpoints[step]
        judged_by = f", judged by '{best}'" if windows.compute_distance(str(best), step) else ""
        section.advice = f"By {criterion}, the checkpoint to ship is {checkpoints[step]}{judged_by}."
    if not (finding.ci and finding.ci[0] * finding.ci[1] > 0):
        section.advice += " Its gain is within noise."


def _assign_checkpoints(
    section: Section, windows: StepWindows, checkpoints: dict[int, str], candidates: list[str]
) -> dict[str, int]:
    """Return, for each of `candidates` that has one, the step of its nearest and latest checkpoint."""
    steps: dict[str, int] = {}
    for step, directory in checkpoints.items():
        if (version := windows.find_nearest_version(step)) not in candidates:
            continue
        if collapse := describe_late_collapse(windows.table, version, step):
            section.warnings.append(f"{directory} is no candidate. {collapse}")
        elif windows.compute_distance(version, step) <= windows.compute_distance(
            version, steps.get(version, step)
        ):
            steps[version] = step
    return steps
