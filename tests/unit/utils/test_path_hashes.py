"""Content hashes of files and directories."""

import os
import time

from support import (
    write_files,
)

from realgain.utils import hashing
from realgain.utils.hashing import compute_file_sha256

OLD_TIMESTAMP = 1_000_000_000


def test_a_directory_hash_follows_links_and_ends_at_a_cycle(tmp_path):
    write_files(tmp_path, {"run1/scores.csv": "1", "run2/scores.csv": "2"})
    (tmp_path / "run1/parent").symlink_to(tmp_path)
    hashes = set()
    for target in ("run1", "run2"):
        (tmp_path / "latest").unlink(missing_ok=True)
        (tmp_path / "latest").symlink_to(target)
        hashes.add(hashing.hash_path(tmp_path))
    assert len(hashes) == 2


def test_the_hash_cache_sees_a_rewrite_with_the_same_size_and_mtime(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "CACHE_DIRECTORY", tmp_path)
    monkeypatch.setattr(hashing, "MIN_CACHED_AGE_NS", 20_000_000)
    file = tmp_path / "large.bin"
    for byte in (b"a", b"b"):
        file.write_bytes(byte * hashing.MIN_CACHED_BYTES)
        os.utime(file, (OLD_TIMESTAMP, OLD_TIMESTAMP))
        time.sleep(0.05)
        assert hashing.hash_file(file) == compute_file_sha256(file)
    assert len(list(tmp_path.iterdir())) == 3
