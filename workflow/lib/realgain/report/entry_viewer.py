"""Assemble the viewer of an entry's card from its measures' response tables and its steps' outputs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from realgain.cards.schema import Card
from realgain.entries.schema import Entry, Measure
from realgain.viewer.packing import pack_tables
from realgain.viewer.step_tables import StepTable
from realgain.viewer.step_texts import attach_step_texts, identify_score_column
from realgain.viewer_data import ResponseTable, View, ViewerData

# These keep their rows, but can replace the scores: by pass@k, or by a new grade.
RESCORING_MEASURES = ("gain", "regraded_gain")


def build_entry_viewer(
    entry: Entry, card: Card, tables: Sequence[ResponseTable], step_files: Mapping[str, str]
) -> ViewerData | None:
    """Return the viewer of `card`, from the `tables` that the measures of `entry` compared.

    `step_files` has each step's output. The claims' measures come first.
    """
    steps = _link_step_tables(entry, step_files)
    claims = sorted(entry.claims.values(), key=lambda claim: not claim.main)
    order = [*(name for claim in claims for name in (claim.check, claim.reported)), *entry.measures]
    results = {result.id: result for result in card.measures}

    def rank_view(view: View) -> int:
        return order.index(view["id"])

    def list_input_steps(*measures: Measure) -> list[str]:
        names = (name for measure in measures for name in measure.input_names if name in steps)
        return list(dict.fromkeys(names))

    for table in tables:
        table["views"] = sorted((view for view in table["views"] if view["id"] in results), key=rank_view)
        for view in table["views"]:
            result = results[view["id"]]
            view["title"] = ": ".join(filter(None, [result.heading, result.title]))
            view["title"] += "" if result.basis in ("measured", None) else f" ({result.basis})"
    tables = sorted(
        (table for table in tables if table["views"]), key=lambda table: rank_view(table["views"][0])
    )
    for table in tables:
        measure = entry.measures[table["views"][0]["id"]]
        own_names = list_input_steps(measure)
        own_steps = [steps[name] for name in own_names]
        # A measure may have renumbered or aggregated its rows, whose labels would then find other responses.
        if measure.function not in RESCORING_MEASURES and not identify_score_column(table, own_steps):
            continue
        other_names = [name for name in list_input_steps(*entry.measures.values()) if name not in own_names]
        attach_step_texts(table, own_steps, [steps[name] for name in other_names])
    return pack_tables(tables)


def _link_step_tables(entry: Entry, step_files: Mapping[str, str]) -> dict[str, StepTable]:
    steps = {name: StepTable(name, Path(file)) for name, file in step_files.items()}
    for name, table in steps.items():
        step = entry.steps[name]
        table.inputs = [steps[input_name] for input_name in step.input_names if input_name in steps]
        if step.kind == "python" and step.function == "grade":
            table.grades_input = not str(step.arguments.get("grader")).startswith("judge")
    return steps
