"""A server's replies are reused only while it is the same server, with the same model."""

import json
import time
import uuid
from datetime import UTC, datetime

import pytest
from conftest import serve_api
from support import edit_entry, save_tiny_model, write_files

from realgain.errors import Refusal
from realgain.models.interface import Request, Sampling, Server
from realgain.models.responder import Responder
from realgain.models.weights import Weights

ITEMS = "".join(json.dumps({"item": item, "reference": "1"}) + "\n" for item in range(4))


def serve_model(api, name, root, answer):
    """Make `api` list one model as vLLM does, and give `answer` to every prompt."""
    api.list_models = lambda: [
        {"id": name, "root": root, "created": int(time.time()), "permission": [{"id": uuid.uuid4().hex}]}
    ]
    api.answer = lambda *_: answer


def write_project(project, **models):
    generate_step = {"kind": "generate", "needs": {"rows": "items"}, "prompt": "Item {{item}}"}
    grade_step = {"kind": "python", "function": "grade", "with": {"grader": "numeric"}}
    entry = project.write_entry(
        "demo",
        files={"items": "items.jsonl"},
        models={name: {"served": name} for name in ("start", "end")} | models,
        steps={
            "ask-start": generate_step | {"model": "start"},
            "ask-end": generate_step | {"model": "end"},
            "graded": grade_step | {"needs": {"answers": ["ask-start", "ask-end"]}},
        },
        measures={"gain": {"title": "Gain", "function": "gain", "needs": {"scores": "graded"}}},
    )
    return write_files(entry, {"items.jsonl": ITEMS})


def run_for_gain(project, servers, *arguments):
    project.run("demo", *arguments, servers=json.dumps(servers))
    return project.read_card("demo")["measures"]["gain"]["value"]


def test_a_corrected_port_for_local_weights(project, api):
    entry = write_project(project, end={"folder": "checkpoint"})
    save_tiny_model(entry / "checkpoint")
    api.answer = lambda *_: "0"
    servers = {"start": {"url": api.url}, "checkpoint": {"url": api.url}}
    assert run_for_gain(project, servers) == 0
    with serve_api() as correct_api:
        correct_api.answer = lambda *_: "1"
        assert run_for_gain(project, servers | {"checkpoint": {"url": correct_api.url}}) == 1


def test_other_weights_a_forced_run_and_a_server_that_is_shut_down(project, api):
    entry = write_project(project)
    first_date = datetime.now(UTC).date().isoformat()
    with serve_api() as end_api:
        servers = {"start": {"url": api.url}, "end": {"url": end_api.url}}
        api.answer = lambda *_: "0"
        serve_model(end_api, "end", "/checkpoints/1", "0")
        assert run_for_gain(project, servers) == 0
        assert project.run("demo", servers=json.dumps(servers)) == set()

        serve_model(end_api, "end", "/checkpoints/2", "1")
        assert run_for_gain(project, servers) == 1
        assert (len(api.bodies), len(end_api.bodies)) == (4, 8)

        api.answer = lambda *_: "1"
        assert run_for_gain(project, servers, "--forceall") == 0
        assert (len(api.bodies), len(end_api.bodies)) == (8, 12)

    (project.directory / "results/demo").rename(project.directory / "deleted")
    with edit_entry(entry) as fields:
        fields["title"] = "Built with one server down"
    assert run_for_gain(project, servers) == 0
    assert len(api.bodies) == 8
    date = project.read_card("demo")["answer_dates"]["ask-end"][0]
    assert first_date <= date <= datetime.now(UTC).date().isoformat()
    assert (
        f"a server gave the answers on {date}" in (project.directory / "results/demo/card.html").read_text()
    )


@pytest.mark.parametrize("case", ["one name", "aliases", "ignored name", "two ports", "one declaration"])
def test_a_start_and_an_end_that_are_one_served_model(project, api, case):
    write_project(project, **{"end": {"served": "start"}} if case == "one declaration" else {})
    with serve_api() as other_api:
        servers = {name: {"url": api.url} for name in ("start", "end")}
        match case:
            case "one name":
                servers["end"] = {"url": api.url.replace("127.0.0.1", "localhost") + "/", "model": "start"}
            case "aliases":
                api.list_models = lambda: [{"id": name, "root": "/weights"} for name in servers]
            case "ignored name":
                api.list_models = lambda: [{"id": "model.gguf"}]
            case "two ports":
                api.list_models = lambda: [{"id": "start", "root": "/weights"}]
                other_api.list_models = lambda: [{"id": "end", "root": "/weights"}]
                servers["end"] = {"url": other_api.url}
            case "one declaration":
                del servers["end"]
        assert "resolve to the same served model" in project.run_expecting_error(servers=json.dumps(servers))
    assert api.bodies == []


def get_response(api, cache_root):
    responder = Responder(Weights("model", "model"), cache_root, Server(url=api.url))
    return responder.answer([Request("prompt", None)], Sampling())[0].response


def test_a_creation_time_that_stays_the_same_identifies_the_weights(api, tmp_path):
    for created in (int(time.time()), 1_700_000_000):
        api.list_models = lambda created=created: [{"id": "model", "created": created}]
        api.answer = lambda *_, created=created: str(created)
        assert [get_response(api, tmp_path) for _ in range(2)] == [str(created)] * 2
    assert len(api.bodies) == 2


def test_another_model_on_the_same_port_leaves_the_stored_answers_usable(api, tmp_path):
    serve_model(api, "model", "/ours", "stored")
    get_response(api, tmp_path)
    serve_model(api, "unrelated", "/theirs", (404, "no such model"))
    assert get_response(api, tmp_path) == "stored"


def test_answers_are_not_stored_once_the_server_has_changed_its_model(api, tmp_path):
    def reload_and_answer(*_):
        api.list_models = lambda: [{"id": "model", "root": "/second"}]
        return "from the second"

    api.list_models, api.answer = lambda: [{"id": "model", "root": "/first"}], reload_and_answer
    with pytest.raises(Refusal, match="changed its model during this run"):
        get_response(api, tmp_path)
    assert not list(tmp_path.rglob("*.jsonl"))


def test_the_card_dates_the_answers_of_a_python_step(project, api):
    judge = {"kind": "python", "function": "judge_answers", "asks": {"judge": "judge"}}
    entry = project.write_entry(
        "demo",
        files={"table": "answers.csv"},
        models={"judge": {"served": "judge"}},
        steps={
            "answers": {"kind": "python", "function": "read_table", "needs": {"table": "table"}},
            "judged": judge | {"needs": {"answers": "answers"}},
        },
        measures={
            "mean": {
                "title": "T",
                "function": "mean",
                "needs": {"scores": "judged"},
                "with": {"version": "a"},
            }
        },
    )
    write_files(entry, {"answers.csv": "version,prompt,response\na,Why?,Because.\na,How?,So.\n"})
    api.answer, servers = lambda *_: "Score: 5", json.dumps({"judge": {"url": api.url}})
    project.run("demo", servers=servers)
    for file in project.directory.glob("results/store/*/*/*.jsonl"):
        file.rename(file.with_name(f"{10**18}-{file.name.partition('-')[2]}"))
    project.run("demo", "--forcerun", "python", servers=servers)
    assert project.read_card("demo")["answer_dates"] == {"judged": ["2001-09-09"]}
