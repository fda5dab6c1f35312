"""The server engine, against a loopback server that injects faults."""

import json
import random
import time

import openai
import pytest
from conftest import serve_api
from PIL import Image
from support import INSTRUCT_MODEL

from realgain.errors import Refusal
from realgain.models.engines import openai_client
from realgain.models.engines.server import ServerEngine
from realgain.models.interface import Model, Request, Sampling, Server
from realgain.models.responder import Responder
from realgain.models.weights import Weights, fetch_weights

SERVED_WEIGHTS = Weights("big-model", "big-model")
KEY = "sk-secret-123"


def generate_replies(api, requests, weights=SERVED_WEIGHTS, server=None, **sampling):
    engine, replies = ServerEngine(weights, Server(url=api.url, **server or {})), {}
    for batch in engine.generate(requests, Sampling(**sampling)):
        replies |= batch
    return [replies[request] for request in requests]


def test_a_request_that_fails_permanently_loses_no_other_reply(api):
    api.answer = lambda prompt, body: (500, "down") if prompt == "c" else "ok"
    engine = ServerEngine(SERVED_WEIGHTS, Server(url=api.url, attempts=3))
    batches = engine.generate([Request(prompt, None) for prompt in "abc"], Sampling())
    assert {request.prompt for request in next(batches)} == {"a", "b"}
    with pytest.raises(Refusal, match="attempts=3; last error: 500 down"):
        next(batches)


def test_the_request_body(api, tmp_path):
    Image.new("RGBA", (4, 4)).save(image := tmp_path / "clear.png")
    generate_replies(
        api,
        [Request("Hi", 2**40 + 7, system="Be brief.", images=("x",), image_files=(str(image),))],
        chat=True,
        temperature=1,
    )
    body = api.bodies[-1]
    assert (body["seed"], body.keys()) == (7, {"model", "max_tokens", "messages", "seed"})
    assert body["messages"][0] == {"role": "system", "content": "Be brief."}
    assert body["messages"][1]["content"][0]["image_url"]["url"].startswith("data:image/png;base64,")
    assert api.keys == [None]

    open_weights = fetch_weights(Model(**INSTRUCT_MODEL), tensors=False)
    (reply,) = generate_replies(api, [Request("Hi", None)], open_weights, chat=True, thinking=False)
    assert (api.bodies[-1]["top_k"], api.bodies[-1]["chat_template_kwargs"]) == (
        -1,
        {"enable_thinking": False},
    )
    assert [api.bodies[-1][name] for name in ("temperature", "top_p", "frequency_penalty")] == [0, 1, 0]
    assert reply.rendered_prompt.endswith("Hi<|im_end|>\n<|im_start|>assistant\n")


@pytest.mark.parametrize(
    ("message", "finish_reason", "expected"),
    [
        ({"content": "4", "reasoning": "2+2"}, "stop", "<think>2+2</think>4"),
        ({"content": None, "reasoning_content": "2+"}, "length", "<think>2+"),
        ({"content": ""}, "stop", ""),
        ({"content": None}, "content_filter", None),
    ],
)
def test_reasoning_and_finish_reasons_are_parsed(api, message, finish_reason, expected):
    answer = {
        "choices": [{"message": message, "finish_reason": finish_reason}],
        "usage": {"completion_tokens": 1},
    }
    api.answer = lambda *_: (200, json.dumps(answer))
    (reply,) = generate_replies(api, [Request("a", None)], chat=True)
    assert (reply.response, reply.finish_reason) == (expected, finish_reason)


@pytest.mark.parametrize(
    ("message", "finish_reason", "expected"),
    [
        ({"content": None}, "length", ("", "length")),
        (None, "MAX_TOKENS", ("", "length")),
        ({"content": "4"}, "eos", ("4", "stop")),
        ({"content": "4"}, "SAFETY", (None, "content_filter")),
        ({"content": [{"type": "text", "text": "4"}, {"type": "text", "text": "2"}]}, "stop", ("42", "stop")),
        (
            {
                "content": [
                    {"type": "thinking", "thinking": [{"type": "text", "text": "3?"}]},
                    {"type": "text", "text": "4"},
                ]
            },
            "stop",
            ("<think>3?</think>4", "stop"),
        ),
    ],
)
def test_an_unusual_reply_is_recorded_at_once(api, message, finish_reason, expected):
    api.answer = lambda *_: (
        200,
        json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]}),
    )
    (reply,) = generate_replies(api, [Request("a", None)], server={"attempts": 1}, chat=True)
    assert (reply.response, reply.finish_reason) == expected


def test_a_strict_host_gets_only_the_fields_that_it_takes(api):
    def answer(prompt, body):
        if "max_tokens" in body:
            return 400, "'max_tokens' is unsupported. Use 'max_completion_tokens' instead."
        if unknown_fields := body.keys() - {"model", "messages", "max_completion_tokens", "effort"}:
            return 400, f"Unknown name {min(unknown_fields)!r}"
        return (400, '{"error": {"code": "content_filter"}}') if prompt == "b" else "ok"

    api.answer, requests = answer, [Request(prompt, 1) for prompt in "abc"]
    with pytest.raises(Refusal, match=r"Unknown name 'temperature'.*`fields`"):
        generate_replies(api, requests, chat=True, temperature=0.5)
    api.bodies.clear()
    server = {"fields": {"temperature": None, "effort": "low"}, "concurrency": 1}
    replies = generate_replies(api, requests, server=server, chat=True, temperature=0.5, max_tokens=9)
    assert [reply.response for reply in replies] == ["ok", None, "ok"]
    assert replies[0].engine.endswith("without temperature, with its own effort")
    assert (len(api.bodies), api.bodies[-1]["max_completion_tokens"], api.bodies[-1]["effort"]) == (
        5,
        9,
        "low",
    )


def test_replies_under_other_fields_are_not_reused(api, tmp_path):
    for fields in ({}, {"effort": "low"}, {"effort": "high"}, {"effort": "low"}):
        responder = Responder(SERVED_WEIGHTS, tmp_path, Server(url=api.url, fields=fields))
        responder.answer([Request("a", None)], Sampling())
    assert [body.get("effort") for body in api.bodies] == [None, "low", "high"]


def write_served_entry(project):
    generate_step = {"kind": "generate", "model": "big", "needs": {"rows": "items"}, "prompt": "{{item}}"}
    grade_step = {
        "kind": "python",
        "function": "grade",
        "needs": {"answers": "ask"},
        "with": {"grader": "numeric"},
    }
    mean = {"title": "Mean", "function": "mean", "needs": {"scores": "graded"}, "with": {"version": "big"}}
    directory = project.write_entry(
        "demo",
        files={"items": "items.jsonl"},
        models={"big": {"served": "big-model"}},
        steps={"ask": generate_step | {"sampling": {"chat": True}}, "graded": grade_step},
        measures={"mean": mean},
    )
    (directory / "items.jsonl").write_text(
        "".join(f'{{"item": "{n}", "reference": "{n}"}}\n' for n in range(10))
    )


def test_a_failed_request_is_never_a_wrong_answer_and_the_key_goes_nowhere_else(project, api):
    write_served_entry(project)
    project.run()
    assert project.read_card("demo")["measures"]["mean"]["requires"] == [
        "a server for big-model (servers in the config)"
    ]

    servers = json.dumps({"big-model": {"url": api.url, "key_variable": "MY_KEY", "attempts": 1}})
    assert "set MY_KEY" in project.run_expecting_error(servers=servers)
    project.environment["MY_KEY"] = KEY
    api.answer = lambda prompt, body: (400, f"bad request with {KEY}") if prompt == "9" else prompt
    assert "returned 400 for '9': bad request with KEY" in project.run_expecting_error(servers=servers)

    withheld = {"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}
    api.answer, api.bodies[:] = lambda *_: (200, json.dumps(withheld)), []
    project.run(servers=servers)
    card = project.read_card("demo")
    assert (len(api.bodies), card["measures"]["mean"]["value"], card["generations"]["ask"]["withheld"]) == (
        1,
        1,
        1,
    )
    assert set(api.keys) == {f"Bearer {KEY}"}
    assert not any(
        KEY.encode() in file.read_bytes() for file in project.directory.rglob("*") if file.is_file()
    )

    for invalid_server in (
        {"url": f"http://me:{KEY}@127.0.0.1"},
        {"url": api.url, "key_variable": KEY},
        {"url": api.url, "key": KEY},
    ):
        assert KEY not in project.run_expecting_error(servers=json.dumps({"big-model": invalid_server}))


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(openai._base_client, "MAX_RETRY_DELAY", 0.01)


def test_transient_faults_lose_no_reply_and_concurrency_is_bounded(api):
    empty_choice = {"message": {"content": None}, "finish_reason": "stop"}
    faults = [(429, ""), (500, ""), (503, "busy"), (200, ""), (200, "{}"), (200, '{"choices": []}')]
    faults += ["timeout", (408, ""), (409, ""), (200, json.dumps({"choices": [empty_choice]}))]
    rng = random.Random(0)
    pending_faults = {
        str(index): [faults[index % len(faults)], *rng.sample(faults[:6], index % 3), ConnectionError]
        for index in range(27)
    }

    def answer(prompt, body):
        if not pending_faults[prompt]:
            return f"re {prompt}"
        if (fault := pending_faults[prompt].pop(0)) == "timeout":
            time.sleep(0.4)
            return "too late"
        return fault

    def answer_slowly(prompt, body):
        time.sleep(0.05)
        return "ok"

    api.answer, requests = answer, [Request(prompt, None) for prompt in pending_faults]
    replies = generate_replies(api, requests, server={"concurrency": 4, "timeout_seconds": 0.3}, chat=True)
    assert [reply.response for reply in replies] == [f"re {prompt}" for prompt in pending_faults]

    time.sleep(0.4)
    api.answer, api.max_concurrency = answer_slowly, 0
    generate_replies(api, requests, server={"concurrency": 4})
    assert 1 < api.max_concurrency <= 4


@pytest.mark.parametrize(("retry_after", "max_delay"), [("1", 60), ("86400", 1)])
def test_retry_after_is_honoured_up_to_the_limit(api, monkeypatch, retry_after, max_delay):
    monkeypatch.setattr(openai_client, "MAX_RETRY_DELAY_SECONDS", max_delay)
    times = []

    def answer(*_):
        times.append(time.monotonic())
        return "ok" if len(times) > 1 else (429, "", {"Retry-After": retry_after})

    api.answer = answer
    generate_replies(api, [Request("a", None)])
    assert 1 <= times[1] - times[0] < 30


def test_malformed_replies_and_error_statuses_share_the_attempts(api):
    api.answer = lambda *_: (200, "{}") if len(api.bodies) % 2 else (500, "")
    with pytest.raises(Refusal, match="last error: an empty or malformed reply"):
        generate_replies(api, [Request("a", None)], server={"attempts": 3})
    assert len(api.bodies) == 3


@pytest.mark.parametrize("key_variable", [None, "MY_KEY"])
def test_no_openai_environment_variable_reaches_the_server(api, monkeypatch, key_variable):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Token: private\nAuthorization: private\nUser-Agent: private"
    )
    monkeypatch.setenv("MY_KEY", KEY)
    headers, send_reply = [], api.RequestHandlerClass.send_reply

    def record_headers(handler, *reply):
        headers.append(str(handler.headers))
        send_reply(handler, *reply)

    api.RequestHandlerClass.send_reply = record_headers
    generate_replies(api, [Request("a", None)], server={"key_variable": key_variable})
    assert "private" not in headers[0]
    assert api.keys == [f"Bearer {KEY}" if key_variable else None]


def test_a_redirect_is_not_followed(api):
    with serve_api() as other_api:
        api.answer = lambda *_: (307, "", {"Location": f"{other_api.url}/completions"})
        with pytest.raises(Refusal, match="returned 307"):
            generate_replies(api, [Request("a", None)])
    assert (len(api.bodies), other_api.bodies) == (1, [])


def test_the_body_of_an_authentication_error_is_not_quoted(api):
    api.answer = lambda *_: (401, f"wrong key {KEY[:9]}")
    with pytest.raises(Refusal, match=r"returned 401 for 'a': check the API key$"):
        generate_replies(api, [Request("a", None)])


def test_a_prompt_with_a_lone_surrogate_is_sent(api):
    generate_replies(api, [Request("a\ud83d", None)])
    assert api.bodies[0]["prompt"] == "a\ud83d"
