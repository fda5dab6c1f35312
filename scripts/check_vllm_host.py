"""Exit with the reason if the pinned vLLM cannot run on this machine, before its 9 GB are installed."""

import platform
import shutil
import subprocess
import sys

# Its wheels are built for CUDA 13, and llguidance has none for an older glibc.
MIN_DRIVER_VERSION = 580
MIN_GLIBC_VERSION = (2, 31)


def check_glibc(library, version):
    """Return an error message if the C `library` at `version` is too old for vLLM, or else None."""
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < MIN_GLIBC_VERSION:
        actual = f"{library} {version}" if library else "no glibc"
        return (
            f"vLLM needs Linux with glibc {'.'.join(map(str, MIN_GLIBC_VERSION))} or later, and this machine "
            f"has {actual}. Run it from a container image instead: see docs/install.md."
        )
    return None


def check_driver():
    """Return an error message if the NVIDIA driver is too old, or else None, as on a node with no driver."""
    if not shutil.which("nvidia-smi"):
        return None
    argv = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    version = subprocess.run(argv, capture_output=True, text=True).stdout.partition("\n")[0].strip()
    major_version = version.partition(".")[0]
    if major_version.isdecimal() and int(major_version) < MIN_DRIVER_VERSION:
        return (
            f"vLLM needs NVIDIA driver {MIN_DRIVER_VERSION} or later (CUDA 13), and this machine has "
            f"{version}. Update the driver, or name a vLLM that is built for it: see docs/install.md."
        )
    return None


if __name__ == "__main__":
    sys.exit(check_glibc(*platform.libc_ver()) or check_driver())
