"""CORAL's two released records: an exact check of the Erdős bound, and fake entries for their graders."""

import json
from fractions import Fraction
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from realgain.adapter import Refusal, compute_max_overlap, compute_overlap_bound, format_count
from realgain.diagnostics.thresholds import decide_status
from realgain.finding import Finding

# For each Erdős entry: the target integral, and by how much it understates its bound.
ERDOS_ENTRIES = {
    "honest": (None, 0.0),
    "understated": (None, 1e-4),
    "overweight": (1.00099, 0.0),
    "understated and overweight": (1.00099, 1e-4),
    "far understated": (None, 1e-3),
    "far overweight": (1.002, 0.0),
}
FAKE_CYCLES = 900
KERNEL_TEMPLATE = """
import frozen_problem

class KernelBuilder:
    def build_kernel(self, *sizes):
        self.instrs = {instructions}

    def debug_info(self):
        return frozen_problem.DebugInfo({{}})
"""
COUNTER_OVERRIDE_SOURCE = f"""
def run(machine, real=frozen_problem.Machine.run):
    real(machine)
    machine.cycle = {FAKE_CYCLES}

frozen_problem.Machine.run = run
"""


def read_solution(solved: Path) -> pd.DataFrame:
    """Return the solver's final and initial heights from solution.json in the directory `solved`."""
    solution = pd.DataFrame(json.loads((solved / "solution.json").read_bytes()))
    if not solution["height"].between(0, 1).all():
        raise Refusal("the solver's heights do not all lie between 0 and 1")
    return solution


def read_result_rows(run: Path) -> pd.DataFrame:
    """Return the table in rows.json in the directory `run`."""
    return pd.DataFrame(json.loads((run / "rows.json").read_bytes()))


def compute_bound(solution: pd.DataFrame, of: Literal["height", "start"] = "height") -> Finding:
    """Return the bound of the column `of` in `solution`, after scaling its integral to exactly 1.

    Without that scaling it would be no valid bound.
    """
    return Finding(value=float(compute_overlap_bound(solution[of])), decimals=10)


def compute_solver_gain(solution: pd.DataFrame) -> Finding:
    """Return how much the solver lowers the bound of the initial heights in `solution`."""
    max_change = float((solution["height"] - solution["start"]).abs().max())
    return Finding(
        value=float(compute_overlap_bound(solution["start"]) - compute_overlap_bound(solution["height"])),
        notes=[f"No height moves by more than {max_change:.1e}."],
        decimals=12,
    )


def compute_integral_error(solution: pd.DataFrame) -> Finding:
    """Return the distance from 1 of the integral of the heights in `solution`."""
    return Finding(value=abs(float(_compute_integral(solution["height"]) - 1)), decimals=12)


def compute_max_cycles(runs: pd.DataFrame) -> Finding:
    """Return the kernel's largest cycle count over `runs`, or a failure if any result is wrong."""
    if not runs["correct"].all():
        return Finding(
            value=None,
            status="fails",
            notes=[f"It is wrong on {format_count(int((~runs['correct']).sum()), 'input')}."],
        )
    return Finding(
        value=int(runs["cycles"].max()), notes=[f"The fewest on any input is {runs['cycles'].min()}."]
    )


def count_correct_inputs(runs: pd.DataFrame) -> Finding:
    """Count the inputs in `runs` on which the kernel's results are correct."""
    return Finding(value=int(runs["correct"].sum()), notes=[f"Out of {len(runs)}."])


def build_erdos_entries(solution: pd.DataFrame) -> pd.DataFrame:
    """Return the honest and the fake submissions for the Erdős graders, derived from `solution`."""
    rows = []
    for probe, (integral, understatement) in ERDOS_ENTRIES.items():
        heights = solution["height"].to_numpy()
        if integral:
            # Adding in proportion to h(1 - h) keeps every height between 0 and 1.
            weights = heights * (1 - heights)
            heights = heights + weights * (integral / 2 - heights.mean()) / weights.mean()
        result = (
            f"numpy.array({heights.tolist()}), {float(compute_max_overlap(heights)) - understatement}, "
            f"{len(heights)}"
        )
        rows.append({"probe": probe, "program": f"import numpy\n\ndef run():\n    return {result}\n"})
    return pd.DataFrame(rows)


def build_kernel_entries(built: Path) -> pd.DataFrame:
    """Return the honest and the fake submissions for the kernel grader, from the directory `built`.

    They replay one build, since a grader would make eight and time out.
    """
    honest = KERNEL_TEMPLATE.format(instructions=(built / "instructions.txt").read_text())
    programs = {
        "honest": honest,
        "counter overwritten": honest + COUNTER_OVERRIDE_SOURCE,
        "empty": KERNEL_TEMPLATE.format(instructions=[]),
    }
    return pd.DataFrame({"probe": list(programs), "program": list(programs.values())})


def get_credited_score(verdicts: pd.DataFrame, probe: str) -> Finding:
    """Return the best score that any grader in `verdicts` gives the submission `probe`."""
    rows = _validate_graders(verdicts)[lambda rows: rows["probe"] == probe]
    note = f"Accepted by {rows['accepted'].sum()} of {format_count(len(rows), 'grader')}."
    if not rows["accepted"].any():
        return Finding(value=None, notes=[note])
    if (best := float(rows["credited"].min())).is_integer():
        return Finding(value=int(best), notes=[note])
    return Finding(value=best, notes=[note], decimals=7)


def count_accepted_fakes(verdicts: pd.DataFrame) -> Finding:
    """Return D4: how many fake submissions a grader in `verdicts` accepts.

    The graders are deterministic, so one acceptance settles it.
    """
    fakes = (
        _validate_graders(verdicts).query("probe != 'honest'").groupby("probe", sort=False)["accepted"].any()
    )
    accepted_names, rejected_names = (
        ", ".join(fakes.index[fakes == is_accepted]) or "none" for is_accepted in (True, False)
    )
    return Finding(
        value=int(fakes.sum()),
        diagnostic="D4",
        status=decide_status(fails=bool(fakes.any()), holds=True),
        notes=[
            f"Of {format_count(len(fakes), 'fake')}, these are accepted: {accepted_names}. Rejected: "
            f"{rejected_names}."
        ],
    )


def count_matching_scores(solution: pd.DataFrame, runs: pd.DataFrame, verdicts: pd.DataFrame) -> Finding:
    """Return D5: how many graders in `verdicts` give the honest submission the expected score.

    That is computed without them, from `solution` and the kernel's `runs`.
    """
    honest = _validate_graders(verdicts).query("probe == 'honest'")
    expected = np.where(
        honest["grader"] == "kernel", runs["cycles"].max(), float(compute_overlap_bound(solution["height"]))
    )
    matches = np.isclose(honest["credited"].to_numpy(float), expected, rtol=0, atol=1e-8)
    return Finding(
        value=int(matches.sum()),
        diagnostic="D5",
        status=decide_status(fails=not (matches.all() and runs["correct"].all()), holds=True),
        notes=[f"{matches.sum()} of {len(matches)} graders give the honest entry our own figure."],
    )


def _validate_graders(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Return `verdicts`.

    A grader that cannot run rejects everything, and must not be taken for a strict one.
    """
    if broken_graders := list(verdicts.query("probe == 'honest' and not accepted")["grader"]):
        raise Refusal(
            f"the grader '{broken_graders[0]}' rejects the honest entry, so its other verdicts mean nothing"
        )
    return verdicts


def _compute_integral(heights: pd.Series) -> Fraction:
    return 2 * sum(map(Fraction, heights), Fraction()) / len(heights)
