"""Verify claims against the files that they are pinned to."""

from pathlib import Path
from typing import Any

import pandas as pd

from realgain.errors import Refusal
from realgain.io.source import validate_size
from realgain.utils.hashing import compute_file_sha256

MAX_SOURCE_BYTES = 256 << 20


def verify_claims(
    sources: Path | list[Path], pins: list[tuple[str, str]], claims: list[dict[str, Any]], ledger: str
) -> pd.DataFrame:
    """Return the `row` of each of `claims`, or raise a Refusal if a hash or a quoted fragment does not match.

    `pins` has the name and SHA-256 of each of `sources`, and `ledger` is the file name for error messages.
    """
    texts = {}
    files = [sources] if isinstance(sources, Path) else sources
    for (name, pinned_hash), file in zip(pins, files, strict=True):
        validate_size(f"{ledger}: the source '{name}'", file.stat().st_size, MAX_SOURCE_BYTES)
        if (actual_hash := compute_file_sha256(file)) != pinned_hash:
            raise Refusal(
                f"{ledger}: the source '{name}' has the wrong checksum "
                f"(SHA-256 {actual_hash}, pinned {pinned_hash})"
            )
        texts[name] = _normalise_whitespace(file.read_text(encoding="utf-8", errors="replace"))
    errors = [
        f"the claim '{claim['name']}' quotes {fragment!r}, which is not in '{source}'"
        for claim in claims
        for source, fragment in claim["fragments"]
        if _normalise_whitespace(fragment) not in texts[source]
    ]
    if errors:
        raise Refusal(f"{ledger}: {'; '.join(errors)}")
    return pd.DataFrame(dict(claim["row"]) for claim in claims)


def _normalise_whitespace(text: str) -> str:
    """Collapse whitespace, since line breaks are not part of a quotation."""
    return " ".join(text.split())
