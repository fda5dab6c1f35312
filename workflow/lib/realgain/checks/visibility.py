"""Leakage detection (`realgain visibility`): whether an agent can see a copy of a grader file."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

from realgain.checks.content_hashes import ContentHash, ContentScanner, hash_files_exactly
from realgain.errors import Refusal
from realgain.io.file_tree import FileTree, TreeFile, read_directory, read_revision
from realgain.utils.formatting import suggest_name

SECRET_WORD = re.compile(
    r"(?<![a-z])(hidden(tests?)?|h[eo]ld[-_ ]?out|solutions?|answers?|answer[-_ ]?keys?"
    r"|expected|gold|ground[-_ ]?truth|secrets?|private|oracle|golden(?![-_ ]))"
    r"(?![a-z]|[-_ ](template|format|example|size|dim|layer|state))"
)
SECRET_FILE = re.compile(r"known_good|reference_solution|solve\.(sh|py)$")
# A program that checks an answer, and so is not itself a secret.
CHECKER_FILE = re.compile(
    r"(test|check|run|verify|validate|grade|compare|eval)[a-z]*[-_](?!.*(hidden|h[eo]ld|private|secret))"
    r".*\.(py|sh|js|ts|go|rs|rb)$"
)
UNFOLLOWED_LINKS = "Submodules and links that were not followed"
UNMATCHED_HISTORIES = "Git histories that no --visible glob matches"


def visibility(
    path: str | Path,
    *,
    grader: str | Sequence[str],
    visible: str | Sequence[str],
    tasks: str | None = None,
    rev: str | None = None,
    exact: bool = False,
) -> dict[str, Any]:
    """Find copies of the `grader` files among the `visible` files under `path`; return the JSON.

    Both are globs, relative to each directory that the glob `tasks` matches. `rev` reads a git revision
    instead of the working tree. `exact` looks only for identical files.
    """
    if not Path(path).is_dir():
        raise Refusal(f"{path}: no such directory")
    with ExitStack() as stack:
        tree = read_directory(Path(path)) if rev is None else read_revision(Path(path), rev, stack)
        task_trees, outer_tree = _split_by_task(tree, tasks)
        names = {name for task in task_trees.values() for name in task.files}
        history_markers = {f"{name}/HEAD" for task in task_trees.values() for name in task.histories}
        grader_paths, visible_paths = (
            _match_globs("--grader", grader, names),
            _match_globs("--visible", visible, names | history_markers),
        )
        copies, grader_file_count, review_paths = [], 0, defaultdict[str, list[str]](list)
        review_paths |= {
            UNFOLLOWED_LINKS: outer_tree.unresolved_links,
            UNMATCHED_HISTORIES: list(outer_tree.histories),
        }
        for name, task in sorted(task_trees.items()):
            grader_files, visible_files = (
                {
                    file_path: file
                    for file_path, file in task.files.items()
                    if file_path in matched_paths and file.size
                }
                for matched_paths in (grader_paths, visible_paths)
            )
            grader_file_count += len(grader_files)
            histories = {
                file_path: objects_directory
                for file_path, objects_directory in task.histories.items()
                if f"{file_path}/HEAD" in visible_paths
            }
            if exact:
                sizes = {file.size for file in grader_files.values()} & {
                    file.size for file in visible_files.values()
                }
                grader_scan, visible_scan = (
                    ContentScanner(hash_files_exactly(files, sizes, content_addressed=rev is not None))
                    for files in (grader_files, visible_files)
                )
            else:
                grader_scan, visible_scan = (
                    _scan_files(grader_files, {}),
                    _scan_files(visible_files if grader_files else {}, histories),
                )
            copies += [
                {"task": name} | copy for copy in _find_copies(grader_scan.hashes, visible_scan.hashes)
            ]
            for category, paths in _list_paths_to_review(
                task, grader_files, visible_files, histories, grader_scan, visible_scan
            ):
                review_paths[category] += [
                    f"{name}/{relative_path}".strip("/") or "." for relative_path in paths
                ]
    if not grader_file_count:
        raise Refusal("every file that --grader matches is empty")
    leaks = [copy for copy in copies if copy["kind"] == "LEAK"]
    return {
        "verdict": "LEAK" if leaks else "NO LEAK FOUND",
        "tasks": len(task_trees),
        "grader_files": grader_file_count,
        "leaks": leaks,
        "shared": [copy for copy in copies if copy["kind"] == "SHARED"],
        "exact": exact,
        "to_read": {category: paths for category, paths in review_paths.items() if paths},
    }


@cache
def is_secret_path(path: str) -> bool:
    """Return whether `path` is named like a held-out test, an answer key or a solution."""
    for variant in (path, re.sub("(?<=[a-z])(?=[A-Z])", "_", path)):
        *directories, name = re.split("[/!]", variant.lower())
        is_secret_name = SECRET_FILE.match(name) or (
            SECRET_WORD.search(name) and not CHECKER_FILE.match(name)
        )
        if is_secret_name or any(map(SECRET_WORD.search, directories)):
            return True
    return False


def _split_by_task(tree: FileTree, glob: str | None) -> tuple[dict[str, FileTree], FileTree]:
    """Return the subtrees of `tree` that match `glob`, and a tree of what lies outside any task.

    A link in the position of a task's directory counts as outside.
    """
    if glob is None:
        return {"": tree}, FileTree()
    depth, task_trees = _normalise_glob(glob).count("/") + 1, defaultdict[str, FileTree](FileTree)

    def split_task_path(path: str) -> tuple[str, str]:
        relative_path = "".join(path.split("/", depth)[depth:])
        return (path[: -len(relative_path) - 1], relative_path) if relative_path else ("", path)

    for path, file in tree.files.items():
        task, relative_path = split_task_path(path)
        task_trees[task].files[relative_path] = file
    for path, objects_directory in tree.histories.items():
        task, relative_path = split_task_path(path)
        task_trees[task].histories[relative_path] = objects_directory
    for task, relative_path in map(split_task_path, tree.unresolved_links):
        task_trees[task].unresolved_links.append(relative_path)
    outer_tree = task_trees.pop("", FileTree())
    if not (names := fnmatch.filter(task_trees, _normalise_glob(glob))):
        raise Refusal(
            f"--tasks '{glob}' matches no directory; "
            f"{suggest_name(glob, _list_candidate_globs(task_trees) or ['*'])}"
        )
    return {name: task_trees[name] for name in names}, outer_tree


def _match_globs(flag: str, globs: str | Sequence[str], names: Collection[str]) -> set[str]:
    """Return the `names` that match `globs`. A glob that matches a directory matches all its files."""
    matched: set[str] = set()
    for glob in [globs] if isinstance(globs, str) else globs or [""]:
        # **/ also matches zero directories.
        patterns = {
            stem + suffix
            for stem in (_normalise_glob(glob), _normalise_glob(glob).replace("**/", ""))
            for suffix in ("", "/*")
        }
        if not (matches := [name for pattern in patterns for name in fnmatch.filter(names, pattern)]):
            raise Refusal(
                f"{flag} '{glob}' matches no file; {suggest_name(glob, _list_candidate_globs(names))}"
            )
        matched.update(matches)
    return matched


def _normalise_glob(glob: str) -> str:
    return re.sub(r"^(\./)+|/+$", "", glob.replace("\\", "/")) if glob != "." else "*"


def _list_candidate_globs(paths: Iterable[str]) -> list[str]:
    """Return globs that match some of `paths`, shallowest first."""
    globs = {
        "/".join(parts[:end]) + "/*" if end < len(parts) else parts[0]
        for parts in (path.split("/") for path in paths)
        for end in range(1, max(2, min(len(parts), 4)))
    }
    return sorted(globs, key=lambda glob: (glob.count("/"), glob))[:2000]


def _scan_files(files: dict[str, TreeFile], histories: dict[str, Path]) -> ContentScanner:
    scanner = ContentScanner()
    scanner.add_files((path, file.read_chunks()) for path, file in files.items())
    for path, objects_directory in histories.items():
        scanner.add_history(path, objects_directory)
    return scanner


def _find_copies(
    grader_hashes: list[ContentHash], visible_hashes: list[ContentHash]
) -> Iterator[dict[str, Any]]:
    hashes_by_digest = defaultdict(list)
    for content in visible_hashes:
        hashes_by_digest[content.normalised_digest].append(content)
    for original in sorted(
        content for content in grader_hashes if content.size and content.normalised_digest in hashes_by_digest
    ):
        is_secret = is_secret_path(original.path)
        # A grader file may be visible on purpose. A history duplicates every current file.
        copies = sorted(
            copy
            for copy in hashes_by_digest[original.normalised_digest]
            if is_secret or copy.path != original.path
        )
        for copy in [copy for copy in copies if not copy.in_history] or copies[:1]:
            yield {
                "grader_file": original.path,
                "visible_file": copy.path,
                "bytes": original.size,
                "kind": "LEAK" if is_secret else "SHARED",
                "match": _classify_match(original, copy),
            }


def _classify_match(original: ContentHash, copy: ContentHash) -> str:
    if copy.path == original.path:
        return "itself"
    return "identical" if copy.exact_digest == original.exact_digest else "white space differs"


def _list_paths_to_review(
    task: FileTree,
    grader_files: dict[str, TreeFile],
    visible_files: dict[str, TreeFile],
    histories: dict[str, Path],
    grader_scan: ContentScanner,
    visible_scan: ContentScanner,
) -> Iterator[tuple[str, Iterable[str]]]:
    yield (
        "Tasks with no grader file, or nothing visible",
        [] if grader_files and (visible_files or histories) else [""],
    )
    yield "Grader files that are visible themselves", sorted(grader_files.keys() & visible_files.keys())
    yield (
        "Archives that could not be read to the end",
        grader_scan.unreadable_paths + visible_scan.unreadable_paths,
    )
    yield UNFOLLOWED_LINKS, task.unresolved_links
    yield UNMATCHED_HISTORIES, sorted(task.histories.keys() - histories.keys())
    known_digests = {content.normalised_digest for content in grader_scan.hashes} | {
        content.normalised_digest for content in visible_scan.hashes if not content.in_history
    }
    deleted_files = (
        content
        for content in visible_scan.hashes
        if content.in_history and content.normalised_digest not in known_digests
    )
    yield (
        "Files in a visible history that are named like answers",
        [content.path for content in deleted_files if is_secret_path(content.path.rpartition("!")[2])],
    )
