"""A deferred module loads on first use, inside or after the block."""

import sys
from importlib import import_module

import pytest

from realgain.utils.deferred_imports import defer_imports


@pytest.fixture(autouse=True)
def install_library(tmp_path, monkeypatch):
    (tmp_path / "large_library.py").write_text("VALUE = 7")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("large_library", None)


def test_a_module_loads_on_first_use_after_the_block():
    with defer_imports("large_library"):
        import large_library
    assert "large_library" not in sys.modules
    assert large_library.VALUE == sys.modules["large_library"].VALUE == 7


def test_a_module_that_is_used_within_the_block_stays_loaded():
    with defer_imports("large_library"):
        from large_library import VALUE
    assert vars(sys.modules["large_library"])["VALUE"] == VALUE


def test_a_loaded_module_is_left_alone():
    module = import_module("large_library")
    with defer_imports("large_library"):
        assert import_module("large_library") is module
