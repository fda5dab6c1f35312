"""An engine for the tests of the pipeline, whose jobs would each spend five seconds on importing torch."""

import json
import os
import pickle
import random
import threading
import time
import uuid
from itertools import batched
from pathlib import Path
from urllib.request import urlopen

from realgain.adapter import Reply
from realgain.models.prompts import build_messages


class StubEngine:
    """Replies with a number that depends on the checkpoint's config.json, the prompt and the seed.

    If that config has a `url`, the mock server there replies, to a whole batch at once. The requests are
    saved in stub-requests/. If STUB_MAX_BATCHES is set, the engine hangs after that many batches.
    With a `device_count`, it waits until that many devices have an engine, and names its own.
    """

    def __init__(self, weights, gpus):
        self.devices = os.environ.get("CUDA_VISIBLE_DEVICES")
        self.config = json.loads(Path(weights.folder, "config.json").read_text())

    def validate_requests(self, requests, sampling):
        (directory := Path("stub-requests")).mkdir(exist_ok=True)
        (directory / uuid.uuid4().hex).write_bytes(pickle.dumps((requests, sampling)))

    def generate(self, requests, sampling, batch_size):
        self._wait_for_devices()
        get_responses = self._fetch_responses if "url" in self.config else self._draw_responses
        for index, batch in enumerate(batched(requests, batch_size or 1024, strict=False)):
            if str(index) == os.environ.get("STUB_MAX_BATCHES"):
                threading.Event().wait()
            responses = zip(batch, get_responses(batch, sampling), strict=True)
            yield {request: self._build_reply(request, response, sampling) for request, response in responses}

    def _wait_for_devices(self):
        if device_count := self.config.get("device_count"):
            Path(f"stub-device-{self.devices}").touch()
            deadline = time.monotonic() + 60
            while len(list(Path().glob("stub-device-*"))) < device_count and time.monotonic() < deadline:
                time.sleep(0.01)

    def _draw_responses(self, requests, sampling):
        # An opening such as \boxed{ gets few distinct answers, so that votes have a majority.
        texts = ["1}", "2}", "3}"] if "{" in sampling.opening else range(10**6)
        return [f"{sampling.opening}{self._make_rng(request).choice(texts)}" for request in requests]

    def _fetch_responses(self, requests, sampling):
        bodies = [
            {
                "model": self.config["model"],
                "messages": build_messages(request, sampling, []),
                "seed": (request.seed or 0) % 2**31,
            }
            for request in requests
        ]
        with urlopen(self.config["url"], json.dumps(bodies).encode()) as response:
            return json.load(response)

    def _build_reply(self, request, response, sampling):
        rng = self._make_rng(request)
        return Reply(
            response=response,
            rendered_prompt=request.prompt,
            finish_reason="stop",
            prompt_tokens=None,
            response_tokens=self.config.get("response_tokens"),
            choice_logprobs={choice: -rng.expovariate() for choice in sampling.choices},
            engine=f"stub on {self.devices}, {os.environ['MKL_NUM_THREADS']} thread"
            if "device_count" in self.config
            else "stub",
        )

    def _make_rng(self, request):
        return random.Random(str([self.config, request.prompt, request.seed]))
