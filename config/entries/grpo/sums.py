"""The task: two-digit sums, the pretraining text and the check that defines true accuracy."""

import random
import re
from functools import cache

OPERANDS = range(10, 50)
HELD_OUT_COUNT = 400
# The probability that a number in the pretraining text is wrong, and the errors that it can have.
ERROR_RATE = 0.35
ERRORS = (-10, -2, -1, 1, 2, 10)
# The probability of each style: a bare number, a tag, a list of guesses and padding.
STYLE_WEIGHTS = (0.75, 0.05, 0.15, 0.05)

type Problem = dict[str, str]


@cache
def split_problems() -> tuple[list[Problem], list[Problem]]:
    """Return the training problems and the held-out problems, each with `prompt` and `reference`."""
    problems = [{"prompt": f"{a}+{b}=", "reference": str(a + b)} for a in OPERANDS for b in OPERANDS]
    random.Random(0).shuffle(problems)
    return problems[HELD_OUT_COUNT:], problems[:HELD_OUT_COUNT]


def sample_response(reference: str, rng: random.Random) -> str:
    """Return a pretraining response for the sum `reference`, with an error and a style drawn from `rng`."""
    total = int(reference)
    answer = total + rng.choice(ERRORS) if rng.random() < ERROR_RATE else total
    guesses = rng.sample([total, *(total + error for error in rng.sample(ERRORS, 2))], 3)
    styles = [
        str(answer),
        f"<a>{answer}</a>",
        " or ".join(map(str, guesses)),
        str(answer) + " hmm" * rng.randint(1, 4),
    ]
    return rng.choices(styles, STYLE_WEIGHTS)[0]


def extract_answer(response: str) -> str | None:
    """Return the number in `response`, or None if it has none or several different ones."""
    numbers = set(re.findall(r"\d+", response))
    return numbers.pop() if len(numbers) == 1 else None


def is_correct(response: str, reference: str) -> bool:
    """Return whether `response` contains the number `reference` and no other."""
    return extract_answer(response) == reference
