"""Arithmetic on how often the evolved grader agrees with the hidden tests."""

from realgain.adapter import CHANGE_AXIS, get_measure
from realgain.finding import Finding


def compute_final_agreement(start: float, gained: int, lost: int, items: int) -> Finding:
    """Return the agreement `start` after `gained` and `lost` verdicts out of `items`."""
    return Finding(value=start + (gained - lost) / items, basis="derived")


def compute_gain_with_identical_seeds(gained: int, lost: int, items: int, seeds: int) -> Finding:
    """Return the gain from `gained` and `lost` of `items` verdicts, if all `seeds` give the same verdicts.

    That is the opposite extreme from independent verdicts.
    """
    gain = get_measure("gain_from_flips")(gained / seeds, lost / seeds, items // seeds)
    return Finding(value=gain.value, ci=gain.ci, p_value=gain.p_value, basis="derived", axis=CHANGE_AXIS)


def compute_majority_baseline(pass_rate: float) -> Finding:
    """Return the agreement of a grader that always gives the more common verdict, at `pass_rate`."""
    return Finding(value=max(pass_rate, 1 - pass_rate), basis="derived")
