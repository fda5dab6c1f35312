"""Check published aggregates against those recomputed from per-task scores."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.readers.dataframes import read_named_frame
from realgain.readers.leaderboard import COLUMNS, Table
from realgain.scores.rows import make_row_locator
from realgain.utils.formatting import suggest_name

PUBLISHED_SCHEMA = ColumnSchema(
    ("agent", "value"),
    ("agent", "value"),
    {"agent": COLUMNS["agent"], "value": "score published"},
    numeric=["value"],
)


def check_published_aggregates(published: Table, aggregates: Mapping[str, float]) -> list[dict[str, Any]]:
    """Return a row for each value in `published`: whether it matches `aggregates` to its last digit.

    The rows give the published values on the scale of the scores.
    """
    published_values = _read_published_values(published, aggregates)
    max_decimals = max(_count_decimals(value) for _, value in published_values)
    # The published values may be percentages of scores that are proportions, or the reverse.
    factors = (Decimal(1), Decimal("0.01") if max(map(abs, aggregates.values())) <= 1 else Decimal(100))

    def compare_value(agent: str, value: Decimal, factor: Decimal) -> dict[str, Any]:
        # A spreadsheet saves 0.50 as 0.5 and 1.0 as 1, which must not then match 0.54 and 1.4.
        two_digit_decimals = 1 - value.adjusted() if value else 2
        min_decimals = 1 if factor >= 1 else 0
        decimals = max(_count_decimals(value), min(two_digit_decimals, max(max_decimals, min_decimals)))
        number, tolerance = float(value * factor), float(factor) * 10.0**-decimals / 2
        # The last term is for an aggregate that was summed in float32.
        match = abs(number - aggregates[agent]) <= tolerance + 1e-6 * abs(number)
        return {"agent": agent, "published": number, "recomputed": aggregates[agent], "match": match}

    rows_by_factor = [[compare_value(*pair, factor) for pair in published_values] for factor in factors]
    return min(
        rows_by_factor,
        key=lambda rows: (
            -sum(row["match"] for row in rows),
            sum(abs(row["published"] - row["recomputed"]) for row in rows),
        ),
    )


def _count_decimals(value: Decimal) -> int:
    return -int(value.as_tuple().exponent)


def _read_published_values(published: Table, aggregates: Mapping[str, float]) -> list[tuple[str, Decimal]]:
    name, rows = read_named_frame(published, PUBLISHED_SCHEMA)
    published_values = []
    locate_row = make_row_locator(name, rows)
    for index, (agent, cell) in enumerate(
        zip(rows["agent"].astype(str), rows["value"].astype(str), strict=True)
    ):
        location = locate_row(index)
        if agent not in aggregates:
            raise Refusal(f"{location}: there is no agent '{agent}'; {suggest_name(str(agent), aggregates)}")
        exponent = -2 if str(cell).endswith("%") else 0
        try:
            value = Decimal(str(cell).replace("\N{MINUS SIGN}", "-").rstrip("%")).scaleb(exponent)
        except InvalidOperation:
            value = Decimal("nan")
        if not value.is_finite() or abs(value.adjusted()) > 60:
            raise Refusal(f"{location}: the value '{str(cell)[:40]}' is not a number")
        published_values.append((agent, value))
    return published_values
