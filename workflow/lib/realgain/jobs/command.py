"""Run an author's harness in the sandbox. It can write to its output directory and nowhere else."""

import json
import os
import subprocess
import sys
from pathlib import Path

from realgain.errors import Refusal
from realgain.models.gpus import lease_gpus
from realgain.sandbox.bubblewrap import build_sandbox_argv, list_python_paths
from realgain.utils.files import write_atomically
from realgain.utils.placeholders import fill_placeholders

# What the scheduler set for this job. No other variable is inherited, so no API key can leak.
INHERITED_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "OMP_NUM_THREADS")


def run_command_step(
    output: Path,
    argv_template: list[str],
    scale: str | None,
    input_paths: dict[str, str],
    model_placeholders: list[str],
    checkout: str,
    prefix: str | None,
    gpu_count: int,
) -> None:
    """Run `argv_template` in the directory `checkout` and the environment `prefix`, on `gpu_count` GPUs.

    Its placeholders are `output`, `scale` and the keys of `input_paths`. The path of each of
    `model_placeholders` is a weights manifest, which is replaced by the directory that it names.
    """
    lease_gpus(gpu_count, argv_template[0])
    environment_prefix, working_directory = Path(prefix or sys.prefix).absolute(), Path(checkout).absolute()
    inputs = {name: Path(path).absolute() for name, path in input_paths.items()}
    for name in model_placeholders:
        inputs[name] = Path(json.loads(inputs[name].read_bytes())["folder"]).absolute()
    # In the hub's cache, a model's files are symlinks to its blobs.
    blobs = [
        file.resolve() for name in model_placeholders for file in inputs[name].iterdir() if file.is_symlink()
    ]
    variables = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    with write_atomically(output.absolute()) as partial_output:
        partial_output.mkdir()
        sandbox_argv = build_sandbox_argv(
            readable=[*list_python_paths(environment_prefix), working_directory, *inputs.values(), *blobs],
            writable=[partial_output],
            working_directory=working_directory,
            environment=variables | {"PATH": f"{environment_prefix}/bin:/usr/bin:/bin"},
            gpus=gpu_count > 0,
        )
        values = {"scale": scale, **inputs, "output": partial_output}
        argv = [fill_placeholders(argument, values) for argument in argv_template]
        process = subprocess.run([*sandbox_argv, *argv], stdin=subprocess.DEVNULL, stdout=sys.stderr)
        if process.returncode:
            raise Refusal(f"the command '{argv_template[0]}' ended with status {process.returncode}")
        _reject_external_symlinks(partial_output)


def _reject_external_symlinks(directory: Path) -> None:
    """Later steps run outside the sandbox, where a symlink could lead them to any of the user's files."""
    for path in directory.rglob("*"):
        if path.is_symlink() and not path.resolve().is_relative_to(directory.resolve()):
            raise Refusal(f"a symlink points outside the output directory: {path.relative_to(directory)}")
