"""Private text is withheld from published tables and cards."""

from dataclasses import replace
from types import SimpleNamespace

from paper_support import make_card, make_measure

from realgain.cards.verdict import Reason
from realgain.entries.publish import Publish
from realgain.report.redaction import Redactor


def test_short_prompts_as_ids_and_references_as_truth_are_withheld():
    redactor = Redactor(SimpleNamespace(publish=Publish()))
    public_ids = ["17", "HumanEval/7", "django__django-11099", "9f86d081884c7d65"]
    rows = [{"item": item} for item in [*public_ids, "8671/13", "905112-4733991", "onomatopoeia"]]
    rows.append({"item": "x2", "prompt": "x2", "truth": 42.0, "reference": "42"})
    assert redactor.select_columns(rows) == (["item"], ["prompt", "truth", "reference"])
    items = [row["item"] for row in redactor.redact_rows(rows, ["item"])]
    assert items == [*public_ids, *(f"private-{number}" for number in range(1, 5))]


def test_private_ids_are_replaced_in_warnings_and_reasons():
    prompt = "How many zebrafish are in the tank?"
    text = f"The item {prompt} has no score."
    card = make_card(
        make_measure("Gain", notes=[text], warnings=[text], caveats={"tasks": text}),
        warnings=[text],
        decided_by=[Reason(text, None)],
    )
    card.claims[0] = replace(card.claims[0], reason=text, summary=(text,))
    card.headline = text
    redactor = Redactor(card)
    list(redactor.redact_rows([{"item": prompt}], ["item"]))
    public_json = redactor.redact_card().to_json()
    assert "zebrafish" not in public_json
    assert public_json.count("The item private-1 has no score.") == 8
