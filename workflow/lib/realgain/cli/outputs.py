"""Print a command's result and write its output files, never over a file that the command read."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from realgain.cli.colors import colorize_text
from realgain.errors import Refusal
from realgain.utils.files import write_text

EXIT_INPUT_ERROR = 2
EXIT_DEFECT_FOUND = 3
PAGE_MARKER = " · realgain</title>"

# By resolved path, for each output that already exists: whether it is among the command's inputs.
_is_input: dict[Path, bool] = {}


def protect_inputs(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    """Reject any of `outputs` that is among `inputs`, and track reads of the others until `save_output`.

    A reader also opens files that no argument names: those in a directory, and those beside a log.
    """
    input_paths = {Path(path).expanduser().resolve() for path in inputs if path}
    output_paths: set[Path] = set()
    _is_input.clear()
    for output in outputs:
        if output and output != "-":
            if (path := Path(output).resolve()) in input_paths | output_paths:
                raise Refusal(f"{output} is an input or another output, and would be overwritten")
            output_paths.add(path)
            if path.is_file():
                _is_input[path] = any(map(path.is_relative_to, input_paths))
                _install_audit_hook()


def save_output(path: str, text: str) -> None:
    """Write `text` to `path`. Raises `Refusal` if the command read that file as an input."""
    target = Path(path).resolve()
    try:
        if _is_input.get(target) and not _is_earlier_result(target, text):
            raise Refusal(f"{path} is one of the input files, and would be overwritten")
        # Renaming onto a device such as /dev/null would replace it.
        if target.exists() and not target.is_file():
            target.write_text(text, encoding="utf-8")
        else:
            write_text(target, text)
    except OSError as error:
        raise Refusal(f"{path} could not be written: {error.strerror}") from error


@cache
def _install_audit_hook() -> None:
    def record_read(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            for output in _is_input:
                with suppress(OSError, ValueError):
                    _is_input[output] |= os.path.samefile(arguments[0], output)  # noqa: PTH121

    sys.addaudithook(record_read)


def _is_earlier_result(file: Path, text: str) -> bool:
    """Whether `file` is the same kind of result as `text`, so that a command can be run twice."""
    content = file.read_text(encoding="utf-8", errors="replace")
    with suppress(ValueError, RecursionError):
        old_result, new_result = json.loads(content), json.loads(text)
        return isinstance(old_result, dict) and list(old_result)[:3] == list(new_result)[:3]
    return all(page.startswith("<!doctype html>") and PAGE_MARKER in page for page in (content, text))


def print_result(
    json_path: str | None, render_json: Callable[[], str], render_text: Callable[[], str]
) -> None:
    """Print `render_text()`, and save `render_json()` to `json_path`; if that is `-`, print only the JSON."""
    if json_path and json_path != "-":
        save_output(json_path, render_json())
    sys.stdout.write(render_json() if json_path == "-" else colorize_text(render_text(), sys.stdout))
