"""Substitute `{{name}}` placeholders in prompts and commands."""

import re
from collections.abc import Mapping

from realgain.errors import Refusal
from realgain.utils.chat import format_as_text
from realgain.utils.formatting import suggest_name

PLACEHOLDER_PATTERN = re.compile(r"\{\{\s*([A-Za-z_][\w-]*)\s*\}\}")


def fill_placeholders(template: str, values: Mapping[str, object]) -> str:
    """Return `template` with `values` substituted in one pass, so that braces inside a value stay text."""

    def format_value(match: re.Match[str]) -> str:
        placeholder, name = match[0], match[1]
        if name not in values:
            raise Refusal(f"nothing fills {placeholder}; {suggest_name(name, values)}")
        if values[name] is None:
            raise Refusal(f"{placeholder} is empty")
        return format_as_text(values[name])

    return PLACEHOLDER_PATTERN.sub(format_value, template)
