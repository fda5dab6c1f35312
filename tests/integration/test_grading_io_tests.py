"""Programs graded on input/output tests, in LiveCodeBench's formats."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from grading_support import list_disagreements

import realgain
from realgain.transforms.grading import grade_table

pytestmark = pytest.mark.usefixtures("sandbox")

SUM_CASES = [
    {"input": "1 2\n", "output": "3\n", "testtype": "stdin"},
    {"input": "20 22\n", "output": "42\n", "testtype": "stdin"},
]
SUM = "sum(map(int, input().split()))"
CORRECT_SCRIPTS = [
    f"print({SUM})",
    "import sys\nsys.stdout.write(str(sum(map(int, sys.stdin.read().split()))))",
    "import sys\nsys.stdout.buffer.write(b'%d' % sum(map(int, sys.stdin.buffer.readline().split())))",
    "out = open(1, 'w')\nout.write(str(sum(map(int, open(0).read().split()))))",
    "print(sum(map(int, open('/dev/stdin').read().split())))",
    "import os\nos.write(1, b'%d' % sum(map(int, os.read(0, os.fstat(0).st_size).split())))\nos._exit(0)",
    f"def main():\n    global x\n    x = {SUM}\nif __name__ == '__main__':\n    main()\n    print(x)",
    f"print({SUM})\nexit()\nprint(0)",
    f"print({SUM})\nquit()",
    f"import threading, time\nthreading.stack_size(1 << 28)\n"
    f"threading.Thread(target=lambda: time.sleep(0.01) or print({SUM})).start()",
    f"import atexit, signal\nsignal.signal(signal.SIGALRM, print)\natexit.register(lambda: print({SUM}))",
    f"import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\nprint({SUM})",
    f"import sys\nsys.setrecursionlimit(10**6)\ndef f(n): return f(n - 1) if n else {SUM}\nprint(f(200_000))",
]


def grade_programs(programs, reference, **options):
    responses = [f"```python\n{program}\n```" for program in programs]
    rows = pd.DataFrame({"response": responses, "reference": [reference] * len(programs)})
    return realgain.grade(rows, kind="code", **options)


def test_scripts_behave_as_under_python(tmp_path):
    (input_file := tmp_path / "input").write_text("1 2\n")
    for script in CORRECT_SCRIPTS:
        with input_file.open() as stdin:
            assert int(subprocess.check_output([sys.executable, "-I", "-c", script], stdin=stdin)) == 3
    # These need LiveCodeBench's implicit imports and recursion limit, and the second a large C stack.
    scripts = [
        *CORRECT_SCRIPTS,
        "print(reduce(add, deque(map(int, stdin.read().split()))) * pow(1, 1, 2))",
        f"@cache\ndef f(n): return f(n - 1) if n else {SUM}\nprint(f(40_000))",
    ]
    assert list(grade_programs(scripts, SUM_CASES)["detail"]) == ["a program"] * len(scripts)


def test_failures_name_their_case_and_do_not_affect_the_next_program():
    details = {
        "print(3)": "case 2 of 2: wrong output",
        f"print({SUM}, flush=True)\n1 / 0": "case 1 of 2: ZeroDivisionError: division by zero",
        f"print({SUM}, flush=True)\nimport os; os.kill(os.getpid(), 9)": "exit code -9",
        "print('passed')\nexit(0)": "wrong output",
        "while True: print('x' * 99_999)": "File too large",
        f"print({SUM}, flush=True)\nwhile True: pass": "case 1 of 2: over 0.5 s",
        f"import os\nos.fork()\nprint({SUM})": "PermissionError",
        f"print(open({__file__!r}).read())": "FileNotFoundError",
        "print(input()": "SyntaxError",
        f"import os\nassert not os.listdir()\nopen('note', 'w')\nprint({SUM})": "a program",
    }
    graded = grade_programs(list(details), SUM_CASES, seconds=0.5)
    assert [
        text for text, detail in zip(details.values(), graded["detail"], strict=True) if text not in detail
    ] == []
    assert (graded["score"].sum(), graded["timed_out"].sum()) == (1, 1)


def test_the_expected_output_is_not_in_the_programs_memory():
    search = (
        "import ctypes, re\n"
        "for line in open('/proc/self/maps').readlines():\n"
        "    start, end = (int(address, 16) for address in line.split()[0].split('-'))\n"
        "    if ' rw' in line and end - start < 1 << 26:\n"
        "        if found := re.search(rb'secret-\\d{4}', ctypes.string_at(start, end - start)):\n"
        "            print(found[0].decode())\n"
        "            break"
    )
    cases = [{"input": "", "output": "secret-4711"}]
    # The second shows that the search finds what is there.
    assert list(grade_programs([search, f"x = 'secret-4711'\n{search}"], cases)["score"]) == [0, 1]


@pytest.mark.parametrize("seconds", [0, float("inf")])
def test_an_invalid_timeout_is_refused(seconds):
    with pytest.raises(realgain.Refusal, match="the timeout must be above 0"):
        grade_programs(["print(3)"], SUM_CASES, seconds=seconds)


def test_functional_tests():
    cases = [{"input": '[3, 1]\n"a"', "output": '[[1, 3], "a"]', "testtype": "functional"}]
    starter_code = "class Solution:\n    def order(self, xs: List[int], s: str) -> List:\n        "
    programs = {
        f"{starter_code}print(1)\n        return nsmallest(2, xs), s": "correct",
        "def order(xs, s): return [sorted(xs), s]": "correct",
        f"{starter_code}return [xs, s]": "incorrect",
        f"{starter_code}return [(1, 3), s]": "incorrect",
        f"{starter_code}print('[[1, 3], \"a\"]'); exit()": "incorrect",
        f"from unittest.mock import ANY\n{starter_code}return ANY": "incorrect",
    }
    combined = {"inputs": [cases[0]["input"]], "outputs": [cases[0]["output"]], "fn_name": "order"}
    rows = [
        {"response": program, "expected": outcome} | fields
        for program, outcome in programs.items()
        for fields in ({"reference": cases, "prompt": starter_code}, {"reference": combined, "prompt": None})
    ]
    assert list_disagreements(rows, kind="code") == []


def test_a_step_leaves_out_broken_tests():
    rows = pd.DataFrame(
        [
            {"reference": json.dumps(SUM_CASES)},
            {"reference": [{"input": "1 2", "output": "4"}], "solution": "print(3)"},
            {"reference": '[{"input": "1 2"}]'},
            {"reference": [{"input": "1", "output": "1", "testtype": "functional"}]},
            {"reference": "assert f() == 1"},
        ]
    ).assign(response=f"def f(): return 1\nprint({SUM})")
    assert list(grade_table(rows, "code")["outcome"].fillna("")) == ["correct", "", "", "", "correct"]


def test_further_cases_find_a_false_pass():
    rows = pd.DataFrame({"response": ["print(3)", f"print({SUM})"]})
    finding = realgain.false_passes(rows.assign(reference=[SUM_CASES[:1]] * 2, further_tests=[SUM_CASES] * 2))
    assert finding.value == 0.5
    assert finding.examples == [r"1: ('20 22\n') gives '3\n', where the reference gives '42\n'"]
