"""Rewrite the command-line flags in a message as the keyword parameters of an API function."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import wraps

from realgain.errors import Refusal

# The flags whose parameter is not the flag's own name with underscores.
RENAMED_FLAGS = {
    "--column": "columns",
    "--measure": "measures",
    "--timeout": "seconds",
    "--truth-is-better": "truth_lower_is_better",
}
# The parameters of `compare` and `audit` that the notes of their results name, with their defaults.
NOTE_PARAMETERS = {
    **dict.fromkeys(("held_out", "lower_is_better", "same_scale"), False),
    **dict.fromkeys(("claimed", "columns", "end", "evaluator", "metric", "references", "regrade", "start")),
    "truth_lower_is_better": None,
}
# The lower-case words that are values of a flag, and not the rest of the sentence.
CHOICES = ("drop", "mean", "zero")
# A flag follows a space or a parenthesis, unlike one inside a quoted name or a path.
FLAG = re.compile(
    r"(?<![^\s(])(?P<flag>--[a-z]+(?:-[a-z]+)*)(?![\w/-]|\.\w)"
    rf"(?: (?:(?P<role>[a-z]+)=(?P<column>\w*)|(?P<choice>{'|'.join(CHOICES)})\b|"
    r"(?P<value>[A-Z]{2,}\b|'[^']*')))?"
)


def rewrite_flags(text: str, defaults: Mapping[str, object] = NOTE_PARAMETERS) -> str:
    """Return `text` with each flag as its parameter in `defaults`, which maps parameters to default values.

    For example, "--column item=NAME" becomes "`columns={'item': 'NAME'}`". Other programs' flags are kept.
    """

    def rewrite_flag(match: re.Match[str]) -> str:
        name = get_parameter_name(match["flag"])
        if name not in defaults:
            return match[0]
        if match["role"]:
            return f"`{name}={ {match['role']: match['column']} }`"
        if match["choice"]:
            return f"`{name}={match['choice']!r}`"
        if match["value"]:
            return f"`{name}={match['value']}`"
        return f"`{name}=True`" if defaults[name] is False else f"`{name}`"

    return FLAG.sub(rewrite_flag, text)


def get_parameter_name(flag: str) -> str:
    """Return the name of the API parameter that corresponds to `flag`."""
    return RENAMED_FLAGS.get(flag, flag.removeprefix("--").replace("-", "_"))


def name_parameters_in_errors[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Return a wrapper of `function` whose Refusals name its parameters in place of flags."""

    @wraps(function)
    def call_function(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*arguments, **keywords)
        except Refusal as refusal:
            parameters = inspect.signature(function).parameters
            defaults = {name: parameter.default for name, parameter in parameters.items()}
            refusal.command_message = refusal.command_message or str(refusal)
            refusal.args = (rewrite_flags(str(refusal), defaults),)
            raise

    return call_function
