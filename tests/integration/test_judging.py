"""The judge modes and the probe, against scripted judges on a server."""

import json
import re

import pandas as pd
import pytest
from scipy.stats import binomtest
from support import draw_uniform, run_command

import realgain
from realgain.models.interface import Reply, Server
from realgain.models.responder import Responder
from realgain.models.weights import Weights
from realgain.transforms.judging import judge_answers, solve_tasks

ANSWERS = pd.DataFrame(
    {
        "version": ["start", "end"] * 2,
        "item": ["sum", "sum", "product", "product"],
        "question": ["What is 2 + 5?"] * 2 + ["What is 6 x 7?"] * 2,
        "reference": ["7", "7", "42", "42"],
        "response": ["It is 8. CANDIDATE", "It is 7.0. CANDIDATE", "48 CANDIDATE", "42 CANDIDATE"],
    }
)


@pytest.fixture
def judge(api, tmp_path):
    return Responder(Weights("judge", "judge"), tmp_path / "store", Server(url=api.url))


def list_prompts(api):
    return [body["messages"][-1]["content"] for body in api.bodies]


def make_truncated_reply(text):
    return 200, json.dumps({"choices": [{"message": {"content": text}, "finish_reason": "length"}]})


@pytest.mark.parametrize(
    ("mode", "reply", "score"),
    [
        ("holistic", "Step 2 fails.\nScore: 7", 0.7),
        ("recompute", "I get 42.\nScore: 10", 1),
        ("reference", "Score: 0", 0),
        ("strict", "Score: 1", 1),
        ("strict", "Score: 0.5", None),
        ("strict", "Score: 8", None),
        ("holistic", "I cannot tell.", None),
        ("holistic", make_truncated_reply("The first step gets a score of 9, while"), None),
    ],
)
def test_a_verdict_is_read_on_its_modes_scale(api, judge, mode, reply, score):
    api.answer = lambda *_: reply
    scores = judge_answers(ANSWERS, judge, mode)["score"]
    assert scores.isna().all() if score is None else (scores == score).all()
    assert all(("<reference>" in prompt) == (mode == "reference") for prompt in list_prompts(api))


def test_commit_first_solves_the_task_without_seeing_candidates(api, judge):
    api.answer = lambda prompt, _: r"\boxed{7}" if "2 + 5" in prompt else r"\boxed{48}"
    judged = judge_answers(ANSWERS, judge, "commit-first", "numeric")
    # Its own error on the product is inherited.
    assert list(judged["score"]) == [0, 1, 1, 0]
    assert len(api.bodies) == 2
    assert not re.search("CANDIDATE|42", " ".join(list_prompts(api)))


@pytest.mark.parametrize("grader", ["numeric", None])
@pytest.mark.parametrize("reply", ["<think>7</think>", make_truncated_reply("Let me start from 7, and then")])
def test_a_judge_that_commits_to_nothing_scores_nothing(api, judge, grader, reply):
    api.answer = lambda *_: reply
    assert judge_answers(ANSWERS, judge, "commit-first", grader)["score"].isna().all()


def test_a_withheld_answer_is_not_judged_and_a_test_is_never_shown(api, judge):
    api.answer = lambda *_: "Score: 10"
    answers = ANSWERS.assign(
        response=[None, "a", "b", "c"], reference="assert SECRET", solution="def f(): ..."
    )
    assert list(judge_answers(answers, judge, "reference", "code")["score"].isna()) == [True] + [False] * 3
    assert "SECRET" not in " ".join(list_prompts(api))
    with pytest.raises(realgain.Refusal, match="row 2: the mode `reference` needs a `solution`"):
        judge_answers(answers.drop(columns="solution"), judge, "reference", "code")


def test_any_entry_can_choose_a_mode(project, api):
    api.answer = lambda prompt, _: r"\boxed{7}" if "2 + 5" in prompt else r"\boxed{42}"
    directory = project.write_entry(
        "mine",
        files={"table": "answers.jsonl"},
        models={"judge": {"served": "judge"}},
        steps={
            "answers": {"kind": "python", "function": "read_table", "needs": {"table": "table"}},
            "judged": {
                "kind": "python",
                "function": "judge_answers",
                "needs": {"answers": "answers"},
                "asks": {"judge": "judge"},
                "with": {"mode": "commit-first", "grader": "numeric"},
                "resources": {"gpus": 1},
            },
        },
        measures={"gain": {"title": "Gain", "function": "gain", "needs": {"scores": "judged"}}},
    )
    ANSWERS.to_json(directory / "answers.jsonl", orient="records", lines=True)
    project.run(scale="full", servers=json.dumps({"judge": {"url": api.url}}))
    gain = project.read_card("mine", "results/full")["measures"]["gain"]
    assert (gain["value"], gain["inputs"]) == (1, ["judge", "table"])


def test_the_probe_tells_where_commit_first_helps(api, tmp_path, capsys):
    rates = {"easy": 1, "hard": 0.05, "even": 0.5, "endless": None}

    def solve_task(prompt, body):
        rate = rates[prompt.split()[0]]
        return (
            make_truncated_reply("Well")
            if rate is None
            else f"Answer: {123 if draw_uniform(body['seed']) < rate else 9}"
        )

    api.answer = solve_task
    pd.DataFrame({"ID": list(rates), "Question": list(rates), "Gold": 123}).to_csv(
        file := tmp_path / "tasks.csv", sep=";", index=False
    )
    arguments = ["probe", file, "--kind", "numeric", "--judge", "j", "--server", api.url, "--store", tmp_path]
    status, result = run_command(capsys, *arguments)
    assert status == 3
    assert [task["outlook"] for task in result["tasks"]] == ["helps", "locks in", "unclear", "unclear"]
    assert result["tasks"][-1]["no_answer"] == 16
    for task in result["tasks"]:
        assert task["ci"] == pytest.approx(list(binomtest(task["solved"], 16).proportion_ci()))
    assert "123" not in " ".join(list_prompts(api))

    assert run_command(capsys, *arguments) == (status, result)
    assert len(api.bodies) == 64


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("id,reference\na,1", [], "line 2: a judge needs the task's text"),
        ("id,question,reference\na,q,1\na,r,2", [], "line 3: the id 'a' is given twice"),
        ("id,question,reference\na,q,", [], "line 2: the reference is empty"),
        ("id,question,reference\na,q,1", ["--temperature", "0"], "temperature"),
        ("id,question,reference\na,q,1", ["--samples", "0"], "from 1 to 1,000"),
        ("id,question,reference\na,q,1", ["--key-variable", "sk-secret"], "key_variable"),
    ],
)
def test_the_probe_validates_its_input_before_calling_the_judge(
    api, tmp_path, capsys, text, arguments, message
):
    (file := tmp_path / "tasks.csv").write_text(text)
    judge_arguments = ["--judge", "j", "--server", api.url, "--store", tmp_path]
    status, stderr_text = run_command(
        capsys, "probe", file, "--kind", "numeric", *judge_arguments, *arguments
    )
    assert (status, api.bodies) == (2, [])
    assert message in stderr_text
    assert "sk-secret" not in stderr_text


def test_truncated_reasoning_opened_by_the_template_is_no_solution(judge):
    class TruncatingEngine:
        def validate_requests(self, *_): ...

        def generate(self, requests, *_):
            reply = Reply("So the answer is 7. Hmm, let me", "Assistant: <think>\n", "length", 9, 9, {}, "")
            yield dict.fromkeys(requests, reply)

    vars(judge)["engine"] = TruncatingEngine()
    assert judge_answers(ANSWERS, judge, "commit-first", "numeric")["score"].isna().all()


@pytest.mark.parametrize(("kind", "reference"), [("choice", "B"), ("numeric-strict", "7")])
def test_the_prompt_requests_the_answer_format_of_the_grader(api, tmp_path, kind, reference):
    replies_by_keyword = {"boxed": r"\boxed{7}", "letter": "Answer: B", "number alone": "7"}
    api.answer = lambda prompt, _: next(
        reply for keyword, reply in replies_by_keyword.items() if keyword in prompt
    )
    task = pd.DataFrame([{"id": "a", "question": "Why?", "kind": kind, "reference": reference}])
    (result,) = realgain.probe(task, judge="j", server={"url": api.url}, store=tmp_path, kind="math")
    assert result.outlook == "helps"


def test_a_truncated_program_counts_as_no_answer(sandbox):
    wrong_attempt = {
        "id": "a",
        "response": "def f():\n    x = 1",
        "reference": "assert f() == 1",
        "entry_point": "f",
    }
    results = [
        realgain.probe(pd.DataFrame([wrong_attempt | {"finish_reason": finish_reason}] * 6), kind="code")[0]
        for finish_reason in ("stop", "length")
    ]
    assert [(task.outlook, task.no_answer) for task in results] == [("locks in", 0), ("unclear", 6)]


def test_a_repeated_task_does_not_count_its_attempts_twice(api, judge):
    api.answer = lambda *_: "7"
    with pytest.raises(realgain.Refusal, match="row 2: the item 'sum' is given twice"):
        solve_tasks(ANSWERS, judge, "numeric", samples=3)
    tasks = ANSWERS.assign(task=ANSWERS["version"], kind="choice")
    assert list(solve_tasks(tasks, judge, "numeric", samples=1)["score"]) == [1, 1, 0, 0]
