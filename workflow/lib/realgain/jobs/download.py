"""Fetch an entry's artefacts, and write a manifest with the reason for each download that failed."""

from collections import ChainMap, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from realgain.artefacts.download import fetch_artefact
from realgain.artefacts.github import GitHubClient
from realgain.artefacts.pin import Artefact, ArtefactUnavailableError
from realgain.errors import Refusal
from realgain.utils.files import dump_canonical_json, write_text

# How long to retry a file. Where a failure ends the run, as long as one of GitHub's rate limits can last.
MAX_WAIT_SECONDS, MAX_STRICT_WAIT_SECONDS = 300, 3700


def download_artefacts(
    output: Path,
    artefacts: dict[str, Any],
    destination: str,
    mirror: str | None,
    server: str | None,
    strict: bool,
) -> None:
    """Fetch `artefacts` into `destination`, from `mirror` or else `server`, and write the manifest `output`.

    A failed download is an error if `strict`.
    """
    max_wait_seconds = MAX_STRICT_WAIT_SECONDS if strict else MAX_WAIT_SECONDS
    github = GitHubClient(server, max_wait_seconds) if server else None
    # The files of one package version come from one download; any other file has its own.
    batches: dict[object, dict[str, Artefact]] = defaultdict(dict)
    for name, pin in artefacts.items():
        artefact = Artefact(**pin)
        batches[(artefact.package, artefact.version) if artefact.package else name][name] = artefact

    def fetch_batch(batch: dict[str, Artefact]) -> dict[str, str]:
        """Fetch the artefacts in `batch`, and return the reason for each failure."""
        reasons = {}
        with TemporaryDirectory() as temporary_directory:
            for name, artefact in batch.items():
                try:
                    fetch_artefact(
                        artefact,
                        Path(destination),
                        Path(mirror) if mirror else None,
                        github,
                        Path(temporary_directory),
                    )
                except ArtefactUnavailableError as error:
                    if strict:
                        raise Refusal(f"download failed: {artefact.mirror_path}: {error}") from error
                    reasons[name] = str(error)
        return reasons

    with ThreadPoolExecutor(max_workers=8) as pool:
        unavailable = dict(ChainMap(*pool.map(fetch_batch, batches.values())))
    write_text(output, dump_canonical_json({"unavailable": unavailable}))
