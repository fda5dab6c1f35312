"""Counts of a ledger's verified claims."""

import pandas as pd

from realgain.errors import Refusal
from realgain.finding import Finding
from realgain.scores.schemas import LEDGER_COLUMNS
from realgain.utils.formatting import format_count, format_list, suggest_name

MAX_EXAMPLES = 10


def count_claims(ledger: pd.DataFrame, label: str | None = None, among: str | None = None) -> Finding:
    """Return the number of claims in `ledger`, or of those with `label` among those labelled `among`.

    The run cannot verify a label, so a count by label is `derived`, never `measured`.
    """
    if not set(LEDGER_COLUMNS) <= set(ledger):
        raise Refusal("`ledger` must name one of the entry's ledgers")
    labels = list(ledger.select_dtypes(bool).columns)
    for name in filter(None, (label, among)):
        if name not in labels:
            raise Refusal(f"the ledger has no label '{name}'; {suggest_name(name, labels)}")
    if not label:
        if among:
            raise Refusal("`among` needs a `label` to count")
        note = "Each source has its pinned hash and holds the fragments quoted from it. That is all it shows."
        return Finding(value=len(ledger), notes=[note])
    eligible_claims = ledger[ledger[among]] if among else ledger
    matching_claims = eligible_claims[eligible_claims[label]]
    among_clause = f" labelled {among}" if among else ""
    labellers = format_list(ledger["labelled_by"].unique())
    return Finding(
        value=len(matching_claims),
        basis="derived",
        notes=[
            f"Out of {format_count(len(eligible_claims), 'claim')}{among_clause}.",
            f"The labels are by {labellers}, and the run does not verify them.",
        ],
        details={"of": len(eligible_claims)},
        examples=list(matching_claims["claim"] + ": " + matching_claims["statement"])[:MAX_EXAMPLES],
    )
