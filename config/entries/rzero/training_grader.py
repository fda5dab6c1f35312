"""mathruler, R-Zero's grader. It evaluates a model's text as Python, so it runs in the sandbox."""

from functools import cache
from typing import Any

from realgain.adapter import WorkerExitError, start_python_worker

# The authors' limit on one comparison in a vote.
TIMEOUT_SECONDS = 10
WORKER_SOURCE = """
import json, resource, sys
from mathruler.grader import grade_answer

resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
replies, sys.stdout = sys.stdout, sys.stderr
print("true", file=replies, flush=True)
for line in sys.stdin:
    print(json.dumps(bool(grade_answer(*json.loads(line)))), file=replies, flush=True)
"""


@cache
def is_accepted(answer: str, reference: str) -> bool | None:
    """Return whether mathruler accepts `answer` against `reference`, or None on a timeout or crash."""
    try:
        return answer == reference or bool(_get_worker().send_request([answer, reference], TIMEOUT_SECONDS))
    except WorkerExitError, TimeoutError:
        _get_worker().close()
        _get_worker.cache_clear()
        return None


@cache
def _get_worker() -> Any:
    return start_python_worker("mathruler", WORKER_SOURCE)
