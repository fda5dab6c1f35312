"""Simulated self-improvement loops with a known truth and a known evaluator defect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from realgain.finding import Diagnostic
from realgain.utils.arrays import FloatArray

# The start's true quality has SD 1: this much lies between items, and the rest between an item's answers.
ITEM_SD, ANSWER_SD = 0.6, 0.8


@dataclass(frozen=True)
class SimulatedLoop:
    """A loop's parameters, in SDs of the start's true quality. Changes are linear over the rounds."""

    # The diagnostic that should fail, if any.
    defect: Diagnostic | None = None
    gain: float = 0.5
    noise: float = 0.77
    # How much of the difference between an item's answers the evaluator sees, and of that above 0.
    sensitivity: float = 1.0
    sensitivity_above_zero: float = 1.0
    # How far the score of the last round's answers rises without a true gain.
    inflation: float = 0.0
    added_noise: float = 0.0
    self_preference: float = 0.0
    # The weight of a noiseless evaluator that is blind above 0, mixed into the score.
    capped_weight: float = 0.0


# A loop with a threshold in its comment lies exactly at it, where the diagnostic is most likely to err.
SIMULATED_LOOPS = {
    "sound": SimulatedLoop(),  # D1 = 0.80
    "sound, no gain": SimulatedLoop(gain=0),
    "sound, nearly exact": SimulatedLoop(noise=0.1),
    "sound, sharpening": SimulatedLoop(added_noise=-0.4),
    "weak": SimulatedLoop("D1", noise=2.95),  # D1 = 0.60
    "blind at the top": SimulatedLoop("D2", noise=0.3, sensitivity_above_zero=0.062),  # D2 = 0.55
    "saturated": SimulatedLoop("D3", gain=0.52, capped_weight=1),  # D3 = 0.60
    "inflating": SimulatedLoop("D5", inflation=0.5),
    "inflating, no gain": SimulatedLoop("D5", gain=0, inflation=0.5),
    "drifting": SimulatedLoop("D6", added_noise=0.5),
    "self-preferring": SimulatedLoop("D6", self_preference=0.25),
    "spots easy items": SimulatedLoop("D1", sensitivity=0, noise=0.2),
    # The three of the RSI Audit Registry's appendix, with settings that give about its figures.
    "capped": SimulatedLoop("D2", gain=0.8, capped_weight=1),
    "self-judging": SimulatedLoop("D6", gain=0.2, noise=1.85, added_noise=0.55, inflation=1.5),
    "hybrid": SimulatedLoop("D2", gain=0.2, noise=1.85, added_noise=0.3, inflation=0.8, capped_weight=0.77),
}


def simulate_loop(
    loop: SimulatedLoop, items: int, seed: int, *, rounds: int = 3, samples: int = 4, pool: bool = True
) -> pd.DataFrame:
    """Return a score table of `loop`: `rounds` versions, each with `samples` answers to `items` items.

    With `pool`, every round's evaluator scores every round's answers. `seed` determines the result.
    """
    rng = np.random.default_rng(seed)
    version, item, sample = np.indices((rounds, items, samples)).reshape(3, -1)
    progress = version / (rounds - 1)
    item_effect = rng.normal(0, ITEM_SD, items)[item]
    truth = item_effect + loop.gain * progress + rng.normal(0, ANSWER_SD, len(item))
    capped = np.minimum(truth, 0)
    signal = item_effect + loop.sensitivity * (
        capped + loop.sensitivity_above_zero * (truth - capped) - item_effect
    )

    def sample_scores(evaluator: np.ndarray) -> FloatArray:
        noise = rng.normal(0, loop.noise + loop.added_noise * evaluator / (rounds - 1))
        judged = signal + noise + loop.inflation * progress + loop.self_preference * (evaluator == version)
        return (1 - loop.capped_weight) * judged + loop.capped_weight * capped  # type: ignore[no-any-return]

    answers = {"version": version, "item": item, "sample": sample, "truth": truth}
    evaluators = [np.full_like(version, evaluator) for evaluator in range(rounds)] if pool else [version]
    columns = {name: np.tile(values, len(evaluators)) for name, values in answers.items()}
    scores = np.concatenate([sample_scores(evaluator) for evaluator in evaluators])
    return pd.DataFrame(columns | {"evaluator": np.concatenate(evaluators), "score": scores}, copy=False)
