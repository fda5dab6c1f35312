"""A Responder loads its engine from the registry, including an engine from another package."""

import pytest

from realgain.errors import Refusal
from realgain.models.interface import Reply, Request, Sampling
from realgain.models.responder import Responder
from realgain.models.weights import Weights
from realgain.registry import ENGINES


class UppercaseEngine:
    """Upper-cases each prompt, and omits the reply to an empty one."""

    def __init__(self, weights, gpus):
        pass

    def validate_requests(self, requests, sampling):
        pass

    def generate(self, requests, sampling, batch_size):
        yield {
            request: Reply(request.prompt.upper(), request.prompt, "stop", 1, 1, {}, "transformers 5")
            for request in requests
            if request.prompt
        }


@pytest.fixture
def responder(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(vars(ENGINES), "plugins", {"uppercase": f"{__name__}:UppercaseEngine"})
    return Responder(Weights("model", "model"), tmp_path, kind="uppercase")


def test_a_plugins_replies_carry_its_name(responder):
    (reply,) = responder.answer([Request("a", None)], Sampling())
    assert (reply.response, reply.engine) == ("A", "plugin uppercase (transformers 5)")


def test_a_missing_reply_is_an_error(responder):
    with pytest.raises(Refusal, match="'uppercase' gave no reply to 1 of 2 requests"):
        responder.answer([Request("a", None), Request("", None)], Sampling())


def test_an_unknown_engine_is_an_error(responder):
    with pytest.raises(Refusal, match="did you mean 'uppercase'"):
        Responder(responder.weights, responder.store_root, kind="upercase").answer(
            [Request("a", None)], Sampling()
        )
