"""Mutate small valid inputs. Print each that gives neither a result nor a Refusal, or times out.

python scripts/fuzz.py [--seed N] [--cases N] [--keep DIRECTORY] [TARGET ...]
"""

import argparse
import gzip
import io
import json
import random
import shutil
import signal
import sys
import tarfile
import tempfile
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

import realgain
from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.grading import code_extraction, math_expressions
from realgain.grading.interface import Answer
from realgain.grading.kinds import JUDGE_KINDS
from realgain.grading.symbolic import SymbolicChecker
from realgain.registry import GRADERS
from realgain.transforms.reading import read_scores

TESTS_DIRECTORY = Path(__file__).parents[1] / "tests"
TIMEOUT_SECONDS = 1.5
REPETITION_LENGTH = 20_000
SPECIAL_TOKENS = [
    *" \t\n\r\0\"'`,;:.-+*_#%$&!|/=<>()[]{}\\019eA\u00b2\u0663\uff11\u0130\u017f\u2028\ufeff\ud800",
    *r"1e999 nan -inf null Total \boxed{ \frac \text{ \cup <think> ```python !!int &a *a <<: ---".split(),  # noqa: SIM905
    *(" or ", "answer ", "Answer: ", "score: ", "1,", "1 ", "a ", "def f(x):\n"),
]
SPECIAL_VALUES = [
    None,
    True,
    -1,
    0.5,
    10**30,
    10**400,
    float("nan"),
    float("inf"),
    "",
    "x",
    "\ud800",
    [],
    [[1]],
    {},
]
SPECIAL_VALUES += [{"a": {}}, ["a", 1, None], json.loads("[" * 600 + "]" * 600)]


class Target(NamedTuple):
    """A function under test, `read`, with valid `samples` of its input and their container format."""

    file_name: str
    samples: list[Any]
    read: Callable[[Path], object]
    pack: Callable[[bytes], bytes] = bytes


def mutate_bytes(data: bytes, rng: random.Random) -> bytes:
    """Return `data` with one insertion, replacement or truncation, drawn from `rng`."""
    start = rng.randrange(len(data) + 1)
    end, token = start + rng.randrange(12), rng.choice(SPECIAL_TOKENS).encode(errors="surrogatepass")
    # Long repetitions expose regex backtracking and unbounded recursion.
    repetitions = [
        piece * (rng.choice((REPETITION_LENGTH // 11, REPETITION_LENGTH - 200)) // len(piece))
        for piece in (token, data[start:end] or token)
    ]
    replacement = rng.choice(
        [b"", token, token, token, rng.randbytes(end - start), data[start:end] * 2, *repetitions]
    )
    return data[:start] + replacement + data[rng.choices((start, end, len(data)), (5, 5, 1))[0] :]


def mutate_value(value: Any, rng: random.Random) -> Any:
    """Return a copy of the JSON `value` with one element changed or deleted, drawn from `rng`."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        copy, key = value.copy(), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = mutate_value(value[key], rng)
        if rng.random() < 0.05:
            del copy[key]
        return copy
    if isinstance(value, str) and rng.random() < 0.6:
        return mutate_bytes(value.encode(errors="replace"), rng).decode(errors="replace")
    return rng.choice(SPECIAL_VALUES)


def generate_case(target: Target, rng: random.Random) -> bytes:
    """Return a sample of `target`, with its values or its packed or unpacked bytes mutated by `rng`."""
    sample, stage = rng.choice(target.samples), rng.random()
    if not isinstance(sample, bytes) and stage < 0.8:
        return target.pack(encode_sample(mutate_value(sample, rng), target.file_name))
    data = encode_sample(sample, target.file_name)
    if target.pack is not bytes and rng.random() < 0.5:
        return mutate_bytes(target.pack(data), rng)
    for _ in range(rng.randint(1, 3)):
        data = mutate_bytes(data, rng)
    return target.pack(data)


def encode_sample(sample: Any, file_name: str) -> bytes:
    """Return `sample` as bytes: JSON, or JSON Lines if `file_name` ends in .jsonl."""
    if isinstance(sample, bytes):
        return sample
    lines = sample if file_name.endswith(".jsonl") and isinstance(sample, list) else [sample]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def make_zip(other_members: dict[str, bytes], name: str, data: bytes) -> bytes:
    """Return a zip archive of `other_members`, with `data` as the member `name`."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in (other_members | {name: data}).items():
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def make_tar(data: bytes) -> bytes:
    """Return the first blocks of a tar archive whose one member is `data`."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("\u00e9/s.csv")).size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()[:3072]


class StubChecker(SymbolicChecker):
    """A stub in place of math-verify, which is third-party code with its own limits."""

    def are_equal(self, answer: str, reference: str) -> bool:
        """Return False for any `answer` and `reference`."""
        return False


def grade_file(kind: str, file: Path) -> object:
    """Return the grade by `kind` of `file`, whose first line is the reference and the rest the response."""
    reference, _, response = file.read_text(errors="replace").partition("\n")
    scale = (0, 10) if kind == "judge_score" else ("A", "B", "tie", "yes", "no", "correct", "incorrect")
    answer = Answer(kind, response, [] if kind in JUDGE_KINDS else [reference], scale=scale)
    return (
        math_expressions.grade_math_answer(answer, StubChecker())
        if kind == "math"
        else next(iter(GRADERS.load(kind)([answer], 1)))
    )


def iter_targets() -> Iterator[tuple[str, Target]]:
    """Yield every target with its name."""
    rows = [
        {"version": version, "item": f"q{n}", "score": n / 4, "truth": n % 2}
        for version in "ab"
        for n in range(3)
    ]
    frame = pd.DataFrame(rows)
    csv = [frame.to_csv(index=False).encode(), frame.to_csv(sep=";", decimal=",", quoting=1).encode()]
    frame.to_excel(book := io.BytesIO(), index=False)
    parts = {name: zipfile.ZipFile(book).read(name) for name in zipfile.ZipFile(book).namelist()}
    yield "csv", Target("s.csv", csv, read_scores)
    yield "audit", Target("s.csv", csv, realgain.audit)
    yield "jsonl", Target("s.jsonl", [rows, [row | {"metric": "m"} for row in rows]], read_scores)
    yield "gz", Target("s.csv.gz", csv, read_scores, partial(gzip.compress, mtime=0))
    yield "tar", Target("s.tar", csv, read_scores, make_tar)
    yield "parquet", Target("s.parquet", [frame.to_parquet(store_schema=False)], read_scores)
    for name, part in (("sheet", "xl/worksheets/sheet1.xml"), ("book", "xl/workbook.xml")):
        yield f"xlsx-{name}", Target("s.xlsx", [parts[part]], read_scores, partial(make_zip, parts, part))
    yield (
        "luck",
        Target(
            "s.csv",
            [b"run,claims,headline\na,10,yes\nb,5,no\n"],
            lambda file: realgain.luck(0.1, claims=file),
        ),
    )
    yield "ranking", Target("s.csv", csv, partial(realgain.ranking, aggregate="mean", resamples=100))
    yield (
        "card",
        Target("c.json", [{"claim": "c", "held_out": {"answer": "yes", "evidence": "e"}}], realgain.card),
    )
    entry = (TESTS_DIRECTORY / "stored/entry-1/entry.yaml").read_bytes()
    yield (
        "entry",
        Target(
            "entry.yaml",
            [entry, json.loads(json.dumps(yaml.safe_load(entry), default=str))],
            lambda file: load_entry(file.parent),
        ),
    )
    answers = [{"id": 1, "kind": "choice", "response": "B", "reference": ["B"], "choices": ["x", "y"]}]
    answers += [{"id": 2, "kind": "judge_score", "response": "7", "scale": [1, 10], "truncated": False}]
    yield "answers", Target("a.jsonl", [answers], realgain.grade)
    yield from iter_log_targets()
    for kind, cases_by_outcome in yaml.safe_load(
        (TESTS_DIRECTORY / "grading_cases.yaml").read_text()
    ).items():
        if kind != "code":
            texts = [f"{row[1]}\n{row[0]}".encode() for cases in cases_by_outcome.values() for row in cases]
            yield kind, Target("reply", texts, partial(grade_file, kind))
    code = b"Here:\n```python\nimport re\ndef f(x):\n    return [x + 1]\nprint(f(1))\n```\nDone."
    yield "program", Target("reply", [code, b"    return x + 1\n"], extract_program_from_file)


def extract_program_from_file(file: Path) -> object:
    """Return the program in the response that `file` holds."""
    return code_extraction.extract_program(
        file.read_text(errors="replace"), prompt='def f(x):\n    """Add."""\n', entry_point="f"
    )


def iter_log_targets() -> Iterator[tuple[str, Target]]:
    """Yield a named target for each harness log format."""

    def compare_with_sample(sample: bytes, file: Path, selector: str = "") -> object:
        (valid := file.parent / "valid" / file.name).parent.mkdir(exist_ok=True)
        valid.write_bytes(sample)
        items = [3] if file.name == "report.json" else []
        return realgain.compare(f"{valid}{selector}", f"{file}{selector}", items=items)

    lm_eval = {"doc_hash": "h", "filter": "none", "metrics": ["acc"], "acc": 1, "filtered_resps": ["a"]}
    olmes = {"native_id": 1, "metrics": {"acc": 1}, "model_output": [{"continuation": "a"}]}
    samples = [{"id": n, "epoch": 1, "input": "q", "scores": {"match": {"value": "C"}}} for n in (1, 2)]
    results = {"scores": [{"name": "match", "metrics": {"accuracy": {"value": 1}}}]}
    header = {"version": 2, "status": "success", "eval": {"task": "t"}, "results": results}
    stats = {"evals": {"a__d": {"reward_stats": {"reward": {"1.0": ["t__1"], "0.0": ["u__1"]}}}}}
    trials = [{"trial_name": name, "task_id": name, "is_resolved": True} for name in "ab"]
    board = {"name": "n", "folder": "f", "resolved": 100, "per_instance_details": {"a": {"resolved": True}}}
    annotation = {"output_1": "a", "output_2": "b", "generator_1": "g", "preference": 1.5}
    judgement = {"question_id": 1, "judge": ["j", "p"], "turn": 1}
    pair = judgement | {"model_1": "a", "model_2": "b", "g1_winner": "model_1", "g2_winner": "tie"}
    failure = {"id": "t_0", "model_name": "m", "test_category": "t", "valid": False}
    for name, file, sample in (
        ("lm-eval-embedded", "r.json", {"samples": {"t": [lm_eval | {"doc_id": n} for n in (0, 1)]}}),
        ("alpaca-eval", "a.json", [annotation | {"instruction": text} for text in "xy"]),
        ("mt-bench", "s.jsonl", [judgement | {"model": "m", "score": score} for score in (-1, 7)]),
        ("mt-bench-pairwise", "p.jsonl", [pair, pair | {"turn": 2}]),
        ("livecodebench", "e.json", [{"question_id": n, "graded_list": [True, False]} for n in (0, 1)]),
        ("bfcl", "t_score.jsonl", [{"accuracy": 0.5, "correct_count": 1, "total_count": 2}, failure]),
        ("lm-eval", "samples_t.jsonl", [lm_eval | {"doc_id": n} for n in (0, 1)]),
        ("olmes", "task-000-t-predictions.jsonl", [olmes | {"doc_id": n} for n in (0, 1)]),
        ("inspect", "log.json", header | {"samples": samples}),
        ("evalplus", "e.json", {"hash": "h", "eval": {f"T/{n}": [{"base_status": "pass"}] for n in (0, 1)}}),
        ("harbor", "result.json", {"n_total_trials": 2, "stats": stats}),
        ("terminal-bench", "results.json", {"n_resolved": 2, "results": trials}),
        ("swebench", "r.json", {"submitted_ids": ["a"], "resolved_ids": ["a"], "error_ids": ["b"]}),
        ("instance", "report.json", {"a": {"patch_exists": True, "resolved": True}}),
    ):
        yield name, Target(file, [sample], partial(compare_with_sample, encode_sample(sample, file)))
    boards = {"leaderboards": [{"name": "b", "results": [board]}]}
    yield (
        "leaderboard",
        Target("l.json", [boards], partial(compare_with_sample, encode_sample(boards, ""), selector="#n")),
    )
    pack = partial(make_zip, {"header.json": encode_sample(header, "")}, "summaries.json")
    yield (
        "eval",
        Target("l.eval", [samples], partial(compare_with_sample, pack(encode_sample(samples, ""))), pack),
    )


class CaseTimeout(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


def raise_timeout(*_: object) -> None:
    """Handle the timer's signal."""
    raise CaseTimeout


def run_case(target: Target, file: Path) -> str | None:
    """Run `target` on `file`. Return the type and realgain source line of a failure, or None."""
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, TIMEOUT_SECONDS)
        with suppress(Refusal):
            target.read(file)
    except (Exception, CaseTimeout) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last_frame = [frames[0], *(frame for frame in frames if "/lib/realgain/" in frame.filename)][-1]
        return f"{type(error).__name__} at {Path(last_frame.filename).name}:{last_frame.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="TARGET")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=200, help="for each target")
    parser.add_argument("--keep", type=Path, default=Path("results/fuzz"), help="where findings are saved")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, raise_timeout)
    failures, case_count = set(), 0
    with tempfile.TemporaryDirectory() as temporary_directory:
        shutil.copytree(TESTS_DIRECTORY / "stored/entry-1", directory := Path(temporary_directory, "entry"))
        for name, target in iter_targets():
            if options.only and name not in options.only:
                continue
            # If the sample itself were invalid, every mutation would only reach the same error.
            (file := directory / target.file_name).write_bytes(
                target.pack(encode_sample(target.samples[0], target.file_name))
            )
            target.read(file)
            for number in range(options.cases):
                file.write_bytes(generate_case(target, random.Random(f"{options.seed} {name} {number}")))
                case_count += 1
                if (failure := run_case(target, file)) and failure not in failures:
                    failures.add(failure)
                    (output_directory := options.keep / f"{name}-{options.seed}-{number}").mkdir(
                        parents=True, exist_ok=True
                    )
                    print(f"{shutil.copy(file, output_directory)}: {failure}", flush=True)
    print(f"{case_count:,} cases, {len(failures)} findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
