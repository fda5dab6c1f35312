"""The source files that a fingerprint covers."""

import pytest
from support import (
    write_entry,
    write_files,
)

from realgain.entries.functions import PACKAGE_DIRECTORY, find_module_file
from realgain.pipeline.import_graph import find_entry_directory, find_sources, find_target_files
from realgain.registry import GRADERS, MEASURES, TRANSFORMS


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("import realgain", "grading/numeric.py"),
        ("import realgain as rg", "grading/numeric.py"),
        ("import realgain.finding", "grading/numeric.py"),
        ("from realgain import grade", "grading/numeric.py"),
        ("from realgain.stats import means", "stats/means.py"),
        ("from . import helper", "helper.py"),
        ("from .helper import VALUE", "helper.py"),
        ("import parts.inner", "parts/__init__.py"),
        ("from parts.inner import VALUE", "parts/sibling.py"),
        ("def f():\n    from parts import inner", "helper.py"),
    ],
)
def test_fingerprints_follow_every_form_of_import(tmp_path, statement, expected):
    files = dict.fromkeys(("helper.py", "unused.py", "parts/__init__.py", "parts/sibling.py"), "")
    files["parts/inner.py"] = "from . import sibling\nfrom .. import helper"
    entry = write_files(write_entry(tmp_path, statement), files)
    sources = find_sources(entry / "adapter.py")
    assert (entry / expected if expected in files else PACKAGE_DIRECTORY / expected) in sources
    assert entry / "unused.py" not in sources


def list_target_files(registry):
    return {file for target in registry.built_in.values() for file in find_target_files(target)}


def test_a_module_depends_on_the_targets_of_the_registry_that_it_imports(tmp_path):
    entry = write_entry(tmp_path, "from realgain.registry import GRADERS")
    sources = set(find_sources(entry / "adapter.py"))
    assert list_target_files(GRADERS) <= sources
    assert sources.isdisjoint(list_target_files(MEASURES))


@pytest.mark.parametrize("rule", ["card", "measure", "python"])
def test_a_job_does_not_depend_on_the_functions_that_it_does_not_name(rule):
    sources = set(find_sources(find_module_file(f"realgain.jobs.{rule}")))
    assert sources.isdisjoint(list_target_files(MEASURES) | list_target_files(TRANSFORMS))


def test_a_name_of_the_facade_depends_only_on_its_own_module(tmp_path):
    entry = write_entry(tmp_path, "from realgain.adapter import suggest_name")
    assert set(find_sources(entry / "adapter.py")) == {
        entry / "adapter.py",
        PACKAGE_DIRECTORY / "utils/__init__.py",
        *find_sources(PACKAGE_DIRECTORY / "utils/formatting.py"),
    }


def test_a_plugin_depends_on_its_own_package_and_not_on_its_neighbours(tmp_path):
    files = dict.fromkeys(("plugin/__init__.py", "plugin/absolute.py", "plugin/relative.py"), "")
    files["plugin/measures.py"] = "import neighbour, plugin.absolute\nfrom . import relative"
    write_files(tmp_path, files | {"neighbour.py": "", "plugin/unused.py": ""})
    sources = find_sources(tmp_path / "plugin/measures.py")
    assert set(sources) == {tmp_path / name for name in files}
    assert not any(map(find_entry_directory, sources))
