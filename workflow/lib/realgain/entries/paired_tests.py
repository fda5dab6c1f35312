"""The measure that tests a claim's reported gain against its check, on the answers that both scored."""

from collections.abc import Mapping

from realgain.entries.schema import Claim, Entry, Measure

# An entry's own names cannot start with it, and a card does not show these measures.
IMPLICIT_PREFIX = "_"
PAIRED_TEST_FUNCTIONS = ("inflation", "size_test")
ROW_SELECTION_KEYS = ("start", "end", "task", "pass_at", "weights")


def add_paired_tests(entry: Entry) -> Entry:
    """Return `entry` with a `size_test` for each claim whose gains are on two tables and have no D5."""
    tests = {}
    for name, claim in entry.claims.items():
        needs, check = get_joined_inputs(entry, claim), entry.measures.get(claim.check or "")
        if not needs or not check or check.function != "gain" or needs["scores"] == needs["truth"]:
            continue
        selection = _get_row_selection(check)
        if "pass_at" not in selection and not find_paired_test(entry, claim):
            options = {"lower_is_better": claim.lower_is_better, "same_scale": claim.same_scale}
            fields = {"title": name, "function": "size_test", "needs": needs, "with": selection | options}
            tests[IMPLICIT_PREFIX + name] = Measure.model_validate(fields)
    return entry.model_copy(update={"measures": entry.measures | tests})


def find_paired_test(entry: Entry, claim: Claim) -> str | None:
    """Return the measure of `entry` that tests the reported gain of `claim` against its check, if any."""
    if not claim.check or (needs := get_joined_inputs(entry, claim)) is None:
        return None
    selection = _get_row_selection(entry.measures[claim.check])
    for name, measure in entry.measures.items():
        has_same_rows = (measure.needs, _get_row_selection(measure)) == (needs, selection)
        is_as_declared = measure.arguments.get("same_scale") or not claim.same_scale
        if measure.function in PAIRED_TEST_FUNCTIONS and has_same_rows and is_as_declared:
            return name
    return None


def get_joined_inputs(entry: Entry, claim: Claim) -> Mapping[str, object] | None:
    """Return the `needs` that join the scores of `claim` to its truth, if both gains are on the same rows."""
    if not claim.reported or not claim.check:
        return None
    reported, check = entry.measures[claim.reported], entry.measures[claim.check]
    if reported.function != "gain" or _get_row_selection(reported) != _get_row_selection(check):
        return None
    if check.function == "true_gain" and check.needs.get("scores") == reported.needs.get("scores"):
        return check.needs
    if check.function == "gain":
        return {"scores": reported.needs.get("scores"), "truth": check.needs.get("scores")}
    return None


def _get_row_selection(measure: Measure) -> dict[str, object]:
    return {key: value for key in ROW_SELECTION_KEYS if (value := measure.arguments.get(key)) is not None}
