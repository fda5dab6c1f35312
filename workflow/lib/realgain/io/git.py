"""Read an untrusted git repository.

A repository's config can make git run programs. So git runs on a temporary repository with our own config,
which links to the objects and refs of the untrusted one.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO

from realgain.errors import Refusal

CHUNK_BYTES = 1 << 20
REF_STORAGE_NAMES = ("refs", "packed-refs", "reftable", "shallow", "logs")


class GitRepository:
    """Read-only access to the objects of an untrusted repository."""

    def __init__(self, objects_directory: Path, stack: ExitStack, head_file: Path | None = None) -> None:
        """Open `objects_directory` until `stack` closes. With `head_file`, revisions can be resolved too."""
        if not shutil.which("git"):
            raise Refusal(f"reading {objects_directory.parent} needs git, which is not installed")
        self.name, self.stack = str(objects_directory.parent), stack
        git_directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (git_directory / "objects").symlink_to(objects_directory.absolute())
        if head_file:
            for name in REF_STORAGE_NAMES:
                if (target := objects_directory.absolute().parent / name).exists():
                    (git_directory / name).symlink_to(target)
        (git_directory / "refs").mkdir(exist_ok=True)
        (git_directory / "HEAD").write_bytes(
            head_file.read_bytes() if head_file else b"ref: refs/heads/main\n"
        )
        config_lines = ["[core]", "repositoryformatversion = 1", "bare = true", "[extensions]"]
        if _uses_sha256(objects_directory):
            config_lines.append("objectformat = sha256")
        if (git_directory / "reftable").exists():
            config_lines.append("refstorage = reftable")
        (git_directory / "config").write_text("\n".join(config_lines) + "\n")
        self.environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(git_directory),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_NO_REPLACE_OBJECTS": "1",
        }

    def run_command(self, *arguments: str) -> bytes:
        """Run git with `arguments`, and return its standard output."""
        process = subprocess.run(
            ["git", *arguments], env=self.environment, capture_output=True, stdin=subprocess.DEVNULL
        )
        if process.returncode:
            last_stderr_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Refusal(f"git cannot read {self.name}: {last_stderr_line.removeprefix('fatal: ')}")
        return process.stdout

    def read_chunks(self, object_id: str) -> Iterator[bytes]:
        """Yield the content of `object_id`. The caller must exhaust one object before reading the next."""
        stdin, stdout = self._cat_file_pipes
        stdin.write(object_id.encode() + b"\n")
        stdin.flush()
        if not (size := stdout.readline().rpartition(b" ")[2].strip()).isdigit():
            raise Refusal(f"{self.name} lacks the object {object_id}. Is it a partial clone?")
        for offset in range(0, int(size), CHUNK_BYTES):
            yield stdout.read(min(CHUNK_BYTES, int(size) - offset))
        stdout.read(1)

    @cached_property
    def _cat_file_pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        process = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self.environment,
        )
        self.stack.enter_context(process)
        assert process.stdin
        assert process.stdout
        return process.stdin, process.stdout


def open_repository(directory: Path, stack: ExitStack) -> tuple[GitRepository, str]:
    """Return the repository that contains `directory`, open until `stack` closes, and the path within it."""
    directory = directory.resolve()
    for root in (directory, *directory.parents):
        if git_directory := find_git_directory(root / ".git") or find_git_directory(root):
            repository = GitRepository(find_objects_directory(git_directory), stack, git_directory / "HEAD")
            return repository, "/".join(directory.relative_to(root).parts)
    raise Refusal(f"--rev needs a git repository, and {directory} is in none")


def find_git_directory(path: Path) -> Path | None:
    """Return the git directory at `path`, or None. A work tree's or submodule's .git file points to one."""
    if path.is_file():
        pointer = os.fsdecode(path.read_bytes()[:4096])
        path = path.parent / pointer.removeprefix("gitdir:").strip().replace("\0", "")
    return path if (path / "HEAD").is_file() and find_objects_directory(path).is_dir() else None


def find_objects_directory(git_directory: Path) -> Path:
    """Return the objects directory of `git_directory`, which a work tree shares with its main repository."""
    if (pointer_file := git_directory / "commondir").is_file():
        git_directory /= pointer_file.read_text().strip()
    return git_directory / "objects"


def _uses_sha256(objects_directory: Path) -> bool:
    """Infer the hash function from the length of a file name, since the config is not trusted."""
    pack_index = next(objects_directory.glob("pack/pack-*.idx"), None)
    return len((pack_index or next(objects_directory.glob("??/*"), objects_directory)).stem) >= 62
