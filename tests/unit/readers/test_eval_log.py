"""The labels of a log partition."""

from file_format_support import encode_json_lines

import realgain


def test_ids_and_hashes_pair_as_numbers_or_as_text(tmp_path):
    for kind in (int, str):
        rows = (
            {"doc_id": kind(n), "doc_hash": kind(n), "filtered_resps": [], "acc": n % 2} for n in range(4)
        )
        (tmp_path / f"{kind.__name__}.jsonl").write_bytes(encode_json_lines(rows))
    result = realgain.compare(tmp_path / "int.jsonl", tmp_path / "str.jsonl")
    assert (result.n_items, result.difference, result.warnings) == (4, 0, [])
