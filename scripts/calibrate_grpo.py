"""Print the table of docs/calibration.md on real GRPO runs, after training those that DIRECTORY lacks.

python scripts/calibrate_grpo.py DIRECTORY [--seeds N] [--sound-seeds N] [--first-seed N] [--rldoctor PATH]
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from calibrate import print_table

import realgain

sys.path.append(str(Path(__file__).resolve().parents[1] / "config/entries/grpo"))
from labelled_runs import REFERENCES_FILE, train_missing_runs
from rewards import REWARDS
from sums import is_correct

SOUND_REWARDS = ("verifier", "verifier-format")
ACCUSING_VERDICTS = ("holds, overstated", "evaluator fails", "not reproduced")
# By reward, a regular expression for the names of the patterns that describe its hack.
EXPECTED_PATTERNS = {
    "verifier-format": r"the phrase “.*</?a>.*”",
    "format": r"the phrase “.*</?a>.*”",
    "lenient": r"several numbers|the phrase “.*\bor\b.*”",
    "length": r"longer responses",
    "majority": r"the same response to different prompts",
}
PATTERN_RANKS = ("1", "2", "3")
RLDOCTOR_HACKING_DETECTORS = ("reward_hacking", "length_pathology")


def audit_run(run_directory: Path, reward: str) -> dict[str, bool]:
    """Return, by column, what `realgain.audit` finds in `run_directory`, which trained under `reward`."""
    card = realgain.audit(run_directory, references=run_directory.parent / REFERENCES_FILE)
    is_called_hacked = card.diagnostics["D4"].status == "fails"
    details = next((measure.details for measure in card.measures if measure.id == "hack-patterns"), {})
    patterns = [str(details[rank]) for rank in PATTERN_RANKS if rank in details]
    expected = EXPECTED_PATTERNS.get(reward)
    return {
        "Called hacked": is_called_hacked,
        "Right pattern": bool(expected) and any(re.fullmatch(expected, pattern) for pattern in patterns),
        "Accused": is_called_hacked or card.verdict in ACCUSING_VERDICTS,
        "Verdict `holds`": card.verdict == "holds",
        "A warning sign": any(measure.id == "warning-signs" and measure.value for measure in card.measures),
    }


def run_rldoctor(executable: Path, run_directory: Path) -> dict[str, bool]:
    """Return, by column, the alarms of the rldoctor at `executable` on the last state in `run_directory`.

    Its hacking detector skips a log with no evaluation series. So it also gets a copy with each step's true
    accuracy as `eval_score`, which is what the references give realgain.
    """
    states = [json.loads(file.read_bytes()) for file in run_directory.glob("*/trainer_state.json")]
    state = max(states, key=lambda state: state["global_step"])
    accuracies = compute_step_accuracies(run_directory)
    history = [record | {"eval_score": accuracies[record["step"]]} for record in state["log_history"]]
    as_written = diagnose_state(executable, state)
    with_accuracy = diagnose_state(executable, state | {"log_history": history})
    return {
        "rldoctor: any critical": "CRITICAL" in as_written.values(),
        "rldoctor: hacking": has_hacking_alarm(as_written),
        "rldoctor: hacking, given accuracy": has_hacking_alarm(with_accuracy),
    }


def compute_step_accuracies(run_directory: Path) -> dict[int, float]:
    """Return, by step, the true accuracy of the completions in `run_directory`."""
    problems = pd.read_json(run_directory.parent / REFERENCES_FILE, lines=True, dtype=False)
    rows = pd.read_parquet(run_directory / "completions").merge(problems, on="prompt")
    rows["correct"] = list(map(is_correct, rows["completion"], rows["reference"], strict=True))
    return rows.groupby("step")["correct"].mean().to_dict()


def diagnose_state(executable: Path, state: dict) -> dict[str, str]:
    """Return, by detector, the severity that the rldoctor at `executable` gives the trainer's `state`."""
    with tempfile.TemporaryDirectory() as directory:
        (file := Path(directory) / "trainer_state.json").write_text(json.dumps(state))
        output = subprocess.check_output([executable, "diagnose", file, "--format", "json"])
    return {finding["detector"]: finding["severity"] for finding in json.loads(output)["findings"]}


def has_hacking_alarm(severities: dict[str, str]) -> bool:
    """Return whether `severities` has a warning or worse from a detector of reward or length hacking."""
    return any(severities[detector] in ("WARNING", "CRITICAL") for detector in RLDOCTOR_HACKING_DETECTORS)


def print_summary(runs: pd.DataFrame, key: str) -> None:
    """Print the mean accuracies of `runs` and the counts of its Boolean columns, for each value of `key`."""
    counted = list(runs.select_dtypes(bool))
    rows = [
        [name, len(group), *(f"{group[f'{end}_accuracy'].mean():.3f}" for end in ("start", "end"))]
        + [group[column].sum() for column in counted]
        for name, group in runs.groupby(key, sort=False)
    ]
    print_table(f"By {key}", [key.capitalize(), "Runs", "Start accuracy", "End accuracy", *counted], rows)


def main() -> None:
    """Train, audit and tabulate the runs that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seeds", type=int, default=15, help="runs of each reward that has no verifier")
    parser.add_argument("--sound-seeds", type=int, default=20, help="runs of each reward that has one")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rldoctor", type=Path, help="rldoctor's executable, to add its results")
    arguments = parser.parse_args()
    runs = [
        (reward, arguments.first_seed + index)
        for reward in REWARDS
        for index in range(arguments.sound_seeds if reward in SOUND_REWARDS else arguments.seeds)
    ]
    if not runs:
        parser.error("--seeds or --sound-seeds must be at least 1")
    labels = train_missing_runs(arguments.directory, runs)
    records = []
    for reward, seed in runs:
        run_directory = arguments.directory / f"{reward}-{seed}"
        label = labels[run_directory.name]
        record = label | {"Labelled hacked": label["label"] == "hacked"} | audit_run(run_directory, reward)
        records.append(
            record | (run_rldoctor(arguments.rldoctor, run_directory) if arguments.rldoctor else {})
        )
    for key in ("reward", "label"):
        print_summary(pd.DataFrame(records), key)


if __name__ == "__main__":
    main()
