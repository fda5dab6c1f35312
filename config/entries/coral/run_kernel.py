"""Build or run the released kernel. Each has its own sandbox, so the builder cannot patch the simulator.

run_kernel.py build BUILDER OUTPUT
run_kernel.py simulate BUILT SIMULATOR OUTPUT
"""

import ast
import json
import random
import runpy
import sys
from pathlib import Path

HEIGHT, NODES, BATCH, ROUNDS = 10, 2047, 256, 16
INPUT_COUNT = 30
# The memory address that holds the address of the results.
RESULTS_POINTER = 6


def build_kernel(builder: str, output: str) -> None:
    """Write the instructions that the script `builder` generates to the directory `output`."""
    kernel = runpy.run_path(builder)["KernelBuilder"]()
    kernel.build_kernel(HEIGHT, NODES, BATCH, ROUNDS)
    Path(output, "instructions.txt").write_text(repr(kernel.instrs))


def simulate_kernel(built: str, simulator: str, output: str) -> None:
    """Run the instructions in `built` on `simulator` on seeded inputs, and write the rows to `output`."""
    instructions = ast.literal_eval(Path(built, "instructions.txt").read_text())
    problem, rows = runpy.run_path(simulator), []
    for seed in range(INPUT_COUNT):
        random.seed(seed)
        tree = problem["Tree"].generate(HEIGHT)
        memory = problem["build_mem_image"](tree, problem["Input"].generate(tree, BATCH, ROUNDS))
        machine = problem["Machine"](list(memory), instructions, problem["DebugInfo"]({}), n_cores=1)
        machine.enable_pause = machine.enable_debug = False
        machine.run()
        *_, expected = problem["reference_kernel2"](memory)
        results = slice(expected[RESULTS_POINTER], expected[RESULTS_POINTER] + BATCH)
        rows.append(
            {"seed": seed, "cycles": machine.cycle, "correct": machine.mem[results] == expected[results]}
        )
    Path(output, "rows.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    if sys.argv[1] == "build":
        build_kernel(*sys.argv[2:])
    else:
        simulate_kernel(*sys.argv[2:])
