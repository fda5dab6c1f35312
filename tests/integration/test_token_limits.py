"""One generation serves several token limits, with the replies that each limit would give by itself."""

import pytest
from engine_support import fetch_local_weights, generate_replies
from support import save_tiny_model

from realgain.models.engines.transformers import TransformersEngine
from realgain.models.interface import Request, Sampling
from realgain.models.responder import Responder
from realgain.models.token_limits import add_prefetch, merge_workloads
from realgain.models.workloads import Workload, run_workloads


@pytest.mark.parametrize("temperature", [0, 1])
def test_truncated_replies_equal_those_generated_at_the_smaller_limit(tmp_path, temperature):
    save_tiny_model(tmp_path / "model")
    responder = Responder(fetch_local_weights(tmp_path / "model"), tmp_path / "store")
    requests = [Request(f"Tell me about {n}", n if temperature else None) for n in range(24)]
    settings = {"temperature": temperature, "stop": ["e", "ti"], "opening": "So"}

    def build_workload(label, subset, max_tokens):
        sampling = Sampling(max_tokens=max_tokens, **settings)
        return Workload(responder, responder.open_cache(subset, sampling), sampling, None, label)

    workloads = merge_workloads(
        [
            *add_prefetch(build_workload("a", requests[:12], 2), 6),
            build_workload("b", requests[8:], 2),
            build_workload("c", requests[16:20], 6),
        ]
    )
    assert [
        (workload.label, workload.sampling.max_tokens, len(workload.cache.requests)) for workload in workloads
    ] == [
        ("a, b", 2, 8),
        ("a, c", 6, 16),
    ]
    run_workloads(workloads)

    engine = TransformersEngine(responder.weights)
    for subset, max_tokens in ((requests, 2), (requests[:12] + requests[16:20], 6)):
        replies = build_workload("", subset, max_tokens).cache.replies
        expected = generate_replies(engine, subset, max_tokens=max_tokens, **settings)
        assert [replies[request] for request in subset] == expected
        assert not temperature or {reply.finish_reason for reply in expected} == {"stop", "length"}
