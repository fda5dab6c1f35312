"""Built-in names, and those that entry points add."""

import pytest
from support import write_files

from realgain.errors import Refusal
from realgain.registry import GRADERS, MEASURES, READERS, TRANSFORMS, Registry


def install_entry_points(directory, monkeypatch, *lines):
    files = {
        "METADATA": "Name: demo\nVersion: 1\n",
        "entry_points.txt": "\n".join(["[realgain.demos]", *lines]),
    }
    write_files(directory / "demo-1.dist-info", files)
    monkeypatch.syspath_prepend(directory)
    return Registry("demo", {"length": "builtins:len"})


@pytest.mark.parametrize("registry", [READERS, GRADERS, TRANSFORMS, MEASURES], ids=lambda item: item.kind)
def test_every_built_in_target_loads(registry):
    assert all(map(registry.load, registry.built_in))


def test_an_entry_point_adds_a_name(tmp_path, monkeypatch):
    registry = install_entry_points(tmp_path, monkeypatch, "total = builtins:sum", "broken = absent:function")
    assert (registry.load("length"), registry.load("total")) == (len, sum)
    with pytest.raises(Refusal, match="there is no demo 'totl'; did you mean 'total'"):
        registry.load("totl")
    with pytest.raises(Refusal, match="cannot load the demo 'broken' from absent:function"):
        registry.load("broken")


def test_an_entry_point_cannot_take_a_name_in_use(tmp_path, monkeypatch):
    registry = install_entry_points(tmp_path, monkeypatch, "length = builtins:sum")
    assert registry.load("length") is len
    with pytest.raises(Refusal, match="'length' is registered twice"):
        registry.load("other")
