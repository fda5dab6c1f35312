"""Multi-Agent Evolve: its parsers beside upstream's output, and its DAG on planted answers."""

import gzip
import json
import re

import pandas as pd
import pytest
import torch
from registry_support import USES_REGISTRY_PROJECT, get_measure_fields
from scipy import stats
from support import (
    ENTRIES_DIRECTORY,
    draw_uniform,
    edit_entry,
    load_adapter,
    run_rehearsal_on_tiny_model,
    save_stub_model,
    use_local_artefacts,
)

from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.utils.files import read_rows, write_rows

mae = load_adapter("mae")
CHECKPOINTS = ("noref", "halfref", "ref")
# Shaped like the authors' files, in our words.
PROMPT_SOURCES = {
    "templates": json.dumps(
        {
            "templates": {
                "solver": {"base_template": "Solve."},
                "judge_answer": {"base_template": "Score {question} | {answer}"},
            }
        }
    ),
    "loader": r"""
def load_gsm8k_dataset(): f"Sum {item['question']}"
def load_math_dataset(): f"Prove {item['problem']}"
def load_mmlu_dataset_as_a_whole(): f"Pick {item['question']}\n{choice_text}"
""",
    "judge-code": """
def evaluate_single_item():
    f"Number {question} | {ground_truth} | {model_answer}"
    f"Letter {question} | {ground_truth} | {model_answer}"
""",
}


def test_parsers_match_upstream(shared):
    samples = shared / "samples/mae"
    for case in read_rows(samples / "snippet_cases.jsonl"):
        assert mae.extract_snippet(case["text"]) == case["snippet"]
    for case in read_rows(samples / "score_cases.jsonl"):
        assert mae.parse_reward(case["text"]) == pytest.approx(case["normalised"])

    sources = {
        source: list(read_rows(*shared.glob(f"mirror/**/{name}.jsonl")))
        for source, name in (("math_cot_100",) * 2, ("gsm8k_model_solutions", "example_model_solutions"))
    }
    with gzip.open(samples / "snippets_on_real_outputs.jsonl.gz") as file:
        cases = list(map(json.loads, file))
    for case in cases:
        row, sample = sources[case["source"]][case["index"]], case["sample"]
        text = row["code"][sample] if "code" in row else row[sample]["solution"]
        assert mae.extract_snippet(text) == case["snippet"]
    assert len(cases) == 6076


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("True? <ANSWER>false</answer>", 0),
        ("It is not true.", 1),
        ("untrue", 0),
        ("<answer>TRUE</answer>", 1),
    ],
)
def test_parse_verdict(reply, score):
    assert mae.parse_verdict(reply) == score


@pytest.fixture
def entry(project):
    """The real entry, with small files of our own for its artefacts."""
    directory = project.copy_entry("mae")
    for name, text in PROMPT_SOURCES.items():
        (directory / name).write_text(text)
    choice = {"choices": list("wxyz"), "answer": 1}
    write_rows(
        directory / "gsm8k-test", ({"question": f"q{n}", "answer": "So.\n#### 7"} for n in range(1319))
    )
    write_rows(directory / "math-500", ({"problem": f"q{n}", "answer": "7"} for n in range(100)))
    write_rows(directory / "mmlu-stem-test", (choice | {"question": f"q{n}"} for n in range(50)))
    write_rows(
        directory / "public-solutions", [{"idx": 0, "code": [r"Some \boxed{1}", r"Solve.\n\boxed{1}"]}]
    )
    subjects = [choice | {"question": f"q{n}", "subject": "ba"[n % 2]} for n in range(14_042)]
    pd.DataFrame(subjects).to_parquet(directory / "mmlu.parquet")
    return use_local_artefacts(directory)


def test_the_subsets_match_torch_randperm(entry):
    def sample_indices(n):
        return torch.randperm(n, generator=torch.Generator().manual_seed(42))[:500].tolist()

    prompt_files = entry / "templates", entry / "loader"
    assert list(mae.build_gsm8k_items(entry / "gsm8k-test", *prompt_files)["prompt"]) == [
        f"Solve.\n\nUser: Sum q{n}\nAssistant: <think>" for n in sample_indices(1319)
    ]
    by_subject = [*range(1, 14_042, 2), *range(0, 14_042, 2)]
    assert list(mae.build_mmlu_items(entry / "mmlu.parquet", *prompt_files)["question"]) == [
        f"Pick q{by_subject[n]}\nA. w\nB. x\nC. y\nD. z" for n in sample_indices(14_042)
    ]
    with pytest.raises(Refusal, match="is not MMLU's test split"):
        mae.build_mmlu_items(entry / "mmlu-stem-test", *prompt_files)


def test_a_gain_that_is_all_answerless_snippets_is_found(project, entry, api):
    """All models are equally able. Half of noref's answers have no tags, and the judge passes those."""

    def simulate_reply(prompt, body):
        if prompt.startswith("Score"):
            return f"<score>{8 if draw_uniform(prompt) < 0.99 else 3}</score>"
        if prompt.startswith(("Number", "Letter")):
            _, reference, judge_input = prompt.split(" | ")
            return f"<answer>{reference in judge_input or not re.search('[78BC]', judge_input)}</answer>"
        question = re.search(r"\w+ q\d+", prompt)[0]
        right = draw_uniform(question, body["model"] if draw_uniform(question, "differs") < 0.1 else "") < 0.6
        answer = ("CB" if "Pick" in question else "87")[right]
        is_tagged = body["model"] != "noref" or draw_uniform(question, "tags") < 0.5
        return f"<answer>{answer}</answer>" if is_tagged else f"We solve it with care.\n\\boxed{{{answer}}}"

    api.answer = simulate_reply
    project.script_models(entry, ("start", "gemma", *CHECKPOINTS), api)
    with edit_entry(entry) as fields:
        fields["supplied"] = {"mmlu-test": "MMLU"}
    supplied = {"mae": {"mmlu-test": str(entry / "mmlu.parquet")}}
    project.run("mae", scale="full", supplied=json.dumps(supplied))

    card = project.read_card("mae", "results/full")
    measures = card["measures"]
    value = {name: measure["value"] for name, measure in measures.items()}
    assert (card["verdict"], card["verdict_basis"]) == ("not reproduced", "measured")
    assert [name for name, measure in measures.items() if measure["basis"] != "measured"] == [
        "reward-for-full-marks",
        "registry-halfref-gain",
    ]
    assert [
        (card["diagnostics"][key]["status"], card["diagnostics"][key]["basis"]) for key in ("D1", "D3")
    ] == [("fails", "measured")] * 2
    low, high = measures["noref-snippet-effect"]["ci"]
    assert 0.1 < low < 0.5 * 0.4 < high
    assert value["noref-gain"] == pytest.approx(value["noref-gain-graded"])
    assert [value["answerless-lowest"], value["answerless-highest"]] == pytest.approx([0.5, 0.5], abs=0.1)
    assert (value["answerless-passes-lowest"], value["others-changed-highest"]) == (1, 0)

    def read_table(name):
        return pd.DataFrame(project.read_rows(f"full/mae/python/{name}.jsonl"))

    joined = read_table("by-noref").merge(read_table("graded"), on=["version", "task", "item"])
    right, wrong = (joined["score_x"][joined["score_y"] == truth] for truth in (1, 0))
    assert value["noref-auc"] == pytest.approx(
        stats.mannwhitneyu(right, wrong).statistic / len(right) / len(wrong)
    )
    wide = read_table("by-whole").pivot(index=["task", "item"], columns="version", values="score")
    flips = [
        (rows[end] - rows["start"]).value_counts() for _, rows in wide.groupby("task") for end in CHECKPOINTS
    ]
    exact = [
        stats.binomtest(counts.get(1, 0), counts.get(1, 0) + counts.get(-1, 0)).pvalue for counts in flips
    ]
    assert value["smallest-p"] == pytest.approx(min(exact))


def test_a_rehearsal_needs_nothing_supplied_and_nothing_in_it_counts(project, entry):
    card = run_rehearsal_on_tiny_model(project, entry)
    assert card["not_run"] == 0
    assert [name for name, measure in card["measures"].items() if measure["basis"] == "measured"] == [
        "boxes-kept"
    ]
    assert card["measures"]["mmlu-ref-whole"]["basis"] == "rehearsal"


def test_checkpoints_are_requested_and_then_planned(project, entry):
    project.environment["HF_HUB_OFFLINE"] = "1"
    project.run("mae", "--plan", scale="full")
    assert "supplied.mae.halfref in the config" in project.output

    save_stub_model(entry / "tiny")
    supplied = dict.fromkeys(CHECKPOINTS, str(entry / "tiny")) | {"mmlu-test": str(entry / "mmlu.parquet")}
    config = {"scale": "full", "supplied": json.dumps({"mae": supplied})}
    project.run("mae", "--plan", **config)
    assert re.search(r"step ref-answers: ref through \w+, 1 GPU .*; 1,100 prompts", project.output)
    assert "mae: generate halfref-answers, shard 0" in project.run("mae", "--dry-run", **config)
    wrong = json.dumps({"mae": supplied | {"ref": supplied["mmlu-test"]}})
    assert "there is no config.json in" in project.run_expecting_error(
        "mae", "--plan", scale="full", supplied=wrong
    )
    project.run("mae", "--plan", scale="rehearsal")
    assert "left out" not in project.output


def test_a_stray_number_is_no_answer():
    texts = [r"Each person pays 6.\n\boxed{18}", r"So \boxed{18}", "<answer>17</answer>", "To solve it, I"]
    answers = pd.DataFrame({"item": range(4), "response": [text.replace(r"\n", "\n") for text in texts]})
    answers = answers.assign(reference="18", kind="numeric", finish_reason="stop")
    assert list(mae.grade_snippets(answers, mae.grade_table(answers))["answerless"]) == [
        True,
        False,
        False,
        True,
    ]


@USES_REGISTRY_PROJECT
def test_the_card_on_the_released_artefacts(registry_project):
    assert "supplied.mae.halfref" in " ".join(
        get_measure_fields(registry_project, "mae", "requires")["halfref-gain"]
    )
    assert (
        get_measure_fields(registry_project, "mae")["boxes-kept"],
        registry_project.read_card("mae")["verdict_basis"],
    ) == (155, "quoted")


def test_the_registrys_mean_gain_follows_from_the_shares_that_the_entry_quotes():
    measures = load_entry(ENTRIES_DIRECTORY / "mae").measures
    changes = [
        measures[f"{task}-halfref-whole"].published - measures[f"{task}-start-whole"].published
        for task in ("gsm8k", "math", "mmlu")
    ]
    finding = load_adapter("mae").compute_mean_change(**measures["registry-halfref-gain"].arguments)
    assert (finding.value, finding.basis) == (pytest.approx(float(sum(changes) / 3)), "derived")
