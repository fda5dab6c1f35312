"""Hashes of the code that a job runs, since Snakemake does not track imports."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from realgain.entries.functions import find_module_file
from realgain.pipeline.import_graph import find_entry_directory, find_sources, list_registry_targets
from realgain.pipeline.source_summary import summarise_source
from realgain.utils.hashing import compute_file_sha256, hash_json


@dataclass(frozen=True)
class CodeFingerprint:
    fingerprint: str
    # The hashed files that belong to an entry.
    entry_sources: list[Path]


@cache
def fingerprint_code(rule: str, *files: Path) -> CodeFingerprint:
    """Hash the job module of `rule`, `files`, and all that they import, without comments and docstrings."""
    sources = find_sources(find_module_file(f"realgain.jobs.{rule}"), *files)
    fingerprint = hash_json(sorted((source.name, _hash_source(source)) for source in sources))
    return CodeFingerprint(fingerprint, sorted(filter(find_entry_directory, sources)))


@cache
def _hash_source(file: Path) -> str:
    templates = map(compute_file_sha256, sorted(file.parent.glob("templates/*")))
    return hash_json([summarise_source(file).tree_hash, list_registry_targets(file), *templates])
