"""Expected false passes (`realgain luck`): how many of many attempts pass a gate by chance."""

import re
from collections import Counter
from math import expm1, log1p
from pathlib import Path
from typing import Any

from realgain.errors import Refusal
from realgain.io.columns import TOTAL_ROW_PATTERN, ColumnSchema
from realgain.io.csv_rules import iter_csv_rows
from realgain.io.source import make_file_source

CLAIMS_SCHEMA = ColumnSchema(
    ("run", "claims", "headline"), ("run", "claims"), {"claims": "attempts submissions"}
)
HEADLINE_FLAGS = {
    **dict.fromkeys(("1", "1.0", "yes", "true"), True),
    **dict.fromkeys(("", "-", "0", "0.0", "no", "false"), False),
}
# Thresholds on the expected false passes, in one headline run and in all runs.
MATERIAL_PER_RUN, MATERIAL_TOTAL = 0.1, 1
NEGLIGIBLE_PER_RUN, NEGLIGIBLE_TOTAL = 0.03, 0.3
MAX_CLAIM_COUNT = 10**15


def luck(
    rate: float, *, claims: str | Path | None = None, total: int | None = None, top_max: int | None = None
) -> dict[str, Any]:
    """Return the expected number of false passes, if each claim passes by chance with probability `rate`.

    Pass either `claims`, the path of a table of claim counts by run, or both `total` and `top_max`, the
    highest count in one headline run.
    """
    if not 0 <= rate <= 1:
        raise Refusal(f"--rate must be a probability from 0 to 1, got {rate:g}")
    if claims is not None:
        counts, headline_runs = _read_claim_counts(Path(claims))
    elif total is None or top_max is None:
        raise Refusal("expected --claims FILE, or both --total and --top-max")
    elif not 0 <= top_max <= total <= MAX_CLAIM_COUNT:
        raise Refusal(
            f"expected 0 <= --top-max <= --total <= {MAX_CLAIM_COUNT:.0e}, "
            f"got --top-max {top_max} and --total {total}"
        )
    else:
        counts, headline_runs = Counter(headline=top_max, rest=total - top_max), {"headline"}
    total_count, max_count = counts.total(), max(counts[run] for run in headline_runs or counts)
    # Rounded, so that 100 claims at 0.001 reach 0.1 despite floating-point error.
    expected_per_run, expected_total = (float(f"{count * rate:.12g}") for count in (max_count, total_count))
    if expected_per_run >= MATERIAL_PER_RUN or expected_total >= MATERIAL_TOTAL:
        verdict = "LUCK MATERIAL"
    elif expected_per_run < NEGLIGIBLE_PER_RUN and expected_total < NEGLIGIBLE_TOTAL:
        verdict = "LUCK NEGLIGIBLE"
    else:
        verdict = "INCONCLUSIVE"
    return {
        "verdict": verdict,
        "rate": rate,
        "claims_total": total_count,
        "expected_lucky_total": total_count * rate,
        "expected_lucky_top_max": max_count * rate,
        "per_run": {run: count * rate for run, count in counts.items()},
        "p_any_lucky": _compute_any_pass_probability(rate, total_count),
        "p_any_lucky_top_max": _compute_any_pass_probability(rate, max_count),
    }


def _compute_any_pass_probability(rate: float, claim_count: int) -> float:
    return abs(expm1(claim_count * log1p(-rate))) if rate < 1 else float(claim_count > 0)


def _read_claim_counts(file: Path) -> tuple[Counter[str], set[str]]:
    """Return the claim counts in `file`, summed by run, and the names of the headline runs."""
    counts, headline_runs = Counter[str](), set()
    for location, row in iter_csv_rows(make_file_source(file), CLAIMS_SCHEMA):
        count = _parse_count(row["claims"], location)
        if (flag := row.get("headline", "").lower()) not in HEADLINE_FLAGS:
            raise Refusal(f"{location}: expected yes or no for headline, got '{flag[:40]}'")
        if counts and re.fullmatch(TOTAL_ROW_PATTERN, row["run"]) and count == counts.total():
            continue
        counts[row["run"]] += count
        if HEADLINE_FLAGS[flag]:
            headline_runs.add(row["run"])
    if not counts:
        raise Refusal(f"{file}: no rows")
    return counts, headline_runs


def _parse_count(cell: str, location: str) -> int:
    """Parse `cell` as an integer. `1.000` is rejected, since it could mean 1 or 1000."""
    digits = (
        re.sub(r"[,\s]", "", cell) if re.fullmatch(r"\d{1,3}([,\s]\d{3})+", cell) else cell.replace(",", ".")
    )
    if (
        re.fullmatch(r"(?!\d{1,3}\.\d{3}$)\d{1,15}(\.\d+)?([eE]\+?0?\d)?", digits)
        and float(digits).is_integer()
    ):
        return int(float(digits))
    raise Refusal(f"{location}: expected an unambiguous integer for claims, got '{cell[:40]}'")
