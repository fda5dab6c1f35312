"""Parquet encodings."""

import pytest
from file_format_support import make_parquet

from realgain.transforms.reading import read_table


@pytest.mark.parametrize(
    "options",
    [{"row_group_size": 7}, {"use_dictionary": False, "column_encoding": {"prompt": "DELTA_BYTE_ARRAY"}}],
)
def test_parquet_in_any_encoding(tmp_path, options):
    prompts = [f"prompt {n % 9}" for n in range(50)]
    (file := tmp_path / "a.parquet").write_bytes(make_parquet({"prompt": prompts}, **options))
    assert list(read_table(file)["prompt"]) == prompts
