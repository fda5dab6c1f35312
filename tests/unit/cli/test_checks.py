"""The commands in docs/checks.md."""

import re
import shlex

import pytest
from checks_support import CHECK_INPUTS
from support import REPOSITORY, write_files

from realgain.cli.main import main


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, CHECK_INPUTS))
    return tmp_path


def test_documented_commands_give_the_expected_exit_codes(workspace):
    (block,) = re.findall(r"```sh\n(.*?)```", (REPOSITORY / "docs/checks.md").read_text(), re.DOTALL)
    assert [main(shlex.split(line)[1:]) for line in block.splitlines()] == [3, 3, 3, 0, 0]
