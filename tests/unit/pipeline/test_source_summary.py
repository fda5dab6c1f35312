"""The cache of source summaries never changes a summary."""

import pytest

from realgain.pipeline import source_summary

SOURCE = '"""Doc."""\nimport a.b as c\ndef f():\n    from . import d\n    return 1\n'


@pytest.fixture
def summarise_text(tmp_path, monkeypatch):
    """Summarises a file of the given text, as a new process would."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def summarise(text):
        (file := tmp_path / "module.py").write_text(text)
        return source_summary.summarise_source.__wrapped__(file)

    return summarise


def test_unchanged_code_is_not_parsed_again(summarise_text, monkeypatch):
    summary = summarise_text(SOURCE)
    assert summary.imports == "import a.b as c\nfrom . import d"
    assert summarise_text(SOURCE.replace("Doc.", "Other.") + "# A comment") == summary
    assert summarise_text(SOURCE.replace("1", "2")).tree_hash != summary.tree_hash
    monkeypatch.delattr(source_summary, "_compute_summary")
    assert summarise_text(SOURCE) == summary


def test_a_truncated_or_unwritable_cache_is_ignored(summarise_text, tmp_path, monkeypatch):
    summary = summarise_text(SOURCE)
    (cache_file,) = tmp_path.glob("cache/realgain/sources/*")
    cache_file.write_text("")
    assert summarise_text(SOURCE) == summary
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_file))
    assert summarise_text(SOURCE) == summary
