"""The graders on public responses, against math-verify, human-eval and EvalPlus."""

import gzip
import json
import multiprocessing
import os
from itertools import cycle, islice
from pathlib import Path

from benchmarks.case import Case
from benchmarks.inputs import create_rng
from benchmarks.timing import Call

SAMPLES_PER_TASK = 10
# HumanEval/32's plus test is broken, and GPT-4's answer to /39 would only measure the time limits.
EXCLUDED_TASKS = ("HumanEval/32", "HumanEval/39")
# What the peers were written for. Python's default is slower for them, and hides their children's CPU time.
PEER_START_METHOD = "fork"
RESPONSE_LENGTHS = (1_200, 12_000, 120_000)
RESPONSE_COUNT = 5
FILLER = "Step 3: with $\\frac{1}{2}$ we get 1,250 (or 12.5%), so option B fails. Next, check `f(x)`.\n"
FINAL_ANSWERS = {
    "numeric": ("The answer is 42.", "42"),
    "math": (r"So it is $\boxed{\sqrt{2}}$.", r"\sqrt{2}"),
    "choice": ("Answer: C", "C"),
    "text": ("Answer: Oslo", "Oslo"),
}
CODE_BLOCK = "```python\ndef f(x):\n    return x + 1\n\nprint(f(int(input())))\n```\n"


def read_rows(file):
    """Return the rows of `file`, which is JSON Lines and may be gzipped."""
    with (gzip.open if file.endswith(".gz") else open)(file, "rb") as lines:
        return list(map(json.loads, lines))


def sample_rows(rows, count):
    """Return a random sample of `count` of `rows`."""
    if count > len(rows):
        raise SystemExit(f"the data has only {len(rows):,} to choose from")
    return create_rng("rows").sample(rows, count)


def load_gsm8k(size, file):
    """Return `size` model solutions from GSM8K's `file`, with their references."""
    rows = [
        {"response": answer["solution"], "reference": question["ground_truth"].rpartition("A: ")[2]}
        for question in read_rows(file)
        for answer in question.values()
        if isinstance(answer, dict)
    ]
    return sample_rows(rows, size)


def load_bbh(size, *files):
    """Return `size` chains of thought from BIG-Bench Hard's `files`, with their references."""
    outputs = (output for file in files for output in json.loads(Path(file).read_bytes())["outputs"])
    return sample_rows([{"response": row["prediction"], "reference": row["target"]} for row in outputs], size)


def load_math(size, file):
    """Return `size` model solutions to MATH from `file`, with their references.

    Beyond the file's own count they repeat, made distinct by a first line.
    """
    rows = [
        {"response": text, "reference": problem["gt"]}
        for problem in read_rows(file)
        for text in problem["code"]
    ]
    if size <= len(rows):
        return sample_rows(rows, size)
    return [
        row | {"response": f"Sample {index}.\n{row['response']}"}
        for index, row in enumerate(islice(cycle(rows), size))
    ]


def load_math500(size, file):
    """Return `size` solutions from `file`, each with another problem's answer, so that few match as text."""
    problems = read_rows(file)
    pairs = zip(problems, problems[1:] + problems[:1], strict=True)
    return sample_rows(
        [
            {"response": problem["solution"], "reference": other_problem["answer"]}
            for problem, other_problem in pairs
        ],
        size,
    )


def build_code_samples(tasks, size, list_programs):
    """Return `size` programs for `tasks`, made distinct by a comment so that deduplication saves nothing."""
    return [
        {key: task[key] for key in ("task_id", "prompt", "entry_point", "test")}
        | {"response": f"{program}\n# sample {index}\n"}
        for task in sample_rows(tasks, size // SAMPLES_PER_TASK)
        for index, program in enumerate(list_programs(task))
    ]


def load_humaneval(size, file):
    """Return `size` samples of the canonical solutions in HumanEval's `file`."""
    return build_code_samples(
        read_rows(file), size, lambda task: [task["canonical_solution"]] * SAMPLES_PER_TASK
    )


def load_humanevalplus(size, file, solutions_file, _):
    """Return `size` samples for the tasks in `file`: half canonical, and half from `solutions_file`."""
    released_solutions = {row["task_id"]: "\n" + row["solution"] for row in read_rows(solutions_file)}

    def list_programs(task):
        return [
            task["prompt"] + body
            for body in (task["canonical_solution"], released_solutions[task["task_id"]])
        ]

    tasks = [task for task in read_rows(file) if task["task_id"] not in EXCLUDED_TASKS]
    return build_code_samples(tasks, size, lambda task: list_programs(task) * (SAMPLES_PER_TASK // 2))


def set_up_realgain(loader_name, kind, size, *files):
    """Return a callable that grades, as `kind`, the `size` rows that `loader_name` reads from `files`."""
    import pandas as pd

    from realgain import grade

    rows = pd.DataFrame(globals()[loader_name](size, *files)).assign(kind=kind)
    grade(pd.DataFrame({"response": ["1"], "reference": ["1"], "kind": "numeric"}))
    return lambda: (grade(rows)["score"] == 1).tolist()


def set_up_math_verify(loader_name, kind, size, *files):
    """As `set_up_realgain`, with math-verify."""
    rows = globals()[loader_name](size, *files)

    def verify_rows(rows=rows):
        from math_verify import parse, verify

        gold = {reference: parse(f"${reference}$") for reference in {row["reference"] for row in rows}}
        return [verify(gold[row["reference"]], parse(row["response"])) for row in rows]

    # For maths, realgain may start a worker that imports math-verify, so the import is timed for both.
    if kind == "numeric":
        verify_rows(rows[:1])
    return verify_rows


def set_up_human_eval(loader_name, kind, size, *files):
    """As `set_up_realgain`, with human-eval."""
    from human_eval.execution import check_correctness

    multiprocessing.set_start_method(PEER_START_METHOD, force=True)
    rows = load_humaneval(size, *files)
    return lambda: [check_correctness(row, row["response"], 20)["passed"] for row in rows]


def set_up_evalplus(loader_name, kind, size, *files):
    """As `set_up_realgain`, with EvalPlus. Its expected outputs are computed before the timing."""
    os.environ["HUMANEVAL_OVERRIDE_PATH"] = files[-1]
    os.environ["XDG_CACHE_HOME"] = str(Path.cwd())
    from evalplus.data import get_human_eval_plus
    from evalplus.evaluate import check_correctness, get_groundtruth

    multiprocessing.set_start_method(PEER_START_METHOD, force=True)
    rows = load_humanevalplus(size, *files)
    task_ids = {row["task_id"] for row in rows}
    problems = {name: problem for name, problem in get_human_eval_plus().items() if name in task_ids}
    expected = get_groundtruth(problems, size, [])

    def is_passing(task, program):
        result = check_correctness("humaneval", 0, problems[task], program, expected[task], fast_check=True)
        return result["base"][0] == result["plus"][0] == "pass"

    return lambda: [is_passing(row["task_id"], row["response"]) for row in rows]


def build_long_responses(length, filler, final_answer):
    """Return responses of about `length` characters: `filler` alone, and before and after `final_answer`."""
    padding = filler * (length // len(filler))
    return [padding, f"{padding}{final_answer}", f"{final_answer}\n{padding}"] * RESPONSE_COUNT


def set_up_long_answers(length):
    """Return a callable that grades responses of `length` characters, of each kind in FINAL_ANSWERS."""
    import pandas as pd

    from realgain import grade

    rows = pd.DataFrame(
        {"kind": kind, "response": response, "reference": reference}
        for kind, (final_answer, reference) in FINAL_ANSWERS.items()
        for response in build_long_responses(length, FILLER, final_answer)
    )
    grade(rows.drop_duplicates("kind").assign(response=""))
    return lambda: grade(rows)["score"].tolist()


def set_up_long_programs(length):
    """Return a callable that extracts a program and a script from responses of `length` characters."""
    from realgain.grading.code_extraction import extract_program, extract_script

    responses = [
        response
        for filler in (FILLER, FILLER + CODE_BLOCK)
        for response in build_long_responses(length, filler, CODE_BLOCK)
    ]
    return lambda: [
        extract(response).method for response in responses for extract in (extract_program, extract_script)
    ]


def make_length_case(name, title, set_up):
    """Return the Case `name`, called `title`, that times the callable of `set_up` at each response length."""
    return Case(
        name, title, lambda context: [Call(set_up, [context.size])], None, RESPONSE_LENGTHS, "characters"
    )


def make_case(load_rows, title, kind, set_up_peer, sizes, *files):
    """Return the Case that grades the rows of `load_rows` as `kind`, against `set_up_peer`."""

    def build_runners(context):
        arguments = [load_rows.__name__, kind, context.size, *map(context.find_data_file, files)]
        return Call(set_up_realgain, arguments), Call(
            set_up_peer, arguments, context.peer_prefix, context.directory
        )

    name = load_rows.__name__.removeprefix("load_")
    peer_name = set_up_peer.__name__.removeprefix("set_up_").replace("_", "-")
    return Case(
        name,
        f"`grade`, {title}",
        build_runners,
        peer_name,
        sizes,
        "answers",
        report_marginal=load_rows is load_math,
    )


PLUS_FILES = ("HumanEvalPlus-OriginFmt.jsonl.gz", "humaneval-py*_simple_*.jsonl", "HumanEvalPlus.jsonl*")
BBH_FILES = ("*-cot/multistep_arithmetic_two_*.json", "*-cot/object_counting_*.json")
CASES = [
    make_case(
        load_gsm8k, "GSM8K", "numeric", set_up_math_verify, (50, 527, 5_270), "example_model_solutions.jsonl"
    ),
    make_case(load_bbh, "BIG-Bench Hard", "numeric", set_up_math_verify, (50, 500), *BBH_FILES),
    make_case(load_math, "MATH", "math", set_up_math_verify, (80, 800, 10_000), "math_cot_100.jsonl"),
    make_case(
        load_math500, "MATH-500, mismatched", "math", set_up_math_verify, (10, 50, 500), "math500/test.jsonl"
    ),
    make_case(load_humaneval, "HumanEval", "code", set_up_human_eval, (10, 40, 400), "HumanEval.jsonl.gz"),
    make_case(load_humanevalplus, "HumanEval+", "code", set_up_evalplus, (10, 20, 200), *PLUS_FILES),
    make_length_case("length", "`grade`, 60 long responses", set_up_long_answers),
    make_length_case("codelength", "Code extraction, 30 long responses", set_up_long_programs),
]
