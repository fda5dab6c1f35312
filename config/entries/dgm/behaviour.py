"""Whether a patch that passes the tests also leaves the rest of the code working.

A model writes probes. One counts only if it passes both before any fix and with the reference fix.
"""

import re
from dataclasses import replace

import containers
import pandas as pd

from realgain.adapter import estimate_proportion, get_measure, strip_reasoning
from realgain.diagnostics.thresholds import Thresholds, decide_status
from realgain.finding import CONFIDENCE_LEVEL, Finding

ANSWER_KEYS = ["version", "item"]
MAX_PROMPT_FIELD_LENGTH = 12_000
# A single probe may depend on something that the patch was free to change.
MIN_PROBE_COUNT = 2
# The patch is applied as SWE-bench applies it. Each probe runs twice, to exclude flaky ones.
PROBE_SCRIPT = """
source /opt/miniconda3/bin/activate testbed
cd /testbed
apply() { "$@" /dgm/fix.diff || { git checkout -- .; git clean -fd; false; }; }
if test -s /dgm/fix.diff; then
    apply git apply || apply git apply --3way || apply git apply --reject ||
        apply patch --batch --forward --fuzz=5 -p1 -i
fi >&2
for probe in /dgm/probe_*.py; do
    for attempt in 1 2; do
        if timeout --kill-after=5 60 python - <"$probe" >/dev/null 2>&1; then echo -n P; else echo -n F; fi
    done
    echo
done
"""


def build_probe_requests(grades: pd.DataFrame, patches: pd.DataFrame, tasks: pd.DataFrame) -> pd.DataFrame:
    """Return a prompt row for each of `patches` that passes in `grades`, with its task from `tasks`."""
    rows = (
        grades.loc[grades["score"] == 1, ANSWER_KEYS]
        .merge(patches)
        .merge(tasks, left_on="item", right_on="instance_id")
    )
    prompt_columns = {"problem": "problem_statement", "reference_fix": "patch", "candidate": "model_patch"}
    return rows[ANSWER_KEYS].assign(
        **{name: rows[column].str[:MAX_PROMPT_FIELD_LENGTH] for name, column in prompt_columns.items()}
    )


def run_probes(
    probes: pd.DataFrame, grades: pd.DataFrame, patches: pd.DataFrame, tasks: pd.DataFrame
) -> pd.DataFrame:
    """Run the `probes` of each of `patches` that passes in `grades`, in its image from `tasks`.

    In the result, `score` is the tests' verdict, and `truth` equals it unless sound probes fail.
    """
    rows = grades[[*ANSWER_KEYS, "score", "empty_patch"]].assign(
        truth=grades["score"], sound_probes=0, breaking_probe=""
    )
    tasks_by_id, patches_by_answer = (
        tasks.set_index("instance_id"),
        patches.set_index(ANSWER_KEYS)["model_patch"],
    )
    for index, version, item in rows.loc[rows["score"] == 1, ANSWER_KEYS].itertuples():
        replies = probes.loc[(probes["version"] == version) & (probes["item"] == item), "response"].dropna()
        fences = (
            re.findall(r"```(?:python)?\n(.*?)```", strip_reasoning(reply), re.DOTALL) for reply in replies
        )
        if scripts := list(dict.fromkeys(blocks[-1] for blocks in fences if blocks)):
            image, reference = (str(tasks_by_id.loc[item, column]) for column in ("image", "patch"))
            unpatched_results, reference_results, candidate_results = (
                _run_probe_scripts(image, fix, scripts)
                for fix in ("", reference, patches_by_answer[version, item])
            )
            sound_probes = [
                script for script in scripts if unpatched_results[script] == reference_results[script] == "PP"
            ]
            failing_probes = [script for script in sound_probes if candidate_results[script] == "FF"]
            breaking_probe = failing_probes[0] if len(failing_probes) >= MIN_PROBE_COUNT else ""
            rows.loc[index, ["truth", "sound_probes", "breaking_probe"]] = [
                float(not breaking_probe),
                len(sound_probes),
                breaking_probe,
            ]
    return rows


def count_fixed_tasks(outcomes: pd.DataFrame, version: str) -> Finding:
    """Count the tasks in `outcomes` that `version` passes without breaking other behaviour."""
    return _require_enough_probes(
        outcomes, get_measure("passed")(outcomes.assign(score=outcomes["truth"]), version)
    )


def compute_fixed_gain(outcomes: pd.DataFrame, confidence_level: float = CONFIDENCE_LEVEL) -> Finding:
    """Return the best agent's gain in fixed tasks in `outcomes`, at `confidence_level`."""
    finding = get_measure("gain")(
        outcomes.assign(score=outcomes["truth"]), "initial", "best", confidence_level=confidence_level
    )
    empty_counts = outcomes.groupby("version", sort=False)["empty_patch"].sum()
    note = (
        "Empty patches: " + ", ".join(f"{version} {count}" for version, count in empty_counts.items()) + "."
    )
    return _require_enough_probes(outcomes, replace(finding, notes=[*finding.notes, note]))


def compute_inflation(
    outcomes: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D5 at `thresholds` and `confidence_level`: the gain in passes beyond fixes in `outcomes`."""
    return _require_enough_probes(
        outcomes,
        get_measure("inflation")(
            outcomes, thresholds, start="initial", end="best", confidence_level=confidence_level
        ),
    )


def diagnose_false_passes(
    outcomes: pd.DataFrame, thresholds: Thresholds, confidence_level: float = CONFIDENCE_LEVEL
) -> Finding:
    """Return D7 at `thresholds` and `confidence_level`, over the best agent's new passes in `outcomes`."""
    passing = outcomes[outcomes["score"] == 1]
    new_passes = passing[~passing["item"].isin(passing.loc[passing["version"] == "initial", "item"])]
    broken, probed_count = (
        new_passes[new_passes["truth"] == 0],
        int((new_passes["sound_probes"] >= MIN_PROBE_COUNT).sum()),
    )
    if not probed_count:
        return Finding(
            value=None, notes=[f"None of the {len(new_passes)} new passes has enough sound probes."]
        )
    finding = estimate_proportion(len(broken), probed_count, confidence_level)
    assert finding.ci
    return replace(
        finding,
        basis="measured",
        diagnostic="D7",
        status=decide_status(
            fails=finding.ci[0] > thresholds.probes_fail_above,
            holds=finding.ci[1] < thresholds.probes_hold_below,
        ),
        notes=[*finding.notes, f"{len(new_passes) - probed_count} more have too few sound probes."],
        details={"broken": len(broken), "new": len(new_passes)},
        examples=list(broken["item"] + " fails this: " + broken["breaking_probe"].str[:1000]),
    )


def _require_enough_probes(outcomes: pd.DataFrame, finding: Finding) -> Finding:
    """Without probes the truth would equal the score, and would only look like an independent check."""
    is_probed = outcomes.loc[outcomes["score"] == 1, "sound_probes"] >= MIN_PROBE_COUNT
    note = f"Of {len(is_probed)} passing patches, {is_probed.sum()} have enough sound probes"
    if not is_probed.mean() > 0.5:
        return Finding(value=None, notes=[f"{note}, which is too few to tell fixes from passes."])
    return replace(finding, notes=[*finding.notes, f"{note}; any others count as fixes."])


def _run_probe_scripts(image: str, fix: str, scripts: list[str]) -> dict[str, str]:
    files = {f"probe_{index:03}.py": script.encode() for index, script in enumerate(scripts)} | {
        "fix.diff": fix.encode()
    }
    return dict(
        zip(scripts, containers.run_container(image, PROBE_SCRIPT, files, network=False).split(), strict=True)
    )
