"""A built-in function's arguments are validated when the entry loads."""

import inspect
from pathlib import Path

import pytest
from pydantic import ConfigDict, TypeAdapter, ValidationError
from support import COMMIT, write_entry

from realgain.entries.annotations import evaluate_annotation
from realgain.entries.functions import find_function
from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.registry import MEASURES, TRANSFORMS

ANSWERS = {"needs": {"answers": "ask"}}
JUDGED_ANSWERS = ANSWERS | {"asks": {"judge": "m"}}
SCORES = {"needs": {"scores": "ask"}}
YAML_VALUES = [None, True, -1, 0.5, 3, "3", "x", "D1", "hybrid", "strict", "items", "mean", [], ["a", "b"]]
YAML_VALUES += [[1, 2], [1, 2, 3], {}, {"a": "b"}, {"a": 1}, {"seed": 1}, {"rank": 0}, {"criteria": "a"}]


def load_caller(directory, function, fields, arguments):
    sampling = {"choices": ["Yes", "No"], "max_tokens": 1}
    sections = {
        "steps": {
            "rows": {"kind": "python", "function": "read_table", "needs": {"table": "file"}},
            "ask": {
                "kind": "generate",
                "model": "m",
                "prompt": "p",
                "needs": {"rows": "rows"},
                "sampling": sampling,
            },
        },
        "measures": {},
    }
    section, header = (
        ("steps", {"kind": "python"}) if function in TRANSFORMS.built_in else ("measures", {"title": "T"})
    )
    sections[section]["it"] = header | fields | {"function": function, "with": arguments}
    models = {"m": {"hub": "a/b", "revision": COMMIT}}
    return load_entry(write_entry(directory, models=models, files={"file": "entry.yaml"}, **sections))


@pytest.mark.parametrize(
    ("function", "fields", "arguments", "message"),
    [
        ("grade", ANSWERS, {"grader": "ifeval"}, "steps.it.with.grader: there is no kind 'ifeval'"),
        ("grade", ANSWERS, {"seconds": "soon"}, "steps.it.with.seconds: Input should be a valid number"),
        ("grade", ANSWERS, {"seconds": 0}, "steps.it.with.seconds: expected a number above 0"),
        ("grade", ANSWERS, {"scale": "1-10"}, "steps.it.with.scale: Input should be a valid list"),
        ("grade", ANSWERS, {"grader": "judge_score", "scale": [1, 2, 3]}, "with.scale: a judge_score needs"),
        ("grade", ANSWERS, {"grader": "Judge-Verdict", "scale": ["A"]}, "with.scale: a judge_verdict needs"),
        ("grade", {"needs": {"answers": "file"}}, {}, "steps.it.needs.answers: expected the table of a"),
        ("grade", {}, {"answers": "ask"}, "steps.it.with.answers: expected the table of a"),
        ("grade", ANSWERS | {"asks": {"grader": "m"}}, {}, "steps.it.asks.grader: expected a value"),
        ("judge_answers", ANSWERS, {"judge": "m"}, "steps.it.with.judge: expected a model, under `asks`"),
        ("judge_answers", JUDGED_ANSWERS, {"mode": "strikt"}, "steps.it.with.mode: Input should be 'holi"),
        (
            "judge_answers",
            JUDGED_ANSWERS,
            {"settings": {"max_token": 5}},
            "steps.it.with.settings.max_token: unknown field; did you mean 'max_tokens'?",
        ),
        ("choice_probability", {"needs": {"judgements": "ask"}}, {"choice": "yes"}, "did you mean 'Yes'?"),
        ("regraded_gain", ANSWERS, {"grader": "judge_score"}, "measures.it.with.grader: expected the kind"),
        ("by_round", SCORES, {"diagnostic": "D4"}, "measures.it.with.diagnostic: Input should be 'D1'"),
        ("gain", SCORES, {"start": 0}, "measures.it.with.start: Input should be a valid string"),
        ("gain_from_counts", {}, {"start": [1, 2], "end": [1, "x"]}, "measures.it.with.end.1: Input should"),
    ],
)
def test_an_invalid_argument_is_named(tmp_path, function, fields, arguments, message):
    with pytest.raises(Refusal, match=r"entry\.yaml, line \d+: ") as refusal:
        load_caller(tmp_path, function, fields, arguments)
    assert message in str(refusal.value)


def test_a_kind_may_have_another_spelling(tmp_path):
    arguments = {"grader": "multiple choice", "seconds": 3, "scale": None}
    assert load_caller(tmp_path, "grade", ANSWERS, arguments).steps["it"].arguments == arguments


def list_accepted_values(annotation):
    adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
    accepted_values = []
    for value in YAML_VALUES:
        try:
            adapter.validate_python([value])
        except ValidationError:
            continue
        accepted_values.append(value)
    return accepted_values


@pytest.mark.parametrize(("role", "registry"), [("step", TRANSFORMS), ("measure", MEASURES)])
def test_rebuilt_annotations_accept_what_the_real_ones_do(role, registry):
    annotation_pairs = set()
    for name in registry.built_in:
        function, real_annotations = (
            find_function(name, role, Path()),
            inspect.get_annotations(registry.load(name)),
        )
        annotation_pairs |= {
            (
                evaluate_annotation(function.module, function.annotations[parameter]),
                real_annotations[parameter],
            )
            for parameter in set(function.parameters) - {"thresholds"}
        }
    for rebuilt, real in annotation_pairs:
        assert list_accepted_values(rebuilt) == list_accepted_values(real), real
