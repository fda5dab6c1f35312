"""Create a project: an entry to edit, and its JSON schema for editors."""

import json
import shutil
from pathlib import Path

from realgain.entries.functions import WORKFLOW_DIRECTORY
from realgain.entries.schema import Entry
from realgain.errors import Refusal
from realgain.pipeline.discovery import validate_entry_id
from realgain.simulation.loops import SimulatedLoop, simulate_loop
from realgain.utils.files import write_atomically


def create_project(project: Path, name: str, template: str) -> Path:
    """Create the entry `name` from `template` in the directory `project`, and return its entry.yaml."""
    directory = project / "config/entries" / name
    validate_entry_id(name, directory)
    if directory.exists():
        raise Refusal(f"{directory} already exists; choose another id with --name")
    try:
        with write_atomically(directory) as partial_directory:
            partial_directory.mkdir()
            for file in (WORKFLOW_DIRECTORY / "config/templates" / template).iterdir():
                shutil.copyfile(file, partial_directory / file.name)
            (partial_directory / "entry.schema.json").write_text(
                json.dumps(Entry.model_json_schema(), indent=1) + "\n"
            )
            if template == "scores":
                _write_example_scores(partial_directory / "scores.csv")
    except OSError as error:
        raise Refusal(f"{directory} could not be written: {error.strerror}") from error
    return directory / "entry.yaml"


def _write_example_scores(file: Path) -> None:
    rows = simulate_loop(SimulatedLoop(gain=0.3, inflation=0.5), items=100, seed=0, rounds=4, samples=3)
    for column in ("version", "evaluator"):
        rows[column] = "simulated_" + rows[column].astype(str)
    rows.round(3).to_csv(file, index=False)
