"""The viewer of an entry's card, from the jobs' own functions; and what of it reaches the site."""

import json
import re

import pytest
from support import edit_entry, write_entry
from viewer_support import count_changes, get_reported_changes, list_responses

from realgain.cards.schema import Card
from realgain.entries.loader import load_entry
from realgain.jobs.card import write_card
from realgain.jobs.measure import write_findings
from realgain.jobs.write_site import build_site
from realgain.report.entry_viewer import build_entry_viewer
from realgain.report.site import write_site
from realgain.utils.files import write_rows
from realgain.viewer.step_tables import StepTable

SECRETS = ("zebrafish", "axolotl", "narwhal", "quokka", "pangolin")
INPUTS = {"answers": [], "replies": ["answers"], "judged": ["replies"], "graded": ["answers"]}
INPUTS |= {"long-answers": [], "long-graded": ["long-answers"]}
MEASURED_STEPS = ("judged", "graded", "long-graded")


def make_row(step, version, item):
    is_right = item % 2 == 0 or (version == "end" and item < 6)
    fields = {
        "answers": {
            "prompt": f"zebrafish {item}",
            "response": f"axolotl {version} {item}",
            "reference": "narwhal",
        },
        "replies": {"prompt": "Is it right?", "response": f"quokka {version} {item}"},
        "judged": {"score": int(version == "end")},
        "graded": {"score": is_right, "answer": f"pangolin {item}", "detail": f"KeyError: {item}"},
        "long-answers": {"response": f"a longer axolotl {version} {item}"},
        "long-graded": {"score": 1},
    }
    return {"version": version, "item": item} | fields[step]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """An entry, beside the outputs of its steps and of its `measure` job."""
    directory = tmp_path_factory.mktemp("viewer") / "demo"
    steps = {
        name: {"kind": "python", "function": "adapter.f", "needs": {"rows": inputs} if inputs else {}}
        for name, inputs in INPUTS.items()
    }
    measures = {
        name: {"title": name, "function": "gain", "needs": {"scores": name}} for name in MEASURED_STEPS
    }
    measures = {f"{name}-gain": measure for name, measure in measures.items()}
    claims = {"gain": {"text": "It gains.", "check": "graded-gain"}}
    write_entry(directory, "def f(rows=None): ...", steps=steps, measures=measures, claims=claims)
    for step in INPUTS:
        rows = [make_row(step, version, item) for version in ("start", "end") for item in range(8)]
        # The order of a step's rows must not matter.
        write_rows(directory / f"python/{step}.jsonl", rows[::-1] if step == "answers" else rows)
    calls = {
        f"{name}-gain": {"module": "realgain.measures.gain", "function": "compute_gain", "arguments": {}}
        | {"needs": {"scores": {"paths": [str(directory / f"python/{name}.jsonl")], "tables": True}}}
        for name in MEASURED_STEPS
    }
    job = {"field_selectors": {}, "proxy_measures": [], "confidence_levels": {}}
    write_findings(directory / "measure.json", measures=calls, **job)
    return directory


def build_card_page(directory, **publish):
    """Run the `card` job, and return the card with the viewer's data that its page embeds."""
    with edit_entry(directory) as fields:
        fields["publish"] = publish
    step_files = {step: str(directory / f"python/{step}.jsonl") for step in INPUTS}
    findings = str(directory / "measure.json")
    write_card(directory / "card.json", str(directory), findings, {}, {}, None, None, {}, "cpu", step_files)
    page = (directory / "card.html").read_text()
    index, texts = map(json.loads, re.findall(r'type="application/json">(.*?)</script>', page))
    viewer = index | {"texts": texts, "notices": []}
    return Card.from_file(directory / "card.json").model_copy(update={"viewer": viewer})


def find_secrets(site_directory):
    texts = [file.read_text() for file in site_directory.rglob("*") if file.is_file()]
    return {secret for secret in SECRETS if any(secret in text for text in texts)}


def test_a_score_is_shown_with_the_response_that_it_is_for(directory):
    card = build_card_page(directory)
    assert count_changes(card.viewer) == get_reported_changes(card)
    # The claim's measure comes first.
    assert list(count_changes(card.viewer).items())[:2] == [("graded-gain", (3, 0)), ("judged-gain", (8, 0))]
    graded, judged, longer = (list_responses(card.viewer, index)[-1] for index in range(3))
    for row in (graded, judged):
        assert (row["prompt"], row["response"], row["reference"]) == (
            "zebrafish 7",
            "axolotl end 7",
            "narwhal",
        )
        assert (row["scores"], row["answers"]["graded"]) == ({"graded": 0, "judged": 1}, "pangolin 7")
    assert judged["Reply in the step replies"] == "quokka end 7"
    assert (graded["The grader's note"], judged.get("The grader's note")) == ("KeyError: 7", None)
    assert (longer["response"], longer["scores"]) == ("a longer axolotl end 7", {"long-graded": 1})


def test_the_site_has_the_viewer_only_with_consent(directory, tmp_path):
    card = build_card_page(directory, columns=["item", "prompt", "response"], examples=True, pictures=True)
    build_site(tmp_path / "site", [str(directory / "card.json")])
    write_site(tmp_path / "from-memory", {directory: card})
    assert find_secrets(tmp_path) == set()
    assert 'href="#items' not in (tmp_path / "from-memory/demo.html").read_text()

    build_card_page(directory, viewer=True)
    build_site(tmp_path / "site", [str(directory / "card.json")])
    assert find_secrets(tmp_path / "site") == set(SECRETS)

    build_card_page(directory)
    build_site(tmp_path / "site", [str(directory / "card.json")])
    assert find_secrets(tmp_path) == set()


def test_an_adapters_measure_gets_text_only_for_rows_that_it_did_not_renumber(directory):
    card, entry = build_card_page(directory), load_entry(directory)
    entry.measures["graded-gain"] = entry.measures["graded-gain"].model_copy(update={"function": "adapter.f"})
    step_files = {step: str(directory / f"python/{step}.jsonl") for step in INPUTS}
    for stride, weight, expected in ((1, 1, "axolotl start 0"), (1, 0.4, "axolotl start 0"), (-1, 1, None)):
        tables = json.loads((directory / "responses.json").read_text())
        for table in tables:
            table["items"] = table["items"][::stride]
            table["graders"][0]["scores"] = [weight * score for score in table["graders"][0]["scores"]]
        assert (
            list_responses(build_entry_viewer(entry, card, tables, step_files))[0].get("response") == expected
        )


def test_an_ambiguous_response_is_not_shown(tmp_path):
    labels = {"version": "end", "item": "0"}
    write_rows(
        tmp_path / "answers", [labels | {"sample": sample, "response": f"{sample}!"} for sample in range(2)]
    )
    write_rows(tmp_path / "scores", [labels | {"score": 1}])
    step = StepTable("scores", tmp_path / "scores", [StepTable("answers", tmp_path / "answers")])
    assert step.find_responses(labels) == []
    [(_, [row])] = step.find_responses(labels | {"sample": "1"})
    assert row["response"] == "1!"
