"""Helpers that write harness logs and read them back."""

import gzip
import json

import realgain


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = value if ".jsonl" in path.name else [value]
    text = "".join(json.dumps(line) + "\n" for line in lines).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def compare_with_itself(path, **options):
    return realgain.compare(path, path, **options)
