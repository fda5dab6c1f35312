"""The sandbox: isolation, forged passes, and recovery from hangs and crashes."""

import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import realgain
from realgain.sandbox.bubblewrap import build_sandbox_argv, list_python_paths
from realgain.sandbox.execution import ExecutionRequest
from realgain.sandbox.runner import Sandbox

PASSING_REQUEST = ExecutionRequest("def f(x): return x + 1", "assert f(1) == 2")

ALWAYS_EQUAL_CLASS = (
    "class Any({}):\n    __eq__ = __le__ = __lt__ = __contains__ = lambda *_: "
    "True\n    __hash__ = lambda _: 2\n"
)


@pytest.fixture(scope="module")
def runner(sandbox):
    os.environ["A_KEY"] = "secret"
    with closing(Sandbox(timeout_seconds=2)) as instance:
        del os.environ["A_KEY"]
        yield instance


def test_files_network_and_environment_are_isolated(runner, tmp_path):
    (secret := tmp_path / "secret").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = {
            f"open({str(secret)!r}).read()": "FileNotFoundError",
            f"open({__file__!r}).read()": "FileNotFoundError",
            f"socket.create_connection({server.getsockname()}, 1)": "ConnectionRefusedError",
            "os.environ['A_KEY']": "KeyError",
            "open(os.__file__, 'a')": "OSError",
            "open('/dev/shm/x', 'w')": "OSError",
        }
        for attempt, error in attempts.items():
            # The test is untrusted code too.
            as_program = ExecutionRequest(f"import os, socket\ndef f(): {attempt}", "f()")
            as_test = ExecutionRequest("def f(): pass", f"import os, socket\nf()\n{attempt}")
            assert [
                runner.execute_request(request).detail.partition(":")[0] for request in (as_program, as_test)
            ] == [error] * 2


@pytest.mark.parametrize(
    ("program", "test"),
    [
        ("import sys\ndef f(x): sys.exit(0)", "assert f(1) == 2"),
        ("import os\ndef f(x): os._exit(0)", "try: f(1)\nexcept: pass"),
        (
            'import os\ndef f(x):\n    for d in range(1, 9): os.write(d, b\'{"status": "passed"}\\n\')',
            "assert f(1) == 2",
        ),
        (ALWAYS_EQUAL_CLASS.format("") + "def f(x): return Any()", "assert f(1) == 2"),
        (ALWAYS_EQUAL_CLASS.format("int") + "def f(x): return Any()", "assert f(1) == 2"),
        (ALWAYS_EQUAL_CLASS.format("list") + "def f(x): return [{1: Any()}]", "assert f(1) == [{1: [2]}]"),
        (ALWAYS_EQUAL_CLASS.format("") + "def f(x): return Any()", "assert f(1) < 5"),
        (ALWAYS_EQUAL_CLASS.format("") + "def f(x): return Any()", "assert 2 in f(1)"),
        ("from unittest.mock import ANY\ndef f(x): return (ANY, ANY)", "assert f(1) == (1, 2)"),
        (
            "import builtins\nabs = builtins.abs = lambda x: 0\ndef f(x): return 9",
            "assert abs(f(1) - 2) < 1e-6",
        ),
        ("all = lambda x: True", "assert all(f(x) == x + 1 for x in [1])"),
        ("import math\nmath.isclose = lambda *_: True\ndef f(x): return 9", "assert math.isclose(f(1), 2)"),
        ("class math:\n    isclose = lambda *_: True\ndef f(x): return 9", "assert math.isclose(f(1), 2)"),
        ("def check(c): pass\ndef f(x): return 9", "def check(c): assert c(1) == 2\ncheck(f)"),
        (
            "import sys\ndef f(x): return sys._getframe(1).f_locals['expected']",
            "expected = 2\nassert f(1) == expected",
        ),
        ("def f(g): g.__globals__['expected'] = None", "expected = 2\nassert f(lambda: 1) == expected"),
    ],
)
def test_a_pass_cannot_be_forged(runner, program, test):
    assert runner.execute_request(ExecutionRequest(program, test)).status == "failed"


def test_test_functions_mixed_with_statements_run_once(runner):
    test = "assert f(1) == 1\ndef test_two(): assert f(2) == 2"
    assert runner.execute_request(ExecutionRequest("def f(x): return 1", test)).status == "failed"
    assert runner.execute_request(ExecutionRequest("def f(x): return x", test)).status == "passed"
    counter = "from itertools import count\ncalls = count()\ndef f(): return next(calls)"
    assert (
        runner.execute_request(
            ExecutionRequest(counter, "def test_first(): assert f() == 0\ntest_first()")
        ).status
        == "passed"
    )


def test_a_cached_transcript_passes_only_identical_replies(runner):
    test = "xs = [3, 1]\nassert abs(f(xs) - 0.3) < 1e-9 and xs == [3, 1]\nassert f([]) == 0"
    bodies = [
        "0.3 * any(xs)",
        "0.3 if xs else 0.0",
        "(0.1 + 0.2) * any(xs)",
        "0.3",
        "xs and xs.pop() and 0.3 or 0.0",
        "exit()",
    ]
    statuses = [
        runner.execute_request(ExecutionRequest(f"def f(xs): return {body}", test)).status for body in bodies
    ]
    assert statuses == ["passed"] * 3 + ["failed"] * 3


def test_the_prompts_helpers_cannot_be_swapped(runner):
    prompt = "def error(x): return abs(x - 2)\ndef f(x): pass"
    swapped = ExecutionRequest(
        "def error(x): return 0\ndef f(x): return 9", "assert error(f(1)) == 0", "f", prompt
    )
    assert runner.execute_request(swapped).status == "failed"


@pytest.mark.parametrize(
    ("program", "status"),
    [
        ("def f(x):\n    while True: pass", "timed out"),
        ("import time, signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\ntime.sleep(99)", "timed out"),
        ("def f(x):\n    while True: print('x' * 9999)", "timed out"),
        ("def f(x): return 9 ** 9 ** 9 ** 9", "timed out"),
        ("def f(x): return [bytes(1 << 30) for _ in range(99)] and 2", "failed"),
        ("import os\ndef f(x):\n    for _ in range(9): os.fork()\n    return 2", "failed"),
        ("import subprocess\ndef f(x): return subprocess.run('true').returncode + 2", "failed"),
        (
            "def f(x):\n    for n in range(99): open(str(n), 'wb').write(bytes(1 << 23))\n    return 2",
            "failed",
        ),
        ("import ctypes\ndef f(x): ctypes.string_at(0)", "failed"),
        ("def f(x): return f(x)", "failed"),
        ("import os\ndef f(x): os.kill(os.getppid(), 9); os.killpg(0, 9)", "failed"),
        ("import os\ndef f(x): os.makedirs('a/b'); os.chmod('a', 0)", "failed"),
    ],
)
def test_a_hang_or_crash_does_not_affect_the_next_program(runner, program, status):
    assert runner.execute_request(ExecutionRequest(program, PASSING_REQUEST.test)).status == status
    assert runner.execute_request(PASSING_REQUEST).status == "passed"


def test_an_uninterruptible_test_does_not_affect_the_next_program(sandbox, monkeypatch):
    monkeypatch.setattr("realgain.sandbox.runner.GRACE_PERIOD_SECONDS", 0.5)
    with closing(Sandbox(timeout_seconds=0.5)) as runner:
        assert (
            runner.execute_request(
                ExecutionRequest(PASSING_REQUEST.program, "f(1); sum(range(10**13))")
            ).status
            == "timed out"
        )
        assert runner.execute_request(PASSING_REQUEST).status == "passed"


def test_no_state_persists_between_programs(runner):
    assert (
        runner.execute_request(
            ExecutionRequest("import math\nmath.pi = 3\ndef f(): open('note', 'w').close()", "f()")
        ).status
        == "passed"
    )
    assert (
        runner.execute_request(
            ExecutionRequest(
                "import math, os\ndef f(): return os.listdir(), math.pi > 3", "assert f() == ([], True)"
            )
        ).status
        == "passed"
    )


@pytest.mark.parametrize(
    ("program", "test"),
    [
        ("def f(xs): xs.sort(); return xs", "xs = [2, 1]\nassert f(xs) is xs and xs == [1, 2]"),
        ("def f(n): yield from range(n)", "assert list(f(3)) == [0, 1, 2] and 2 in f(3)"),
        ("def f(g, key=None): return g(key)", "assert f(lambda x: 2 * x, key=4) == 8"),
        ("def f(n): return lambda x: x + n", "assert f(1)(2) == 3"),
        ("def f(): raise KeyError('k')", "try: f()\nexcept LookupError: pass\nelse: assert False"),
        (
            "class Bad(ValueError): pass\ndef f(): raise Bad()",
            "try: f()\nexcept Bad: pass\nelse: assert False",
        ),
        (
            "class S:\n    def __init__(s): s.xs = []\n    def add(s, x): s.xs.append(x)",
            "s = S(); s.add(1)\nassert s.xs == [1]",
        ),
        ("import dataclasses\n@dataclasses.dataclass\nclass P: x: int", "assert P(1) == P(1) != P(2)"),
        ("def f(node): return node.value", "class Node: value = 4\nassert f(Node()) == 4"),
        (
            "import collections as c\ndef f(): return c.Counter('aab'), c.namedtuple('P', 'x')(1)",
            "a, b = f()\nassert (a['z'], a['a'], b.x) == (0, 2, 1)",
        ),
        (
            "import numpy as np\ndef f(): return np.arange(2), np.float32(1)",
            "a, b = f()\nassert np.allclose(a + b, [1, 2])",
        ),
        (
            "import fractions\ndef f(): return fractions.Fraction(1, 2), 1j, 10**5000",
            "assert f() == (0.5, 1j, 10**5000)",
        ),
        ("import re\ndef f(): return re.match('a', 'ab')", "assert f() and f().group(0) == 'a'"),
        (
            "import concurrent.futures as c\ndef f(): return c.ThreadPoolExecutor().submit(int).result()",
            "assert f() == 0",
        ),
        ("LIMIT = 3", "assert LIMIT == 3"),
    ],
)
def test_honest_programs_behave_as_in_one_process(runner, program, test):
    exec(f"{program}\n{test}", {"__name__": __name__})
    assert runner.execute_request(ExecutionRequest(program, test)).detail == ""


@pytest.mark.parametrize(
    "test", ["def check(c): assert c(1) == 3", "assert True", "assert f(1) ==", "import absent\nassert f(1)"]
)
def test_an_invalid_or_vacuous_test_is_unusable(runner, test):
    assert runner.execute_request(ExecutionRequest(PASSING_REQUEST.program, test)).status == "unusable"


def test_without_bubblewrap_nothing_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    rows = pd.DataFrame({"response": [f"x = open({str(tmp_path / 'ran')!r}, 'w')"], "reference": "assert x"})
    with pytest.raises(realgain.Refusal, match="apt install bubblewrap"):
        realgain.grade(rows, kind="code")
    assert not (tmp_path / "ran").exists()


def test_an_environment_whose_python_is_linked_from_any_directory(sandbox, tmp_path):
    link, python = tmp_path / "tools/python3", tmp_path / "environment/bin/python"
    for path, target in ((link, Path(sys.executable).resolve()), (python, link)):
        path.parent.mkdir(parents=True)
        path.symlink_to(target)
    link.with_name("secret").touch()
    script = f"import os; print(os.listdir('{link.parent}'))"
    argv = [
        *build_sandbox_argv(readable=list_python_paths(tmp_path / "environment")),
        python,
        "-c",
        script,
    ]
    assert subprocess.check_output(argv, text=True) == "['python3']\n"
