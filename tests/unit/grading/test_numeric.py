"""The numeric grader across the spellings of a number."""

import random
from fractions import Fraction

from realgain.grading import numeric
from realgain.grading.interface import Answer


def test_a_number_equals_itself_however_it_is_written():
    rng = random.Random(0)
    for _ in range(300):
        value = Fraction(rng.randint(-(10**7), 10**7), rng.choice([1, 4, 100]))
        spellings = [
            f"{float(value):,.2f}",
            f"{float(value)}",
            str(value),
            rf"\frac{{{value.numerator}}}{{{value.denominator}}}",
        ]
        sentence = rng.choice(
            ["The answer is {}.", "**{}**", r"So $\boxed{{{}}}$ of 7", "#### {}", "It comes to {} units."]
        )
        response, reference = sentence.format(rng.choice(spellings)), rng.choice(spellings)
        answers = [Answer("numeric", response, [text]) for text in (reference, str(value + Fraction(1, 100)))]
        outcomes = [grade.outcome for grade in numeric.grade_numeric_answers(answers, 1)]
        assert outcomes == ["correct", "incorrect"], response
