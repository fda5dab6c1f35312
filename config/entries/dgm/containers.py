"""Run a script in a task's Docker image. The agents' code and the model's run nowhere else."""

import io
import shutil
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path

from realgain.adapter import Refusal


def run_container(
    image: str, script: str, files: Mapping[str, bytes], *, network: bool, log: Path | None = None
) -> str:
    """Run the bash `script` in the Docker `image`, and return its stdout.

    `files` are copied to /dgm, the working directory, and nothing of the host is mounted. `network` enables
    the network, and `log` receives stderr.
    """
    if not shutil.which("docker"):
        raise Refusal("SWE-bench's tasks run in containers, and Docker is not installed")
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    argv = [
        "docker",
        "run",
        "--rm",
        "--interactive",
        "--label=realgain",
        "--memory=16g",
        "--pids-limit=4096",
    ]
    if not network:
        argv.append("--network=none")
    unpack_script = "mkdir -p /dgm; cd /dgm; tar -x --no-same-owner; exec </dev/null\n"
    process = subprocess.run(
        [*argv, "--", image, "bash", "-ec", unpack_script + script],
        input=archive.getvalue(),
        capture_output=True,
    )
    if log:
        log.write_bytes(process.stderr)
    if process.returncode:
        last_error_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(
            f"a container of {image} exited with status {process.returncode}: {last_error_line[:300]}"
        )
    return process.stdout.decode(errors="replace")
