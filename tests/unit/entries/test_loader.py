"""Every error in an entry is reported before the DAG is built, by file, line and field."""

import pytest
from support import COMMIT, replace_in_file, write_entry

from realgain.entries.loader import load_entry
from realgain.errors import Refusal

MODELS = {"m": {"hub": "a/b", "revision": COMMIT}}
PYTHON_STEP = {"kind": "python", "function": "adapter.rows"}
GENERATE_STEP = {"kind": "generate", "model": "m", "prompt": "p", "needs": {"rows": "rows"}}
ADAPTER = "def rows(after=None): ...\n"


def make_generate_fields(**changes):
    return {"models": MODELS, "steps": {"rows": PYTHON_STEP, "ask": GENERATE_STEP | changes}}


def make_measure_fields(**fields):
    return {"steps": {"rows": PYTHON_STEP}, "measures": {"g": {"title": "G"} | fields}}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"titel": "x"}, "titel: unknown field; did you mean 'title'?"),
        ({"format_version": 2}, "format_version: Input should be 1"),
        ({"link": "javascript:alert(1)"}, "link: String should match"),
        (
            {"claims": {"c": {"text": "t", "check": "gian"}}},
            "claims.c.check: there is no measure 'gian'",
        ),
        ({"claims": {"c": {}}}, "claims.c.text: this field is required"),
        (
            {"artefacts": {"a": {"repo": "a/b", "commit": "main", "path": "x"}}},
            "artefacts.a.commit: String should",
        ),
        (
            {"artefacts": {"a": {"repo": "a/b", "commit": COMMIT, "path": "../x"}}},
            "artefacts.a.path: give a path",
        ),
        ({"artefacts": {"a": {"repo": "a/..", "commit": COMMIT, "path": "x"}}}, "artefacts.a.repo"),
        ({"files": {"f": "absent.csv"}}, "absent.csv does not exist"),
        ({"models": {"m": {"hub": "a/b", "folder": "c"}}}, "models.m: give one of hub"),
        (
            make_generate_fields() | {"steps": {"rows": PYTHON_STEP | {"needs": {"after": "m"}}}},
            "a python step one served model",
        ),
        (
            {
                "steps": {
                    "rows": PYTHON_STEP,
                    "ask": GENERATE_STEP | {"model": "t"},
                    "t": {"kind": "command", "run": ["x"], "needs": {"a": "ask"}},
                }
            },
            "steps.ask.model: the step that trains it needs this one",
        ),
        (make_generate_fields(images="file"), "steps.ask.sampling: system_prompt and images need chat"),
        ({"steps": {"s": {"kind": "shell"}}}, "steps.s: Input tag 'shell'"),
        ({"steps": {"s": PYTHON_STEP | {"function": "adapter.row"}}}, "did you mean 'adapter.rows'?"),
        (
            {"steps": {"s": PYTHON_STEP | {"with": {"afer": 1}}}},
            "steps.s.with.afer: there is no argument",
        ),
        ({"steps": {"s": PYTHON_STEP | {"needs": {"after": "s"}}}}, "steps.s.needs: the step needs itself"),
        ({"steps": {"s": {"kind": "command", "run": ["x", "{{outptu}}"]}}}, "did you mean 'output'?"),
        (
            make_generate_fields(sampling={"temprature": 1}),
            "steps.ask.sampling.temprature: unknown field; did you mean 'temperature'?",
        ),
        (make_generate_fields(model="n"), "steps.ask.model: there is no model 'n'"),
        (
            make_generate_fields(needs={"rows": "row"}),
            "steps.ask.needs.rows: there is no step, artefact or file 'row'",
        ),
        (make_generate_fields(samples=4), "steps.ask.samples: at temperature 0"),
        (
            make_measure_fields(
                function="gain", needs={"scores": "rows"}, **{"with": {"confidence_level": 0.5}}
            ),
            "measures.g.with.confidence_level: there is no argument",
        ),
        (make_measure_fields(function="gain"), "measures.g: give the argument 'scores'"),
        (
            make_measure_fields(function="gain", needs={"scores": "rows"}, published=1),
            "measures.g.source: a published value needs",
        ),
        (
            make_measure_fields(
                function="gain", needs={"scores": "rows"}, **{"with": {"lower_is_better": True}}
            )
            | {"claims": {"c": {"text": "t", "check": "g"}}},
            "claims.c.lower_is_better: the claim and its measures disagree",
        ),
        (
            make_measure_fields(published=1, source="s"),
            "measures.g: give a function, or else both published and requires",
        ),
    ],
)
def test_an_invalid_field_is_named(tmp_path, fields, message):
    with pytest.raises(Refusal, match=r"entry\.yaml, line \d+: ") as refusal:
        load_entry(write_entry(tmp_path, ADAPTER, **fields))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("title: A test\ntitle: Again", "line 3: title: given twice"),
        ("title: [A test", "not valid YAML"),
        ("title: {{name}}", "line 2: put text that starts with { in quotes"),
        ("title: &a [*a]", "levels of nesting"),
        ("title: A test\nkind: sistem", "line 3: kind: Input should be"),
    ],
)
def test_broken_yaml(tmp_path, new, message):
    replace_in_file(write_entry(tmp_path) / "entry.yaml", "title: A test", new)
    with pytest.raises(Refusal) as refusal:
        load_entry(tmp_path)
    assert message in str(refusal.value)


def test_scalars_keep_their_meaning(tmp_path):
    write_entry(
        tmp_path,
        **make_measure_fields(published="P", source="s", requires="r", note="N", title="T") | {"steps": {}},
    )
    replace_in_file(tmp_path / "entry.yaml", "published: P", "published: 0.050")
    replace_in_file(tmp_path / "entry.yaml", "note: N", "note: No")
    replace_in_file(tmp_path / "entry.yaml", "title: T", "title: 0640555")
    loaded = load_entry(tmp_path).measures["g"]
    assert (str(loaded.published), loaded.note, loaded.title) == ("0.050", "No", "0640555")


def test_a_claim_may_have_both_a_size_and_a_reported_gain(tmp_path):
    fields = make_measure_fields(function="gain", needs={"scores": "rows"})
    claims = {"c": {"text": "t", "claimed": 0.1, "reported": "g"}}
    assert load_entry(write_entry(tmp_path, ADAPTER, claims=claims, **fields)).claims["c"].claimed == 0.1
