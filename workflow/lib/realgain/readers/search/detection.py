"""Find the runs of a search among files, by their names and first bytes. Imports no pandas or numpy."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from realgain.errors import Refusal
from realgain.io.columns import normalise_column_name
from realgain.io.csv_rules import DELIMITERS, MAX_ROWS_ABOVE_HEADER, split_rows
from realgain.io.source import DATA_SUFFIXES, Source
from realgain.utils.formatting import format_list

Format = Literal["openevolve", "shinka", "gepa", "autoresearch"]

GEPA_STATE_NAME = "gepa_state.bin"
PATTERNS = ("*.sqlite", "*.sqlite-wal", "*.db", "*.db-wal", GEPA_STATE_NAME)
SQLITE_SIGNATURE = b"SQLite format 3\0"
CHECKPOINT_PATTERN = re.compile(r"checkpoint_(\d{1,12})")
PROGRAM_PATTERN = re.compile(r'\{\s*"id":\s*"[^"]*",\s*"code":|"iteration_found":')
TRACE_KEYS = ('"iteration"', '"parent_id"', '"child_id"', '"parent_metrics"')
# The first candidate's text can fill the head, so a match is confirmed on the whole file.
GEPA_PATTERN = re.compile(r'"(candidates|val_aggregate_scores|val_subscores|best_idx)"\s*:')
# A status, or a header that can only be of this log even though no row follows it.
STATUS_PATTERN = re.compile(r"(?i)\b(keep|kept|discard|crash|val_bpb|status\tdescription\s*\Z)")
LOG_COLUMNS = frozenset({"valbpb", "commit", "gitcommit", "commithash"})
# A file with one of these columns has a row for each item, and is a score table.
ITEM_COLUMNS = frozenset({"item", "itemid", "questionid", "docid", "taskid", "instanceid"})
GEPA_EXPORT_ADVICE = (
    "is a pickle, which can run code when it is loaded, so realgain does not load it. Export the result of "
    "gepa.optimize with `json.dump(result.to_dict(), open('result.json', 'w'), default=str)` (in DSPy, "
    "`program.detailed_results`, with track_stats=True), and audit that file. For a finished run of your "
    "own, `result = GEPAResult.from_state(GEPAState.load(run_dir))`"
)


@dataclass(frozen=True)
class SearchRun:
    """The `sources` of one run, whose file or directory is `name`."""

    format: Format
    name: str
    sources: list[Source]


def find_search_run(path: PurePath, sources: Sequence[Source]) -> SearchRun | None:
    """Return the run among the `sources` at `path`, or None. Raise a Refusal if there are several."""
    is_single_file = len(sources) == 1 and sources[0].name == str(path)
    runs = _find_openevolve_runs(path, sources, is_single_file)
    for source in sources:
        if _is_shinka_database(source, is_single_file):
            logs = [other for other in sources if other.name == f"{source.name}-wal"]
            runs.append(SearchRun("shinka", source.name, [source, *logs]))
        elif _is_gepa_result(source):
            runs.append(SearchRun("gepa", source.name, [source]))
        elif _is_experiment_log(source, is_single_file):
            runs.append(SearchRun("autoresearch", source.name, [source]))
    if len(runs) > 1:
        names = format_list(sorted(run.name for run in runs))
        raise Refusal(f"{path} holds {len(runs)} runs of a search. Audit one at a time: {names}")
    if not runs:
        _reject_gepa_state(sources)
    return runs[0] if runs else None


def find_experiment_header(text: str) -> tuple[list[str], str] | None:
    """Return the header of the autoresearch log that starts with `text` and its delimiter, or None."""
    for line in text.replace("\0", "").splitlines()[:MAX_ROWS_ABOVE_HEADER]:
        for delimiter in DELIMITERS if "status" in line.lower() else ():
            header = [name.strip() for name in next(split_rows(line, delimiter), [])]
            names = set(map(normalise_column_name, header))
            if "status" in names and names & LOG_COLUMNS and not names & ITEM_COLUMNS:
                return header, delimiter
    return None


def _find_openevolve_runs(path: PurePath, sources: Sequence[Source], is_single_file: bool) -> list[SearchRun]:
    sources_by_root, checkpoints = defaultdict[PurePath, list[Source]](list), set[PurePath]()
    for source in sources:
        directory = source.path.parent
        if source.path.suffix == ".jsonl" and all(key in _read_head(source) for key in TRACE_KEYS):
            sources_by_root[directory].append(source)
        elif (
            not is_single_file
            and (directory.name, source.path.suffix) == ("programs", ".json")
            and directory.parent not in checkpoints
            and PROGRAM_PATTERN.search(_read_head(source))
        ):
            checkpoints.add(directory.parent)
    roots = {checkpoint: _get_output_directory(checkpoint) for checkpoint in checkpoints}
    for source in sources if roots else ():
        directory, name = source.path.parent, source.path.name
        if directory.name == "programs" and directory.parent in roots and name.endswith(".json"):
            sources_by_root[roots[directory.parent]].append(source)
        elif name == "metadata.json" and directory in roots:
            sources_by_root[roots[directory]].append(source)
        elif source.path.match("best/best_program_info.json") and directory.parent in roots.values():
            sources_by_root[directory.parent].append(source)
    return [
        SearchRun("openevolve", str(root if root.is_relative_to(path) else path), files)
        for root, files in sources_by_root.items()
    ]


def _get_output_directory(checkpoint: PurePath) -> PurePath:
    if not CHECKPOINT_PATTERN.fullmatch(checkpoint.name):
        return checkpoint
    return checkpoint.parent.parent if checkpoint.parent.name == "checkpoints" else checkpoint.parent


def _is_shinka_database(source: Source, is_single_file: bool) -> bool:
    if source.path.suffix not in (".sqlite", ".db"):
        return False
    has_name = source.path.name.startswith(("programs", "evolution_db"))
    return source.head_bytes.startswith(SQLITE_SIGNATURE) and (
        is_single_file or has_name or b"programs(generation)" in source.head_bytes
    )


def _is_gepa_result(source: Source) -> bool:
    if source.path.suffix.lower() != ".json" or not GEPA_PATTERN.search(head := _read_head(source)):
        return False
    return head.lstrip().startswith("{") and '"val_aggregate_scores"' in source.read_text()


def _is_experiment_log(source: Source, is_single_file: bool) -> bool:
    suffix = source.path.suffix.lower()
    if suffix not in (".tsv", ".csv") and (not is_single_file or suffix in DATA_SUFFIXES):
        return False
    head = _read_head(source)
    return find_experiment_header(head) is not None and bool(STATUS_PATTERN.search(head))


def _read_head(source: Source) -> str:
    """Return the start of `source`, or nothing if it is unreadable, which its own reader will report."""
    try:
        return source.head_text
    except Refusal:
        return ""


def _reject_gepa_state(sources: Sequence[Source]) -> None:
    """Raise a Refusal if `sources` hold GEPA's pickle, and none of them can be a table or a harness's log."""
    if not (states := [source for source in sources if source.path.name == GEPA_STATE_NAME]):
        return
    if all(
        source.path.suffix not in DATA_SUFFIXES
        or source.path.name in ("candidates.json", "run_log.json")
        or "generated_best_outputs_valset" in source.path.parts
        for source in sources
    ):
        raise Refusal(f"{states[0].name} {GEPA_EXPORT_ADVICE}")
