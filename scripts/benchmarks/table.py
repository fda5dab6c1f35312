"""Format timings as the rows of a Markdown table, with missed targets in bold."""

from dataclasses import replace

from benchmarks.case import MissingResourceError
from benchmarks.timing import Timing

TARGET_SPEEDUP = 2
COLUMNS = ("Case", "Size", "realgain", "Peer", "Peer's", "Wall ratio", "CPU ratio", "Same answers", "Miss")


def _join_cells(*cells):
    return f"| {' | '.join(cells)} |"


HEADER = f"{_join_cells(*COLUMNS)}\n{'|---' * len(COLUMNS)}|"


def format_row(case, size, peer, timing, peer_timing, size_prefix=""):
    """Return the row of `case` at `size`, with realgain's `timing` and the `peer_timing` of `peer`."""
    misses, ratios = [], ["", ""]
    if peer_timing and peer_timing.cpu_seconds is None:
        ratios[0] = f"over {_format_number(peer_timing.wall_seconds / timing.wall_seconds)}"
    elif peer_timing:
        speedups = (
            peer_timing.wall_seconds / timing.wall_seconds,
            peer_timing.cpu_seconds / timing.cpu_seconds,
        )
        ratios = list(map(_format_number, speedups))
        if min(speedups) < TARGET_SPEEDUP:
            misses.append(f"**under {TARGET_SPEEDUP}x**")
    if case.max_seconds and size == case.sizes[0] and timing.wall_seconds > case.max_seconds:
        misses.append(f"**over {case.max_seconds} s**")
    if case.max_seconds_at_any_size and timing.wall_seconds > case.max_seconds_at_any_size:
        misses.append(f"**over {case.max_seconds_at_any_size} s**")
    if case.max_memory_mb and timing.memory_mb > case.max_memory_mb:
        misses.append(f"**over {case.max_memory_mb:,} MB**")
    return _join_cells(
        case.title,
        f"{size_prefix}{size:,} {case.unit}" if size else "",
        _format_timing(timing),
        peer,
        _format_timing(peer_timing),
        *ratios,
        _format_agreement(timing.result, peer_timing.result if peer_timing else None, case.tolerance),
        ", ".join(misses),
    )


def format_marginal_row(case, peer, smaller, larger):
    """Return the row of `case` for `larger` minus `smaller`: each a size, realgain's timing and `peer`'s."""
    differences = []
    for first, second in zip(smaller[1:], larger[1:], strict=True):
        if not (
            first.cpu_seconds
            and second.cpu_seconds
            and first.cpu_seconds < second.cpu_seconds
            and first.wall_seconds < second.wall_seconds
        ):
            return format_error_row(
                case, MissingResourceError("the two largest sizes give no difference to show")
            )
        differences.append(
            Timing(second.wall_seconds - first.wall_seconds, second.cpu_seconds - first.cpu_seconds)
        )
    size = larger[0] - smaller[0]
    return format_row(replace(case, max_seconds=None), size, peer, *differences, size_prefix="the last ")


def format_error_row(case, error):
    """Return the row of a `case` that was skipped or failed with `error`."""
    outcome = "skipped" if isinstance(error, MissingResourceError) else "**failed**"
    return _join_cells(case.title, "", f"{outcome}: {error}".replace("|", "\\|"), *[""] * (len(COLUMNS) - 3))


def _format_timing(timing):
    if not timing:
        return ""
    if timing.cpu_seconds is None:
        return f"over {_format_number(timing.wall_seconds)} s"
    memory = f", {timing.memory_mb:,.0f} MB" if timing.memory_mb else ""
    return f"{_format_number(timing.wall_seconds)} s, {_format_number(timing.cpu_seconds)} s CPU{memory}"


def _format_agreement(result, peer_result, tolerance):
    if result is None or peer_result is None:
        return ""
    match_count = sum(
        value == peer_value or (isinstance(value, float) and abs(value - peer_value) <= tolerance)
        for value, peer_value in zip(result, peer_result, strict=True)
    )
    return "yes" if match_count == len(result) else f"**{match_count:,} of {len(result):,}**"


def _format_number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:#.2g}".rstrip(".")
