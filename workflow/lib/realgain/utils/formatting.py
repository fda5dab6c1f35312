"""Format numbers, lists and untrusted text for messages and reports."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def format_number(value: float, *, signed: bool = False) -> str:
    """Return `value` with three decimals, or enough for two significant digits. `signed` adds a plus sign."""
    if isinstance(value, int):
        return f"{value:+,}" if signed else f"{value:,}"
    decimals = next((count for count in range(3, 9) if abs(value) >= 10 ** (1 - count)), 3)
    return f"{value:{'+' if signed else ''}z,.{decimals}f}"


def format_with_interval(value: float, ci: tuple[float, float] | None, *, signed: bool = False) -> str:
    """Return `value` and its confidence interval `ci`, if any: "+0.215 [0.187, 0.244]" when `signed`."""
    text = format_number(value, signed=signed)
    return f"{text} {format_interval(ci)}" if ci else text


def format_interval(ci: tuple[float, float]) -> str:
    """Return `ci` as "[0.187, 0.244]"."""
    return f"[{format_number(ci[0])}, {format_number(ci[1])}]"


def format_p_value(p_value: float) -> str:
    """Return `p_value` as "p = 0.0312" or "p < 0.0001"."""
    return "p < 0.0001" if p_value < 0.0001 else f"p = {p_value:.4f}"


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or plural of `noun`: "1 item", "1,319 items"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(names: Iterable[object], max_count: int = 12) -> str:
    """Return `names` as "a, b, c", truncated after `max_count` of them, or "none" if it is empty."""
    texts = [str(name) for name in names]
    suffix = f" and {len(texts) - max_count} more" if len(texts) > max_count else ""
    return ", ".join(texts[:max_count]) + suffix or "none"


def quote_tail(text: str, max_length: int = 40) -> str:
    """Return the last `max_length` characters of `text` in quotes, on one line."""
    collapsed = " ".join(text[-4 * max_length :].split())
    ellipsis = "..." if len(collapsed) > max_length else ""
    return f"“{ellipsis}{collapsed[-max_length:]}”"


def suggest_name(name: str, valid_names: Iterable[str]) -> str:
    """Return a hint for the unknown `name`: the closest of `valid_names`, or else a list of them."""
    candidates = list(valid_names)
    if matches := get_close_matches(name[:200], candidates, n=1):
        return f"did you mean '{matches[0]}'?"
    return f"choose from: {format_list(candidates, max_count=20)}"


def escape_control_characters(text: str) -> str:
    """Return `text` with control characters escaped, so that a user's file cannot control the terminal."""
    return CONTROL_CHARACTER.sub(lambda match: repr(match[0])[1:-1], text)


def format_change(before: float, after: float, number_format: str) -> str:
    """Return "went from 5% to 9%" for `before` and `after` in `number_format`, or "stayed at 5%"."""
    first, last = format(before, number_format), format(after, number_format)
    return f"stayed at {last}" if first == last else f"went from {first} to {last}"
