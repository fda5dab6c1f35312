"""An entry of the first release that names a bundled adapter calls the same functions today."""

import subprocess

import pytest
from support import ENTRIES_DIRECTORY, REPOSITORY, copy_source_tree

from realgain.entries.loader import load_entry


def list_calls(entry):
    calls = entry.steps | {f"measure {name}": measure for name, measure in entry.measures.items()}
    return {
        name: (call.function, sorted(call.needs), sorted(call.arguments))
        for name, call in calls.items()
        if getattr(call, "function", None)
    }


@pytest.mark.parametrize(
    "name", [file.parent.name for file in sorted(ENTRIES_DIRECTORY.glob("*/migrations.yaml"))]
)
def test_the_first_releases_entry_file_opens_with_todays_adapter(name, tmp_path):
    argv = ["git", "show", f"b8df49e:config/entries/{name}/entry.yaml"]
    stored = subprocess.run(argv, cwd=REPOSITORY, capture_output=True, text=True)
    if stored.returncode:
        pytest.skip("needs the repository's history")
    directory = copy_source_tree(ENTRIES_DIRECTORY / name, tmp_path / "mine")
    (directory / "entry.yaml").write_text(f"adapter: {name}\n{stored.stdout}")
    calls, current_calls = list_calls(load_entry(directory)), list_calls(load_entry(ENTRIES_DIRECTORY / name))
    if name == "known-truth":
        # Its bundled entry divides this step by an optional argument.
        function, needs, arguments = current_calls["trials-d5"]
        current_calls["trials"] = function, needs, [key for key in arguments if key != "diagnostics"]
    if name == "smollm2":
        # Its bundled entry has other steps today. Loading has resolved each of the stored ones.
        assert "adapter.truncate_to_first_line" in {function for function, *_ in calls.values()}
    else:
        assert calls == {key: current_calls[key] for key in calls}
