"""List a benchmark's files, from a directory or from a git revision."""

import os
import posixpath
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from realgain.errors import Refusal
from realgain.io.git import CHUNK_BYTES, find_git_directory, find_objects_directory, open_repository
from realgain.utils.formatting import suggest_name

SYMLINK_MODE = b"120000"
MAX_LINK_DEPTH = 3


class TreeFile(NamedTuple):
    """A file of a FileTree, whose content is read on demand."""

    size: int
    # The argument of `read`: a path or a git object id. Equal addresses imply equal content.
    address: str
    read: Callable[[str], Iterator[bytes]]

    def read_chunks(self) -> Iterator[bytes]:
        """Return an iterator over the content, in chunks of at most CHUNK_BYTES."""
        return self.read(self.address)


@dataclass
class FileTree:
    """The files below one root. Paths are relative to the root, and separated by /."""

    files: dict[str, TreeFile] = field(default_factory=dict)
    # The objects directory of each .git, by the path of the .git.
    histories: dict[str, Path] = field(default_factory=dict)
    # Submodules, dangling links, and links to a directory outside the root.
    unresolved_links: list[str] = field(default_factory=list)

    def follow_links(self, links: dict[str, str]) -> None:
        """Add the target of each of `links` under the link's path. A chain takes one iteration per link."""
        for _ in range(MAX_LINK_DEPTH):
            paths = sorted(self.files) if links else []
            pending_links = {}
            for link, target in links.items():
                prefix = "" if target == "." else f"{target}/"
                descendants = paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]
                self.files |= {
                    f"{link}/{path.removeprefix(prefix)}": self.files[path] for path in descendants
                }
                if target in self.files:
                    self.files[link] = self.files[target]
                elif not descendants:
                    pending_links[link] = target
            links = pending_links
        self.unresolved_links += links


def read_directory(root: Path) -> FileTree:
    """Return the tree of files below the directory `root`."""
    tree, links, prefix_queue = FileTree(), {}, [""]
    try:
        for prefix in prefix_queue:
            with os.scandir(f"{root}/{prefix}") as entries:
                for entry in entries:
                    path = prefix + entry.name
                    if entry.name == ".git":
                        if git_directory := find_git_directory(Path(entry.path)):
                            tree.histories[path] = find_objects_directory(git_directory)
                    elif entry.is_dir(follow_symlinks=False):
                        prefix_queue.append(path + "/")
                    elif entry.is_symlink() and not os.path.isfile(entry.path):  # noqa: PTH113
                        links[path] = os.path.relpath(os.path.realpath(entry.path), root.resolve())
                    elif stat.S_ISREG((metadata := entry.stat()).st_mode):
                        tree.files[path] = TreeFile(metadata.st_size, entry.path, read_file)
    except OSError as error:
        raise Refusal(f"{error.filename}: {error.strerror}") from error
    tree.follow_links(links)
    return tree


def read_revision(directory: Path, revision: str, stack: ExitStack) -> FileTree:
    """Return the tree of files below `directory` at the git `revision`, readable until `stack` closes."""
    repository, subdirectory = open_repository(directory, stack)
    try:
        output = repository.run_command("rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    except Refusal:
        refs = repository.run_command("for-each-ref", "--format=%(refname:short)").decode(errors="replace")
        raise Refusal(
            f"{directory} has no revision '{revision}'; {suggest_name(revision, ['HEAD', *refs.split()])}"
        ) from None
    listing = repository.run_command("ls-tree", "-r", "-l", "-z", f"{output.decode().strip()}:{subdirectory}")
    tree, links = FileTree(), {}
    for record in listing.split(b"\0")[:-1]:
        metadata, _, name = record.partition(b"\t")
        (mode, object_type, object_id, size), path = metadata.split(), os.fsdecode(name)
        if object_type != b"blob":
            tree.unresolved_links.append(path)
        elif mode == SYMLINK_MODE:
            target = os.fsdecode(b"".join(repository.read_chunks(object_id.decode())))
            links[path] = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        elif not size.isdigit():
            raise Refusal(f"{repository.name} lacks the content of {path}. Is it a partial clone?")
        else:
            tree.files[path] = TreeFile(int(size), object_id.decode(), repository.read_chunks)
    tree.follow_links(links)
    return tree


def read_file(path: str) -> Iterator[bytes]:
    """Yield the content of the file at `path`, in chunks of at most CHUNK_BYTES."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error
