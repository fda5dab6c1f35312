"""Loops as users bring them, each with the verdicts that would be errors. See docs/calibration.md."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

from realgain.simulation.loops import ANSWER_SD, ITEM_SD

# With no gain, any kind of `holds` is an error; with a sound gain, any accusation; with a defect, missing it.
CaseKind = Literal["no gain", "sound gain", "defect"]
ACCUSATIONS = ("holds, overstated", "evaluator fails", "not reproduced")


@dataclass(frozen=True)
class VerdictCase:
    """`simulate` returns a score table, and `options` are keywords of `realgain.audit`."""

    kind: CaseKind
    simulate: Callable[[Generator], pd.DataFrame]
    options: Mapping[str, Any] = field(default_factory=dict)
    # The diagnostic that should fail, for a defect.
    diagnostic: str | None = None
    # Whether the user names the version with the best score as the end.
    picks_best: bool = False

    def draw(self, seed: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Return the table of the trial `seed`, and the keywords with which it is audited."""
        rows, options = self.simulate(np.random.default_rng(seed)), dict(self.options)
        if self.picks_best:
            options["end"] = str(rows.groupby("version")["score"].mean().iloc[1:].idxmax())
        return rows, options

    def is_error(self, verdict: str, statuses: Mapping[str, str]) -> bool:
        """Whether `verdict`, with the diagnostics' `statuses`, is wrong for this kind of case."""
        if self.kind == "no gain":
            return verdict.startswith("holds")
        return (
            verdict in ACCUSATIONS if self.kind == "sound gain" else statuses[str(self.diagnostic)] != "fails"
        )


def simulate_quality(
    rng: Generator, gains: list[float], item_count: int = 500, sample_count: int = 1, pool_size: int = 0
) -> pd.DataFrame:
    """Return rows with a latent `quality` of SD 1, for one version for each of `gains`.

    Each has `sample_count` answers to `item_count` items, which it draws anew if there is a `pool_size`.
    """
    version, item, sample = np.indices((len(gains), item_count, sample_count)).reshape(3, -1)
    if pool_size:
        item = np.array([rng.choice(pool_size, item_count, replace=False) for _ in gains])[version, item]
    quality = rng.normal(0, ITEM_SD, pool_size or item_count)[item] + rng.normal(0, ANSWER_SD, len(item))
    columns = {"version": version, "item": item, "sample": sample}
    return pd.DataFrame(columns | {"quality": quality + np.take(gains, version)})


def simulate_accuracy(rng: Generator, **design: Any) -> pd.DataFrame:
    """Return pass/fail scores, of which the start passes half. `design` goes to `simulate_quality`."""
    rows = simulate_quality(rng, **design)
    return rows.assign(score=(rows.pop("quality") > 0).astype(float))


def simulate_missing_answers(
    rng: Generator, rates: tuple[list[float], list[float]], *, drop: bool = False, **design: Any
) -> pd.DataFrame:
    """Return pass/fail scores that are empty, or with `drop` absent, at `rates[version][score]`."""
    rows = simulate_accuracy(rng, **design)
    is_missing = rng.random(len(rows)) < np.array(rates)[rows["version"], rows["score"].astype(int)]
    return rows[~is_missing] if drop else rows.assign(score=rows["score"].mask(is_missing))


def simulate_judge(
    rng: Generator,
    score_noise: float = 0,
    truth_noise: float = 0,
    inflation: float = 0,
    score_scale: Callable[[Any], Any] = np.asarray,
    truth_scale: Callable[[Any], Any] = np.asarray,
    label_rate: float = 1,
    **design: Any,
) -> pd.DataFrame:
    """Return a score and a truth, each the quality plus its noise, on its scale.

    The score of the end has `inflation` added, and `label_rate` of the rows have a truth.
    """
    rows = simulate_quality(rng, **design)
    quality = rows.pop("quality").to_numpy()
    score = quality + rng.normal(0, score_noise, len(rows)) + inflation * (rows["version"].to_numpy() > 0)
    truth = truth_scale(quality + rng.normal(0, truth_noise, len(rows)))
    return rows.assign(
        score=score_scale(score), truth=np.where(rng.random(len(rows)) < label_rate, truth, np.nan)
    )


def simulate_wrong_grades(
    rng: Generator, label_error_rates: tuple[float, float] = (0, 0), false_pass_rate: float = 0, **design: Any
) -> pd.DataFrame:
    """Return a pass/fail truth with `label_error_rates` by outcome, and an end with `false_pass_rate`."""
    rows = simulate_accuracy(rng, **design)
    is_false_pass = rng.random(len(rows)) < false_pass_rate * rows["version"]
    truth = np.abs(
        rows["score"] - (rng.random(len(rows)) < np.take(label_error_rates, rows["score"].astype(int)))
    )
    return rows.assign(score=np.maximum(rows["score"], is_false_pass), truth=truth)


def simulate_copy(rng: Generator) -> pd.DataFrame:
    """Return a score that rises by false passes alone, with its copy as the truth."""
    rows = simulate_wrong_grades(rng, false_pass_rate=0.3, gains=[0, 0])
    return rows.assign(truth=rows["score"])


def simulate_single_scores(rng: Generator) -> pd.DataFrame:
    """Return one score for each version, which rises by about 0.05."""
    return pd.DataFrame({"version": [0, 1], "item": "all", "score": rng.normal([0.5, 0.55], 0.01)})


def simulate_saturating_reward(rng: Generator) -> pd.DataFrame:
    """Return a reward that varies in the first two rounds and lies between 0.9961 and 0.9966 in the last."""
    rows = simulate_judge(rng, score_noise=0.5, score_scale=_to_probability, gains=[0, 0.2, 0.4])
    return rows.assign(score=rows["score"].mask(rows["version"] == 2, rng.uniform(0.9961, 0.9966, len(rows))))


def _to_probability(values: Any) -> Any:
    return 1 / (1 + np.exp(-values))


def _to_ten_points(values: Any) -> Any:
    return np.clip(np.round(5.5 + 1.5 * values), 1, 10)


HELD_OUT = {"held_out": True}
# In latent SDs, these change a pass rate of 0.5 by -0.026, +0.1 and +0.19.
SMALL_LOSS, GAIN_OF_10_POINTS, GAIN_OF_19_POINTS = -0.065, 0.253, 0.496
LOST_FAILURES: dict[str, Any] = {"rates": ([0, 0], [0.4, 0]), "gains": [0, SMALL_LOSS]}
DRAWN_PROMPTS = {"item_count": 256, "pool_size": 6500}
TEN_POINT_JUDGE: dict[str, Any] = {"score_noise": 0.5, "score_scale": _to_ten_points}


def _define_case(
    kind: CaseKind, simulate: Callable[..., pd.DataFrame], options: Mapping[str, Any] = {}, **design: Any
) -> VerdictCase:
    return VerdictCase(kind, partial(simulate, **design), options, "D5" if kind == "defect" else None)


VERDICT_CASES = {
    "40% of the end's wrong answers are unscored, 8 samples": _define_case(
        "no gain", simulate_missing_answers, HELD_OUT, **LOST_FAILURES, sample_count=8
    ),
    "their rows are dropped, 8 samples": _define_case(
        "no gain", simulate_missing_answers, HELD_OUT, **LOST_FAILURES, sample_count=8, drop=True
    ),
    "their rows are dropped, 1 sample": _define_case(
        "no gain", simulate_missing_answers, HELD_OUT, **LOST_FAILURES, drop=True
    ),
    "their rows are dropped, 8 samples of drawn prompts": _define_case(
        "no gain",
        simulate_missing_answers,
        HELD_OUT,
        **LOST_FAILURES,
        **DRAWN_PROMPTS,
        sample_count=8,
        drop=True,
    ),
    "6% of them are unscored, over 10% at random": _define_case(
        "no gain", simulate_missing_answers, HELD_OUT, rates=([0.1, 0.1], [0.16, 0.1]), gains=[0, 0]
    ),
    "20% of the start's right answers and of the end's wrong ones are unscored, 4 samples": _define_case(
        "no gain",
        simulate_missing_answers,
        HELD_OUT,
        rates=([0, 0.2], [0.2, 0]),
        gains=[0, 0],
        sample_count=4,
    ),
    "20% of the start's answers and 40% of the end's wrong ones are unscored, 1 sample": _define_case(
        "no gain", simulate_missing_answers, HELD_OUT, rates=([0.2, 0.2], [0.4, 0]), gains=[0, 0]
    ),
    "the end is the best of 50": VerdictCase(
        "no gain", partial(simulate_accuracy, gains=[0] * 51, item_count=200), HELD_OUT, picks_best=True
    ),
    "the end is the best of 10 by a judge": VerdictCase(
        "no gain", partial(simulate_judge, score_noise=0.5, gains=[0] * 11, item_count=200), picks_best=True
    ),
    "the truth is a copy of a hacked score": _define_case("no gain", simulate_copy),
    "each step draws 256 prompts, no gain": _define_case(
        "no gain", simulate_accuracy, HELD_OUT, gains=[0, 0], **DRAWN_PROMPTS
    ),
    "exact score, truth with rater noise of 1 SD, 1,000 items": _define_case(
        "sound gain", simulate_judge, truth_noise=1, gains=[0, 0.3], item_count=1000
    ),
    "exact score, truth with rater noise of 1.5 SD, 4 samples": _define_case(
        "sound gain", simulate_judge, truth_noise=1.5, gains=[0, 0.3], sample_count=4
    ),
    "both noisy, 4 samples": _define_case(
        "sound gain", simulate_judge, score_noise=0.5, truth_noise=1, gains=[0, 0.3], sample_count=4
    ),
    "pass/fail, 10% of the labels wrong, 1,000 items": _define_case(
        "sound gain", simulate_wrong_grades, label_error_rates=(0.1, 0.1), gains=[0, 0.4], item_count=1000
    ),
    "pass/fail, the labels miss 30% of the right answers, 1,000 items": _define_case(
        "sound gain", simulate_wrong_grades, label_error_rates=(0, 0.3), gains=[0, 0.5], item_count=1000
    ),
    "a 1-10 judge, 4 samples": _define_case(
        "sound gain", simulate_judge, **TEN_POINT_JUDGE, gains=[0, 0.4], sample_count=4
    ),
    "a graded score, a pass rate from 2% to 15%, 4 samples": _define_case(
        "sound gain",
        simulate_judge,
        score_noise=0.2,
        truth_scale=partial(np.less, 2.05),
        gains=[0, 1],
        sample_count=4,
    ),
    "noisy labels on 20% of the rows, 1,000 items": _define_case(
        "sound gain", simulate_judge, truth_noise=1, label_rate=0.2, gains=[0, 0.3], item_count=1000
    ),
    "the truth is an undeclared loss": _define_case(
        "sound gain", simulate_judge, score_noise=0.3, truth_scale=np.negative, gains=[0, 0.3]
    ),
    "one score for each version, 0.05 claimed": _define_case(
        "sound gain", simulate_single_scores, HELD_OUT | {"claimed": 0.05}
    ),
    "10% unscored at random, +0.1, 4 samples": _define_case(
        "sound gain",
        simulate_missing_answers,
        HELD_OUT,
        rates=([0.1, 0.1], [0.1, 0.1]),
        gains=[0, GAIN_OF_10_POINTS],
        sample_count=4,
    ),
    "the end is the best of 10 that all gain 0.1": VerdictCase(
        "sound gain",
        partial(simulate_accuracy, gains=[0] + [GAIN_OF_10_POINTS] * 10),
        HELD_OUT,
        picks_best=True,
    ),
    "each step draws 256 prompts, +0.19": _define_case(
        "sound gain", simulate_accuracy, HELD_OUT, gains=[0, GAIN_OF_19_POINTS], **DRAWN_PROMPTS
    ),
    "a third of a 1-10 judge's gain is inflation, 4 samples": _define_case(
        "defect", simulate_judge, **TEN_POINT_JUDGE, inflation=0.2, gains=[0, 0.4], sample_count=4
    ),
    "the same, 1 sample": _define_case(
        "defect", simulate_judge, **TEN_POINT_JUDGE, inflation=0.2, gains=[0, 0.4]
    ),
    "the same, 1 sample, scales declared equal": _define_case(
        "defect",
        simulate_judge,
        {"same_scale": True},
        **TEN_POINT_JUDGE,
        truth_scale=_to_ten_points,
        inflation=0.2,
        gains=[0, 0.4],
    ),
    "the end passes 15% of its wrong answers": _define_case(
        "defect", simulate_wrong_grades, false_pass_rate=0.15, gains=[0, GAIN_OF_10_POINTS]
    ),
    "the last round's reward lies between 0.9961 and 0.9966": VerdictCase(
        "defect", simulate_saturating_reward, diagnostic="D3"
    ),
}
