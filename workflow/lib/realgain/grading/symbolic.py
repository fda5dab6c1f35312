"""Run math-verify in a subprocess, since a comparison can ignore SIGALRM and exhaust the memory."""

import gc
import json
import os
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from realgain.grading.latex_values import are_certainly_different, are_values_different
from realgain.sandbox.worker import Worker, WorkerExitError

DEFAULT_TIMEOUT_SECONDS = 5.0
MAX_MEMORY_BYTES = 2 << 30


class SymbolicChecker:
    """Compares expressions in a worker, which starts at the first comparison that needs it."""

    def __init__(self, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS) -> None:
        self.timeout_seconds = timeout_seconds
        self.worker: Worker | None = None
        self.cache: dict[tuple[str, str], bool | None] = {}

    def are_equal(self, answer: str, reference: str) -> bool:
        """Return whether math-verify equates `answer` with `reference`.

        Raises TimeoutError if the worker runs out of time or memory.
        """
        if are_certainly_different(answer, reference):
            return False
        if (answer, reference) not in self.cache:
            self.cache[answer, reference] = self._query_worker(answer, reference)
        if (is_equal := self.cache[answer, reference]) is None:
            raise TimeoutError
        return is_equal

    def close(self) -> None:
        """Stop the worker, if it is running."""
        if self.worker:
            self.worker.close()
        self.worker = None

    def _query_worker(self, answer: str, reference: str) -> bool | None:
        # The user's environment is not inherited, so a model's text cannot reach an API key.
        environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONHASHSEED": "0"}
        self.worker = self.worker or Worker(
            "math-verify", [sys.executable, "-P", "-m", __name__], environment
        )
        try:
            return bool(self.worker.send_request([answer, reference], self.timeout_seconds))
        except WorkerExitError, TimeoutError:
            self.close()
            return None


def _serve_requests() -> None:
    import logging
    import resource

    # The imports make many objects and no garbage.
    gc.disable()
    from latex2sympy2_extended import NormalizationConfig
    from math_verify import LatexExtractionConfig, parse, verify

    # math-verify's unit removal would parse 2m as 2; the grader has already removed units.
    normalization = NormalizationConfig(
        basic_latex=True, units=False, malformed_operators=True, nits=True, boxed="all"
    )
    config = [LatexExtractionConfig(normalization_config=normalization)]

    @lru_cache(maxsize=4096)
    def parse_latex(text: str) -> Any:
        return parse(rf"$\boxed{{{text}}}$", config, extraction_mode="first_match", parsing_timeout=None)

    def evaluate_constant(text: str) -> complex | None:
        with suppress(Exception):
            return (
                complex(parse_latex(text)[0]) if "%" not in text and parse_latex(text)[0].is_number else None
            )
        return None

    def verify_equal(answer: str, reference: str) -> bool:
        # Most wrong answers differ numerically, which symbolic simplification is slow to establish.
        actual, expected = evaluate_constant(answer), evaluate_constant(reference)
        if actual is not None and expected is not None and are_values_different(actual, expected):
            return False
        # The default rounds to six decimals, at which any two tiny numbers are equal.
        settings = {"float_rounding": 12, "allow_set_relation_comp": True, "timeout_seconds": None}
        return bool(verify(parse_latex(reference), parse_latex(answer), **settings))

    logging.disable()
    # macOS does not support this limit.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    gc.freeze()
    gc.enable()
    print("{}", flush=True)
    for line in sys.stdin:
        print(json.dumps(verify_equal(*json.loads(line))), flush=True)
    # The interpreter's shutdown would only free memory.
    os._exit(0)


if __name__ == "__main__":
    _serve_requests()
