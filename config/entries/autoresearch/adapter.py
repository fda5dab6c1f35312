"""The log of an autoresearch run: one experiment per row, kept when it lowers the validation loss.

Each loss is the run's own report of a whole experiment, so its basis is `quoted`, and that of arithmetic on
it `derived`.
"""

from pathlib import Path
from typing import Literal

import pandas as pd

from realgain.adapter import Refusal, format_count, format_number, make_file_source, read_experiments
from realgain.finding import Axis, Finding, Plot, Point


def read_log(log: Path, loss: str = "val_bpb") -> pd.DataFrame:
    """Return the experiments in `log`, whose loss column is named `loss`.

    The added column `drop` is how far each loss lies below that of the last version kept before it.
    """
    rows = read_experiments(make_file_source(log), loss).rename(columns={"score": "loss"})
    incumbent_loss = rows["loss"].where(rows["status"] == "keep").ffill().shift()
    return rows.assign(drop=(incumbent_loss - rows["loss"]).round(9))


def kept_edits(experiments: pd.DataFrame) -> Finding:
    """Count the kept edits among `experiments`, and plot their losses."""
    status_counts, edits = experiments["status"].value_counts(), _select_kept_edits(experiments)
    notes = [
        f"Out of {format_count(len(experiments) - 1, 'experiment')} besides the baseline; "
        f"{status_counts.get('discard', 0)} were discarded and {status_counts.get('crash', 0)} crashed."
    ]
    if regression_count := int((edits["drop"] < 0).sum()):
        notes.append(
            f"{regression_count} of them raised the loss, so the log may mix several runs, "
            "and not be one chain."
        )
    points = [
        Point(str(index), loss) for index, loss in enumerate(_select_kept_versions(experiments)["loss"])
    ]
    return Finding(
        value=len(edits),
        basis="derived",
        notes=notes,
        plot=Plot(
            "in order",
            Axis("Loss, quoted from the log"),
            points,
            series=True,
            x_label="Kept edit",
            basis="quoted",
        ),
    )


def get_logged_loss(experiments: pd.DataFrame, at: Literal["start", "end"]) -> Finding:
    """Return the loss of the first or last kept version in `experiments`, as `at` selects."""
    loss = _select_kept_versions(experiments)["loss"].iloc[0 if at == "start" else -1]
    return Finding(value=float(loss), basis="quoted", decimals=6)


def logged_change(experiments: pd.DataFrame) -> Finding:
    """Return the change in loss from the baseline to the last kept version in `experiments`."""
    return Finding(
        value=round(-float(_select_kept_edits(experiments)["drop"].sum()), 9), basis="derived", decimals=6
    )


def get_commit_drop(experiments: pd.DataFrame, commit: str) -> Finding:
    """Return the drop in loss that `experiments` logs for `commit`."""
    drops = experiments.loc[experiments["commit"] == commit, "drop"].dropna()
    if len(drops) != 1:
        raise Refusal(f"the log has {len(drops)} scored experiments for the commit {commit}")
    return Finding(value=float(drops.iloc[0]), basis="derived", decimals=6)


def share_of_two_largest(experiments: pd.DataFrame) -> Finding:
    """Return the proportion of the total drop in `experiments` that the two largest kept edits give."""
    drops = _select_kept_edits(experiments)["drop"]
    if drops.sum() <= 0 or (drops < 0).any():
        return Finding(value=None, notes=["A gain can be shared out only if no kept edit raised the loss."])
    return Finding(value=float(drops.nlargest(2).sum() / drops.sum()), basis="derived")


def edits_below_noise(experiments: pd.DataFrame, seed_sd: float, of_difference: bool = False) -> Finding:
    """Count the kept edits in `experiments` whose drop is below `seed_sd`.

    With `of_difference` the limit is the SD of a difference of two runs, which is sqrt(2) times as large.
    """
    edits, limit = _select_kept_edits(experiments), seed_sd * (2**0.5 if of_difference else 1)
    axis = Axis(
        f"Drop in the loss; the band is the seed noise as given, {format_number(limit)}", 0, (0, limit)
    )
    points = [Point(text, drop) for text, drop in zip(edits["description"], edits["drop"], strict=True)]
    return Finding(
        value=int((edits["drop"] < limit).sum()),
        basis="derived",
        notes=[f"Out of {len(edits)}, against a limit of {format_number(limit)}."],
        plot=Plot("edit by edit", axis, points) if points and not of_difference else None,
    )


def count_near_misses(experiments: pd.DataFrame, within: float) -> Finding:
    """Count the discarded `experiments` that change the loss by less than `within`.

    Many such edits put an upper bound on the noise.
    """
    drops = experiments.loc[experiments["status"] == "discard", "drop"].dropna()
    return Finding(value=int((drops.abs() < within).sum()), basis="derived", notes=[f"Out of {len(drops)}."])


def _select_kept_versions(experiments: pd.DataFrame) -> pd.DataFrame:
    return experiments[experiments["status"] == "keep"]


def _select_kept_edits(experiments: pd.DataFrame) -> pd.DataFrame:
    return _select_kept_versions(experiments).iloc[1:]
