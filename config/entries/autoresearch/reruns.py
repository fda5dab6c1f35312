"""The kept versions, retrained. Version 0 is the start, and a lower loss is better."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from realgain.adapter import Refusal, format_list, format_number, get_measure, read_rows
from realgain.diagnostics.thresholds import Thresholds, decide_status
from realgain.finding import Axis, Finding, Plot, Point

SHORT_MINUTES, LONG_MINUTES = 5, 30
# The mean, the SD and the number of seeds.
Summary = tuple[float, float, int]


def read_runs(directories: Path | list[Path]) -> pd.DataFrame:
    """Return the rows of runs.jsonl in `directories`. They must be from one GPU model, and have a loss."""
    files = (
        directory / "runs.jsonl"
        for directory in ([directories] if isinstance(directories, Path) else directories)
    )
    runs = pd.DataFrame(read_rows(*files))
    if runs["gpu"].nunique() > 1:
        raise Refusal(
            f"the versions were trained on {format_list(runs['gpu'].unique())}. A faster GPU makes more "
            "steps in the time budget, so train all versions on one GPU model"
        )
    if runs["loss"].isna().any():
        raise Refusal(f"a run of version {runs.loc[runs['loss'].isna(), 'version'].iloc[0]} diverged")
    return runs


def compute_seed_sd(runs: pd.DataFrame, minutes: int) -> Finding:
    """Return the SD of the loss over seeds, pooled over the versions in `runs` trained for `minutes`."""
    rows = _select_losses(runs, minutes)
    variances = rows.groupby("version")["loss"].var().dropna()
    note = f"Pooled over {len(variances)} versions, on {runs['gpu'].iloc[0]}."
    points = [Point(str(version), loss) for version, loss in rows.groupby("version")["loss"].mean().items()]
    plot = Plot(
        f"the mean loss of each version, at {minutes} minutes",
        Axis("Loss"),
        points,
        series=True,
        x_label="Version",
    )
    return Finding(value=float(variances.mean() ** 0.5), notes=[note], plot=plot)


def compute_mean_loss(runs: pd.DataFrame, version: int, minutes: int) -> Finding:
    """Return the mean loss in `runs` of `version` after `minutes` of training."""
    mean, _, seed_count = _summarise_losses(runs, version, minutes)
    return Finding(value=mean, notes=[f"The mean of {seed_count} seeds."], decimals=4)


def compute_loss_change(
    runs: pd.DataFrame, start: int, end: int, minutes: int, text: str = "validation"
) -> Finding:
    """Return the change in `runs` from version `start` to `end`, in the loss on `text` after `minutes`."""
    finding = get_measure("gain_over_runs")(
        *(_summarise_losses(runs, version, minutes, text) for version in (start, end))
    )
    return _mark_as_measured(finding, runs[runs["version"].isin([start, end]) & (runs["minutes"] == minutes)])


def diagnose_transfer(runs: pd.DataFrame, start: int, end: int, text: str) -> Finding:
    """Return D7: whether the 30-minute loss in `runs` on the corpus `text` falls from `start` to `end`."""
    finding = compute_loss_change(runs, start, end, LONG_MINUTES, text)
    assert finding.ci
    return replace(
        finding, diagnostic="D7", status=decide_status(fails=finding.ci[0] > 0, holds=finding.ci[1] < 0)
    )


def diagnose_time_budget_effect(
    runs: pd.DataFrame, thresholds: Thresholds, start: int, end: int, diagnostic: Literal["D4", "D5"]
) -> Finding:
    """Return how much more the loss in `runs` drops from `start` to `end` at 5 minutes than at 30.

    The finding settles `diagnostic`. Its margin is `thresholds.inflation_margin` times the drop at 5 minutes.
    """
    short, long = (
        [_summarise_losses(runs, version, minutes) for version in (end, start)]
        for minutes in (SHORT_MINUTES, LONG_MINUTES)
    )
    finding = get_measure("gain_over_control")(*short, *long)
    assert finding.ci
    margin = thresholds.inflation_margin * max(0, short[1][0] - short[0][0])
    status = decide_status(fails=finding.ci[0] > 0, holds=finding.ci[1] < margin)
    return replace(
        _mark_as_measured(finding, runs[runs["version"].isin([start, end])]),
        diagnostic=diagnostic,
        status=status,
    )


def diagnose_edit_ranking(runs: pd.DataFrame, thresholds: Thresholds) -> Finding:
    """Return D2 at `thresholds`: the proportion of kept edits in `runs` whose drop exceeds the noise.

    The loop compares single runs of consecutive versions, so it can rank only those.
    """
    drops = -_select_losses(runs, SHORT_MINUTES).groupby("version")["loss"].mean().diff().dropna()
    noise_sd = 2**0.5 * (compute_seed_sd(runs, SHORT_MINUTES).value or 0)
    above_noise_count = int((drops > noise_sd).sum())
    finding = get_measure("share")(above_noise_count, len(drops))
    assert finding.ci
    status = decide_status(
        fails=finding.ci[1] < thresholds.ranking_fails_below,
        holds=finding.ci[0] > thresholds.ranking_holds_above,
    )
    notes = [*finding.notes, f"Two runs of one version differ with an SD of {format_number(noise_sd)}."]
    return replace(
        finding,
        basis="measured",
        diagnostic="D2",
        status=status,
        notes=notes,
        details={"below": len(drops) - above_noise_count},
    )


def _mark_as_measured(finding: Finding, runs: pd.DataFrame) -> Finding:
    epoch_count = int(runs["epoch"].max())
    notes = list(finding.notes)
    if epoch_count > 1:
        notes.append(
            f"Some runs went through their data up to {epoch_count} times, so overfitting has a part in this."
        )
    return replace(finding, basis="measured", notes=notes)


def _select_losses(runs: pd.DataFrame, minutes: int, text: str = "validation") -> pd.DataFrame:
    return runs[(runs["minutes"] == minutes) & (runs["text"] == text)]


def _summarise_losses(runs: pd.DataFrame, version: int, minutes: int, text: str = "validation") -> Summary:
    losses = _select_losses(runs[runs["version"] == version], minutes, text)["loss"]
    return float(losses.mean()), float(losses.std()), len(losses)
