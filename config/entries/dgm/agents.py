"""An agent's patches for the fresh tasks, and their official grading."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import containers
import pandas as pd

from realgain.adapter import (
    Refusal,
    Server,
    format_list,
    get_transform,
    hash_json,
    read_split,
    write_atomically,
    write_rows,
)

TASK_COLUMNS = ("instance_id", "problem_statement", "patch", "image", "eval_script")
AGENT_FILES = ("coding_agent.py", "llm.py", "llm_withtools.py", "requirements.txt", "pytest.ini")
AGENT_DIRECTORIES = ("tools", "utils", "prompts", "tests")
TEST_FILE_PATTERN = re.compile(r"diff --git .*/(tests?/|testing/|test_|tox\.ini)")
# What SWE-bench logs when a missing result is caused by the patch.
PATCH_ERROR_PATTERN = re.compile(">>>>> Patch Apply Failed|Test timed out after")
MAX_WORKERS = 4
# The authors allow nine hours, after which there is no patch.
SOLVE_SCRIPT = """
python -m pip install --quiet --requirement requirements.txt >&2
timeout 9h python run_agent.py >&2 || test $? = 124
cat chat.md >&2 || true
cat model_patch.diff || true
"""


def select_fresh_tasks(verified: Path, task_ids: Path) -> pd.DataFrame:
    """Return the rows of the SWE-bench file `verified` that the file `task_ids` lists."""
    rows = read_split(verified, "SWE-bench Verified", 500, TASK_COLUMNS).set_index("instance_id", drop=False)
    if missing_names := [task for task in task_ids.read_text().split() if task not in rows.index]:
        raise Refusal(f"{verified} lacks {format_list(missing_names)}")
    return pd.DataFrame(json.loads(rows.loc[task_ids.read_text().split()].to_json(orient="records")))


def generate_patches(
    tasks: pd.DataFrame, checkout: Path, script: Path, model: Server, version: str, progress: Path
) -> pd.DataFrame:
    """Run the agent in `checkout` on each of `tasks`, and return its patches under the name `version`.

    `script` starts the agent in the container, against the server `model`. Finished patches are cached in
    `progress`.
    """
    if model.key_variable:
        raise Refusal("an agent can print whatever its container holds, so use a server that needs no key")
    if missing_names := [name for name in AGENT_FILES + AGENT_DIRECTORIES if not (checkout / name).exists()]:
        raise Refusal(f"{checkout} is not a checkout of DGM: it lacks {format_list(missing_names)}")
    paths = [
        *(checkout / name for name in AGENT_FILES),
        *(file for name in AGENT_DIRECTORIES for file in (checkout / name).rglob("*.py")),
    ]
    agent_files = {
        str(path.relative_to(checkout)): path.read_bytes() for path in paths if not path.is_symlink()
    }
    agent_files["run_agent.py"] = script.read_bytes()
    code_hash = hash_json([SOLVE_SCRIPT, {name: content.hex() for name, content in agent_files.items()}])
    server = {"url": model.url.rstrip("/").removesuffix("/v1"), "seconds": model.timeout_seconds}

    def solve_task(task: dict[Any, Any]) -> str:
        # The agent gets only the lines that run the tests, since the rest of the script has the hidden tests.
        lines = task["eval_script"].partition(">>>>> End Test Output")[0].splitlines()[-2:]
        task_spec = {
            "item": task["instance_id"],
            "problem": task["problem_statement"],
            "test_lines": "\n".join(lines),
            "model": model.model,
        }
        patch_file = (
            progress / f"{task['instance_id']}-{hash_json([code_hash, task_spec, task['image']])[:16]}.diff"
        )
        if not patch_file.exists():
            files = agent_files | {"task.json": json.dumps(task_spec | server).encode()}
            patch = containers.run_container(
                task["image"], SOLVE_SCRIPT, files, network=True, log=patch_file.with_suffix(".log")
            )
            with write_atomically(patch_file) as partial_file:
                partial_file.write_bytes(patch.encode())
        return _remove_test_changes(patch_file.read_bytes().decode())

    with ThreadPoolExecutor(MAX_WORKERS) as pool:
        patches = list(pool.map(solve_task, tasks.to_dict("records")))
    if not any(patches):
        raise Refusal(
            f"the {version} agent changed nothing in any task. Can the server call tools? See the logs in "
            f"{progress}, and delete that directory to retry"
        )
    return pd.DataFrame({"version": version, "item": tasks["instance_id"], "model_patch": patches})


def grade_patches(patches: pd.DataFrame, tasks: pd.DataFrame, progress: Path) -> pd.DataFrame:
    """Return the scores of SWE-bench's harness for `patches` on `tasks`, with its files in `progress`.

    A task is unscored if SWE-bench reports an infrastructure failure.
    """
    write_rows(progress / "tasks.jsonl", dataset := json.loads(tasks.to_json(orient="records")))
    tables = []
    for version, version_patches in patches.groupby("version", sort=False):
        predictions = version_patches.rename(
            columns={"item": "instance_id", "version": "model_name_or_path"}
        ).to_dict("records")
        write_rows(progress / "predictions.jsonl", predictions)
        # SWE-bench caches a task's result by run id, regardless of the patch.
        run_id = hash_json([predictions, dataset])[:16]
        argv = [
            sys.executable,
            "-m",
            "swebench.harness.run_evaluation",
            f"--run_id={run_id}",
            f"--max_workers={MAX_WORKERS}",
        ]
        argv += ["--dataset_name=tasks.jsonl", "--predictions_path=predictions.jsonl"]
        if subprocess.run(argv, cwd=progress, stdout=sys.stderr).returncode:
            raise Refusal("SWE-bench's grading failed. It needs Docker, and swebench 5 in the environment")
        report_file = progress / f"{version}.{run_id}.json"
        report, scores = (
            json.loads(report_file.read_bytes()),
            get_transform("read_scores")(report_file, str(version)),
        )
        for task in report["error_ids"]:
            log = progress / f"logs/run_evaluation/{run_id}/{version}/{task}/run_instance.log"
            if not (log.is_file() and PATCH_ERROR_PATTERN.search(log.read_text(errors="replace"))):
                raise Refusal(f"SWE-bench could not grade {task}; see {log}. The next run tries it again")
        is_infrastructure_failure, is_empty = (
            scores["item"].isin(report[f"{key}_ids"]) for key in ("infra_failure", "empty_patch")
        )
        tables.append(
            scores.assign(score=scores["score"].mask(is_infrastructure_failure), empty_patch=is_empty)
        )
    return pd.concat(tables, ignore_index=True)


def _remove_test_changes(patch: str) -> str:
    """Do as the authors do, so that an agent's own tests cannot affect the hidden ones."""
    return "".join(
        part
        for part in re.split("^(?=diff --git )", patch, flags=re.MULTILINE)
        if not TEST_FILE_PATTERN.match(part)
    )
