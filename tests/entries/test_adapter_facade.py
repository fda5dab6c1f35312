"""`realgain.adapter`: its names, their documentation, and that the bundled entries import nothing else."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest
from support import ENTRIES_DIRECTORY, REPOSITORY

import realgain
from realgain import adapter
from realgain.adapter import Refusal, get_measure, get_transform

PUBLIC_MODULES = {"realgain.adapter", "realgain.finding", "realgain.diagnostics.thresholds"}
ENTRY_FILES = sorted(ENTRIES_DIRECTORY.glob("*/*.py"))
DOCUMENTATION = (REPOSITORY / "docs/adapters.md").read_text()


def list_realgain_imports(file):
    """Return (module, name) for each import from realgain in `file`. The name of a plain `import` is None."""
    imports = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            imports += [(alias.name, None) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [(node.module or "", alias.name) for alias in node.names]
    return [(module, name) for module, name in imports if module.partition(".")[0] == "realgain"]


def test_the_bundled_entries_import_only_public_names():
    private_imports = [
        (file.parent.name, module, name)
        for file in ENTRY_FILES
        for module, name in list_realgain_imports(file)
        if module not in PUBLIC_MODULES and not (module == "realgain" and name in realgain.__all__)
    ]
    assert private_imports == []


def test_the_facade_has_exactly_the_names_that_entries_and_plugins_use():
    imports = [pair for file in ENTRY_FILES for pair in list_realgain_imports(file)]
    plugin_names = {"EvalLog", "Grade", "LogFormat", "LogPartition", "PromptTokenizer", "Reply"}
    assert {name for module, name in imports if module == "realgain.adapter"} | plugin_names == set(
        dir(adapter)
    )


def test_each_name_loads_from_the_module_that_fingerprints_follow():
    imports = list_realgain_imports(Path(adapter.__file__))
    assert sorted(name for _, name in imports) == sorted(dir(adapter))
    for module, name in imports:
        assert getattr(adapter, name) is resolve_name(f"{module}:{name}")
    assert not hasattr(adapter, "compute_gain")


def test_importing_the_facade_loads_no_other_module():
    source = "import sys, realgain.adapter; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", source], check=True)


def test_every_name_is_documented():
    assert [name for name in dir(adapter) if not re.search(rf"`{name}\b", DOCUMENTATION)] == []


def test_every_lookup_in_the_entries_names_a_function_with_those_keywords():
    """mypy cannot check these calls, and many run only at full scale."""
    lookups = {"get_measure": get_measure, "get_transform": get_transform}
    call_count = 0
    for file in ENTRY_FILES:
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(ast.Call(ast.Name(lookup), [ast.Constant(name)])) if lookup in lookups:
                    keywords = {keyword.arg: None for keyword in node.keywords}
                    inspect.signature(lookups[lookup](name)).bind_partial(*node.args, **keywords)
                    call_count += 1
    assert call_count > 0


def test_an_unknown_name_is_rejected_with_a_suggestion():
    with pytest.raises(Refusal, match="did you mean 'gain'"):
        get_measure("gian")


def test_the_documented_adapter_runs(project):
    (source,) = re.findall(r"```python\n(.*?)```", DOCUMENTATION, re.DOTALL)
    (fields,) = re.findall(r"```yaml\n(.*?)```", DOCUMENTATION, re.DOTALL)
    directory = project.write_entry("mine", source)
    with (directory / "entry.yaml").open("a") as file:
        file.write(fields)
    (directory / "answers.jsonl").write_text(
        "".join(
            f'{{"round": {round_number}, "id": {item}, "passed": {int(item < 10 + 20 * round_number)}, '
            f'"difficulty": {item % 2 * 5}}}\n'
            for round_number in (0, 1)
            for item in range(40)
        )
    )
    project.run()
    measure = project.read_card("mine")["measures"]["hard-gain"]
    assert (measure["value"], measure["details"]["n_items"]) == (0.5, 20)
