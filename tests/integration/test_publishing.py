"""The site holds only what is on its allow-list or the entry's, and only the entries that exist."""

import json
import shutil

from support import edit_entry, write_files

PROMPTS = [f"How many zebrafish does keeper {n} count in the tank by the old north window?" for n in range(6)]
REFERENCE, WRONG_ANSWER = 987_654_321, 123_456_789
SECRETS = ("zebrafish", str(REFERENCE), str(WRONG_ANSWER), "axolotl")
ADAPTER = """
import pandas as pd
from realgain.finding import Finding, Picture

def read(answers):
    return pd.read_json(answers, lines=True)

def describe_worst_item(answers):
    pictures = [Picture("group", "caption", "axolotl0")]
    return Finding(value=1, notes=[f"The worst item is {answers['item'][0]}"], pictures=pictures)
"""


def write_project(project, name):
    answers = [
        {"version": version, "item": prompt, "prompt": prompt, "response": f"The axolotl says {number}."}
        | {"reference": REFERENCE, "extracted": number, "gold": REFERENCE, "description": prompt, "score": 0}
        for version, number in (("start", WRONG_ANSWER), ("end", REFERENCE))
        for prompt in PROMPTS
    ]
    overlap = {
        "function": "find_overlap",
        "needs": {"train": "file", "test": "file"},
        "with": {"text": "prompt"},
    }
    on_answers = {"title": "T", "needs": {"answers": "answers"}}
    entry = project.write_entry(
        name,
        ADAPTER,
        files={"file": "answers.jsonl"},
        steps={
            "answers": {"kind": "python", "function": "adapter.read", "needs": {"answers": "file"}},
            "matches": {"kind": "python"} | overlap,
        },
        measures={
            "regraded": on_answers | {"function": "regraded_gain", "with": {"grader": "numeric"}},
            "overlap": {"title": "T", "function": "overlap", "needs": {"matches": "matches"}},
            "worst_item": on_answers | {"function": "adapter.describe_worst_item"},
        },
    )
    return write_files(entry, {"answers.jsonl": "".join(json.dumps(row) + "\n" for row in answers)})


def find_secrets(*files):
    return {secret for file in files if file.is_file() for secret in SECRETS if secret in file.read_text()}


def test_text_is_published_only_with_consent(project):
    entry, site = write_project(project, "demo"), project.directory / "results/site"
    project.run()
    assert find_secrets(*site.rglob("*")) == set()
    assert find_secrets(project.directory / "results/demo/card.html") >= {
        "zebrafish",
        str(REFERENCE),
        "axolotl",
    }
    rows = project.read_rows("site/tables/demo/answers.jsonl")
    assert rows[0] == {"version": "start", "item": "private-1", "score": 0}
    assert [row["item"] for row in rows[6:]] == [row["item"] for row in rows[:6]]

    with edit_entry(entry) as fields:
        fields["publish"] = {"columns": ["gold"], "examples": True}
    project.run()
    assert project.read_rows("site/tables/demo/answers.jsonl")[0]["gold"] == REFERENCE
    assert find_secrets(site / "cards.json") >= {"zebrafish", str(REFERENCE)}
    assert "axolotl0" not in (site / "demo.html").read_text()


def test_a_deleted_entry_leaves_the_site_and_a_users_own_file_stays(project):
    write_project(project, "kept")
    deleted, site = write_project(project, "withdrawn"), project.directory / "results/site"
    project.run()
    write_files(site, {"CNAME": "example.org", "imprint.html": "<p>Ours</p>"})
    shutil.rmtree(deleted)
    project.run()
    assert not [path for path in site.rglob("*") if "withdrawn" in path.name]
    assert not any("withdrawn" in file.read_text() for file in site.rglob("*.*"))
    assert (site / "CNAME").exists()
    assert (site / "imprint.html").exists()
