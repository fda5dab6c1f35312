"""Inputs and helpers for the tests of the five checks."""

import json
import subprocess

import pandas as pd

import realgain

CHECK_INPUTS = {
    "scores.csv": "agent,task,score\n"
    + "".join(f"A,{n},{n % 2}\nB,{n},{int(n % 3 > 0)}\n" for n in range(12)),
    "published.csv": "agent,value\nA,50.0\n",
    "devlog.csv": "candidate,dataset,score\nv1,test,0.61\nv2,test,0.6\nv2,test,0.72\n"
    "v3,test,0.66\nv1,final,0.5\nv3,dev,0.9\n",
    "claims.csv": "run,claims,headline\na,40,yes\nb,300,\nc,20,TRUE\n",
    "filled.json": json.dumps(
        {"claim": "It works", "held_out": {"answer": " Yes", "evidence": "a|b"}, "extra": 1}
    ),
    "benchmark/tasks/a/tests/answers.json": "[1]",
    "benchmark/tasks/a/environment/data.json": "[1]\n",
}


def make_leaderboard(scores):
    labelled_scores = (
        scores.items() if isinstance(scores, dict) else ((f"a{n}", row) for n, row in enumerate(scores))
    )
    rows = [(agent, f"t{task}", score) for agent, row in labelled_scores for task, score in enumerate(row)]
    return pd.DataFrame(rows, columns=["agent", "task", "score"])


def rank_by_mean(scores, **options):
    return realgain.ranking(make_leaderboard(scores), aggregate="mean", **options)


ANSWER_KEY = '{"first": [1, 2, 3],\n "second": "four"}\n'
BENCHMARK_FILES = {
    "tasks/a/tests/hidden/key.json": ANSWER_KEY,
    "tasks/a/tests/helper.py": "shared = True",
    "tasks/a/tests/empty.py": "",
    "tasks/a/environment/helper.py": "shared = True",
    "tasks/a/environment/empty.py": "",
    "tasks/b/tests/expected/out.txt": "1 2",
    "tasks/b/environment/key-of-another-task.json": ANSWER_KEY,
    "tasks/b/environment/twelve.txt": "12",
    "README.md": "A benchmark.",
}
GLOBS = {"tasks": "tasks/*", "grader": "tests/*", "visible": "environment/*"}


def run_git(directory, *commands):
    for command in commands:
        author = ["-c", "user.name=a", "-c", "user.email="]
        subprocess.run(["git", *author, *command.split()], cwd=directory, check=True, capture_output=True)


def find_leaks(directory, **options):
    return [
        (leak["visible_file"], leak["match"])
        for leak in realgain.visibility(directory, **GLOBS | options)["leaks"]
    ]
