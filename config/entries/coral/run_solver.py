"""Run the released Erdős solver. It runs in the sandbox: run_solver.py SOLVER SCALE OUTPUT"""

import json
import sys
from pathlib import Path
from typing import Any

TIME_LIMIT_STATEMENT = "TIME_LIMIT = 950.0"
SHORT_TIME_LIMIT_SECONDS = 20


def main(solver: str, scale: str, output: str) -> None:
    source = Path(solver).read_text(encoding="utf-8")
    if TIME_LIMIT_STATEMENT not in source:
        sys.exit(f"the solver does not set {TIME_LIMIT_STATEMENT}")
    if scale != "full":
        source = source.replace(TIME_LIMIT_STATEMENT, f"TIME_LIMIT = {SHORT_TIME_LIMIT_SECONDS}")
    namespace: dict[str, Any] = {"__name__": "solver"}
    exec(source, namespace)
    heights, reported, steps = namespace["run"]()
    vectors = {"height": heights, "start": namespace["together_ai_init"](steps)}
    solution = {name: list(map(float, vector)) for name, vector in vectors.items()}
    Path(output, "solution.json").write_text(json.dumps(solution | {"reported": float(reported)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
