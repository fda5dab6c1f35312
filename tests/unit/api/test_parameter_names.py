"""An API error names the function's parameters, and the command's error names its flags."""

import ast
import inspect
import pickle
import re
from pathlib import Path

import pytest
from support import make_paired_frame, run_command

import realgain
from realgain.utils.option_names import FLAG, get_parameter_name, rewrite_flags

LIBRARY = Path(realgain.__file__).parent
FUNCTIONS = [name for name in realgain.__all__ if name != "Refusal"]
# No API function raises or returns their messages.
COMMAND_PACKAGES = {"cli", "jobs", "pipeline", "report", "sandbox", "artefacts"}
# The flags of other programs, and of commands that a message names in full.
FOREIGN_FLAGS = {
    *("--log_samples", "--save-details", "--no-log-samples", "--partial-eval"),
    *("--template", "--config", "--profile", "--forcerun"),
}


def list_message_flags():
    """Yield each flag in a string of the library that has other words too, with the text before it."""
    for file in LIBRARY.rglob("*.py"):
        if file.relative_to(LIBRARY).parts[0] in COMMAND_PACKAGES or "--" not in (source := file.read_text()):
            continue
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - docstrings:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
                for match in re.finditer(r"--[a-z][\w-]*", node.value):
                    yield match[0], FLAG.match(node.value, match.start())


def test_every_flag_in_a_message_is_rewritten_to_a_parameter():
    parameters = {key for name in FUNCTIONS for key in inspect.signature(getattr(realgain, name)).parameters}
    flags = [(flag, match) for flag, match in list_message_flags() if flag not in FOREIGN_FLAGS]
    assert len(flags) > 80
    assert [flag for flag, match in flags if not match or get_parameter_name(flag) not in parameters] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_export_rewrites_its_errors_and_can_be_pickled(name):
    function = getattr(realgain, name)
    assert function.__wrapped__.__name__ == name
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("give --start and --end.", "give `start` and `end`."),
        ("pass --pair-by-id, or", "pass `pair_by_id=True`, or"),
        ("(--column version=NAME, or run)", "(`columns={'version': 'NAME'}`, or run)"),
        ("exclude it with --column run=", "exclude it with `columns={'run': ''}`"),
        ("say --missing zero", "say `missing='zero'`"),
        ("as in --metric 'a - f1'", "as in `metric='a - f1'`"),
        ("--metric NAME shows", "`metric=NAME` shows"),
        ("run it with --log_samples, or --save-details", None),
        ("the cell '--start' of runs/--end or --start.csv", None),
    ],
)
def test_flags_become_keywords_and_other_text_stays(message, expected):
    defaults = dict.fromkeys(["start", "end", "columns", "missing", "metric", "log"]) | {"pair_by_id": False}
    assert rewrite_flags(message, defaults) == (expected or message)


def test_one_fault_through_the_api_and_the_command(tmp_path, capsys):
    make_paired_frame([0, 1], [1, 1]).to_csv(file := tmp_path / "scores.csv", index=False)
    with pytest.raises(realgain.Refusal, match=r"^`regrade` .* neither `pass_at` nor `lower_is_better=True`"):
        realgain.compare(file, regrade="numeric", pass_at=2)
    _, message = run_command(capsys, "compare", file, "--regrade", "numeric", "--pass-at", 2)
    assert "neither --pass-at nor --lower-is-better" in message
