"""Build the bubblewrap command line: no network, a private PID namespace, only the listed files."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from realgain.errors import Refusal

# Not /tmp, which may contain the Python environment that is mounted.
SCRATCH_DIRECTORY = "/scratch"
SYSTEM_PATHS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
# The driver and NCCL read the hardware topology, and trainers look up localhost.
GPU_PATHS = ("/sys", "/etc/hosts")


def build_sandbox_argv(
    *,
    readable: Iterable[Path] = (),
    writable: Iterable[Path] = (),
    hidden: Iterable[Path] = (),
    working_directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
    gpus: bool = False,
    scratch_bytes: int | None = None,
    as_pid_1: bool = False,
) -> list[str]:
    """Return the argv prefix that runs a command in a sandbox.

    `readable` and `writable` are mounted at their own paths, and the directories in `hidden` appear empty.
    The command starts in `working_directory`, with `environment` added to a minimal one. `gpus` exposes the
    NVIDIA devices, and `as_pid_1` makes the command the init process. With `scratch_bytes`, the root is
    read-only, and SCRATCH_DIRECTORY, the default working directory, is a tmpfs of that size.
    """
    if not (bwrap := shutil.which("bwrap")):
        raise Refusal(
            "untrusted code runs only in a sandbox, and bubblewrap is not installed. "
            "On Linux, install it (apt install bubblewrap, dnf install bubblewrap, or from conda-forge)"
        )
    argv = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"]
    if as_pid_1:
        argv.append("--as-pid-1")
    # Root may change the kernel's settings through a writable /proc, even without capabilities.
    argv += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    scratch_directory = "/tmp" if scratch_bytes is None else SCRATCH_DIRECTORY
    if scratch_bytes:
        argv += ["--size", str(scratch_bytes)]
    argv += ["--tmpfs", scratch_directory]
    for system_path in (*SYSTEM_PATHS, *GPU_PATHS) if gpus else SYSTEM_PATHS:
        argv += ["--ro-bind-try", system_path, system_path]
    devices = Path("/dev").glob("nvidia*") if gpus else ()
    readable = list(readable)
    # Python finds its library by following links, so a link to a file that is visible anyway stays a link.
    visible_paths = [*map(Path, SYSTEM_PATHS), *readable]
    for link in [path for path in readable if path.is_symlink() and path.is_file()]:
        is_covered = any(link != path and link.is_relative_to(path) for path in visible_paths)
        if not is_covered and any(map(link.resolve().is_relative_to, visible_paths)):
            argv += ["--symlink", str(link.resolve()), str(link.absolute())]
            readable.remove(link)
    for flag, paths in (("--ro-bind", readable), ("--bind", writable), ("--dev-bind", devices)):
        for path in paths:
            argv += [flag, str(path.absolute()), str(path.absolute())]
    for path in filter(Path.is_dir, hidden):
        argv += ["--tmpfs", str(path), "--remount-ro", str(path)]
    if scratch_bytes:
        argv += ["--remount-ro", "/dev", "--remount-ro", "/"]
    # With no /etc/passwd, torch needs USER to name its caches.
    default_environment = {
        "HOME": scratch_directory,
        "TMPDIR": scratch_directory,
        "USER": "user",
        "LANG": "C.UTF-8",
        "PATH": "/usr/bin:/bin",
    }
    for name, value in {**default_environment, **(environment or {})}.items():
        argv += ["--setenv", name, value]
    return [
        *argv,
        "--chdir",
        str(working_directory.absolute()) if working_directory else scratch_directory,
        "--",
    ]


@cache
def is_sandbox_available() -> bool:
    """Return whether bubblewrap is installed and works: a container or a policy may forbid namespaces."""
    return (
        bool(shutil.which("bwrap"))
        and not subprocess.run([*build_sandbox_argv(), "true"], capture_output=True).returncode
    )


def list_python_paths(prefix: Path = Path(sys.prefix)) -> list[Path]:
    """Return the paths that the Python environment at `prefix`, and each Python that it links to, needs.

    The prefix itself is not included, since it may be a project or a home directory.
    """
    links = [prefix / "bin/python"]
    while links[-1].is_symlink():
        links.append(links[-1].parent / links[-1].readlink())
    prefixes = dict.fromkeys(
        Path(os.path.normpath(link)).parents[1] for link in (*links, links[-1].resolve())
    )
    # Triton compiles against Python's headers.
    names = ("bin", "include", "lib", "lib64", "pyvenv.cfg")
    paths = [prefix / name for prefix in prefixes for name in names]
    # A link may be in any directory on PATH, whose other files stay hidden.
    paths += [link for link in links if link.parent.name != "bin"]
    return [path for path in paths if path.exists() and not any(map(path.is_relative_to, SYSTEM_PATHS))]
