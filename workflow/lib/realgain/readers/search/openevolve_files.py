"""Collect the programs of one OpenEvolve run from its checkpoints, its trace and its final best program."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import msgspec

from realgain.errors import Refusal
from realgain.io.source import Source, parse_json
from realgain.readers.search.detection import CHECKPOINT_PATTERN
from realgain.readers.search.search_log import hash_code
from realgain.utils.files import read_nonblank_lines
from realgain.utils.formatting import format_count

UNFINISHED_NOTE = "so the search may still be running. The card covers what is finished."


class Program(msgspec.Struct):
    """The fields of programs/<id>.json that an audit uses."""

    id: str
    metrics: dict[str, Any]
    # Replaced by its hash once it is read.
    code: str | None = None
    parent_id: str | None = None
    generation: int | None = None
    iteration_found: int = 0
    metadata: dict[str, Any] = {}

    @property
    def is_initial(self) -> bool:
        return self.parent_id is None and not self.iteration_found and not self.metadata.get("migrant")


class CheckpointMetadata(msgspec.Struct):
    """The fields of metadata.json that an audit uses."""

    last_iteration: int = 0
    best_program_id: str | None = None
    islands: list[list[str]] = []
    archive: list[str] = []
    feature_stats: dict[str, Any] = {}


class TraceRecord(msgspec.Struct):
    """The fields of a line of evolution_trace.jsonl that an audit uses."""

    iteration: int
    parent_id: str
    child_id: str
    parent_metrics: dict[str, Any]
    child_metrics: dict[str, Any]
    parent_code: str | None = None
    child_code: str | None = None
    generation: int | None = None


class BestProgramInfo(msgspec.Struct):
    """The fields of best/best_program_info.json that an audit uses."""

    id: str
    metrics: dict[str, Any]
    iteration: int = 0
    parent_id: str | None = None


@dataclass
class RunFiles:
    """What the files of one run hold."""

    programs: dict[str, Program] = field(default_factory=dict)
    # The first file that holds each program, by id.
    locations: dict[str, str] = field(default_factory=dict)
    # The ids in the last finished checkpoint, and its metadata.
    population: set[str] = field(default_factory=set)
    metadata: CheckpointMetadata = field(default_factory=CheckpointMetadata)
    warnings: list[str] = field(default_factory=list)

    def add_program(self, program: Program, location: str) -> None:
        """Add `program`, which was read at `location`, unless its id is known."""
        self.programs.setdefault(program.id, program)
        self.locations.setdefault(program.id, location)


def read_run_files(sources: Sequence[Source]) -> RunFiles:
    """Return the content of `sources`, which `detection` assigned to one run."""
    files, checkpoints = RunFiles(), defaultdict[PurePath, list[Source]](list)
    for source in sources:
        if source.path.parent.name == "programs":
            checkpoints[source.path.parent.parent].append(source)
    sources_by_path = {source.path: source for source in sources}
    directories = sorted(checkpoints, key=_get_checkpoint_number)
    for directory in directories:
        metadata_source = sources_by_path.get(directory / "metadata.json")
        _read_checkpoint(files, checkpoints[directory], metadata_source, is_last=directory == directories[-1])
    for source in sources:
        if source.path.suffix == ".jsonl":
            _read_trace(files, source)
    for source in sources:
        if source.path.name == "best_program_info.json":
            _read_final_best(files, source)
    return files


def _get_checkpoint_number(directory: PurePath) -> int:
    return int(match[1]) if (match := CHECKPOINT_PATTERN.fullmatch(directory.name)) else 0


def _convert[Record](value: object, record_type: type[Record], location: str) -> Record:
    try:
        return msgspec.convert(value, record_type)
    except msgspec.ValidationError as error:
        raise Refusal(f"{location}: not in OpenEvolve's format: {error}") from None


def _read_record[Record](source: Source, record_type: type[Record], *, may_be_partial: bool) -> Record | None:
    data = source.read_bytes()
    try:
        value = parse_json(data, source.name)
    except Refusal:
        if may_be_partial:
            return None
        raise
    return _convert(value, record_type, source.name)


def _read_checkpoint(
    files: RunFiles, sources: list[Source], metadata_source: Source | None, *, is_last: bool
) -> None:
    directory, programs = sources[0].path.parent.parent, []
    for source in sources:
        # Most programs are in many checkpoints, and each is parsed once.
        if not (program := files.programs.get(source.path.stem)):
            if not (program := _read_record(source, Program, may_be_partial=is_last)):
                continue
            program.code = hash_code(program.code)
        programs.append(program)
    # OpenEvolve writes metadata.json after the programs.
    metadata = metadata_source and _read_record(metadata_source, CheckpointMetadata, may_be_partial=is_last)
    is_finished = metadata is not None and len(programs) == len(sources)
    if is_last and not is_finished:
        files.warnings.append(f"{directory} is incomplete, {UNFINISHED_NOTE}")
    # A new run in a used output directory overwrites metadata.json, and leaves the earlier programs.
    if metadata and sum(program.is_initial for program in programs) > 1:
        member_ids = set(metadata.archive).union(*metadata.islands)
        members = [program for program in programs if program.id in member_ids] or programs
        files.warnings.append(
            f"{directory} holds programs of several runs. Left out: "
            f"{format_count(len(programs) - len(members), 'program')} that its metadata.json does not list."
        )
        programs = members
    for program in programs:
        files.add_program(program, str(directory))
    if is_finished or not files.population:
        files.population = {program.id for program in programs}
        files.metadata = metadata or CheckpointMetadata(last_iteration=0)


def _read_trace(files: RunFiles, source: Source) -> None:
    with source.open() as file:
        for number, line in read_nonblank_lines(file, source.name):
            location = f"{source.name}, line {number}"
            try:
                value = parse_json(line, source.name, number)
            except Refusal:
                if line.endswith(b"\n"):
                    raise
                files.warnings.append(f"{location} is incomplete, {UNFINISHED_NOTE}")
                break
            record = _convert(value, TraceRecord, location)
            metadata = {"parent_metrics": record.parent_metrics, "parent_code": hash_code(record.parent_code)}
            program = Program(
                id=record.child_id,
                metrics=record.child_metrics,
                code=hash_code(record.child_code),
                parent_id=record.parent_id,
                generation=record.generation,
                iteration_found=record.iteration,
                metadata=metadata,
            )
            files.add_program(program, location)


def _read_final_best(files: RunFiles, source: Source) -> None:
    """Add the best program of the finished run, which may have been found after the last checkpoint."""
    best = _read_record(source, BestProgramInfo, may_be_partial=True)
    if best and (best.id in files.programs or best.iteration > files.metadata.last_iteration):
        program = Program(best.id, best.metrics, parent_id=best.parent_id, iteration_found=best.iteration)
        files.add_program(program, source.name)
        files.metadata.best_program_id = best.id
