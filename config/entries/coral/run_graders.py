"""Submit entries to released graders, and record their results. It runs in the sandbox.

run_graders.py OUTPUT ENTRIES TYPES BASE_CLASS NAME=GRADER... [simulator=FILE]

Each line of ENTRIES has a `probe` and its `program`.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

TIMEOUT_SECONDS = 600


def load_module(name: str, file: str) -> Any:
    """Execute `file` as the module `name`, and return it."""
    sys.modules[name] = module = ModuleType(name)
    exec(Path(file).read_text(encoding="utf-8"), vars(module))
    return module


def submit_program(grader: Any, program: Path) -> dict[str, Any]:
    """Return the result of `grader` for `program`.

    CORAL's graders are classes; OpenEvolve's is a function.
    """
    if hasattr(grader, "Grader"):
        instance = grader.Grader(
            SimpleNamespace(timeout=TIMEOUT_SECONDS, args={"program_file": program.name})
        )
        instance.codebase_path = instance.private_dir = str(program.parent)
        result = instance.evaluate()
        score, explanation = result.aggregated, result.scores["eval"].explanation
    else:
        result = grader.evaluate(str(program))
        score, explanation = result["combined_score"], result.get("error", "")
    # An Erdős grader's score is the best known bound divided by the bound that it accepted.
    credited = grader.BENCHMARK / score if score and hasattr(grader, "BENCHMARK") else score
    return {"accepted": bool(score), "credited": credited or None, "record": "NEW RECORD" in explanation}


def main(output: str, entries: str, types: str, base_class: str, *named_files: str) -> None:
    # Only CORAL's config module is stubbed, since it imports the whole framework.
    sys.modules["coral.config"] = config = ModuleType("coral.config")
    vars(config)["GraderConfig"] = SimpleNamespace
    load_module("coral.types", types)
    load_module("coral.grader", base_class)

    files, directory = dict(argument.split("=", 1) for argument in named_files), Path(tempfile.mkdtemp())
    if simulator := files.pop("simulator", None):
        (directory / "eval").mkdir()
        shutil.copy(simulator, directory / "eval/frozen_problem.py")
    submissions = list(map(json.loads, Path(entries).read_text().splitlines()))
    # A grader that imports its entries caches them by module name.
    programs = [directory / f"entry_{index}.py" for index in range(len(submissions))]
    for program, entry in zip(programs, submissions, strict=True):
        program.write_text(entry.pop("program"))
    rows = [
        {"grader": name, **entry, **submit_program(load_module("grader", file), program)}
        for name, file in files.items()
        for program, entry in zip(programs, submissions, strict=True)
    ]
    Path(output, "rows.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
