"""The floating-point check that precedes math-verify."""

import pytest

from realgain.grading.latex_values import are_certainly_different


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (r"3\sqrt{13}", "4"),
        (r"\frac{\pi}{6}", r"-\frac{\pi}{6}"),
        ("6 - 5i", "6 + 5i"),
        ("x^2 + 1", "(x + 1)^2"),
        ("B", "C"),
        (r"(1, 2\frac{1}{2}]", "(1, 1]"),
        ("3, 5, 7", "3, 5"),
        (r"\begin{pmatrix} 1/5 \\ 2 \end{pmatrix}", r"\begin{pmatrix} 5 \\ 2 \end{pmatrix}"),
        # As ratios, which is how math-verify reads them, these are equal.
        (r"2:15 \text{ p.m.}", r"4:30 \text{ p.m.}"),
    ],
)
def test_different_values(first, second):
    assert are_certainly_different(first, second)
    assert are_certainly_different(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (r"\frac{1}{\sqrt{2}}", r"\frac{\sqrt{2}}{2}"),
        ("x^2 + 2x + 1", "(X + 1)^2"),
        ("i^2", "-1"),
        (r"-2\frac{1}{2}", "-2.5"),
        ("3, 5", r"\{5, 3\}"),
        ("1,000", "10^3"),
        ("1/2x", r"\frac{1}{2x}"),
        ("1/2x", r"\frac{x}{2}"),
        ("10^{20} + 1 - 10^{20}", "1"),
        (r"0.00001^{99} \cdot 10^{99}", "1"),
        ("(-8)^{1/3}", "-2"),
        ("x = 5", "5"),
        ("9^{9^{9^{9}}}", "1"),
        (r"\frac{1}{0}", "1"),
        ("{" * 999, ""),
        ("04:30 PM", r"4:30 \text{ p.m.}"),
    ],
)
def test_equal_ambiguous_or_imprecise_values_are_undecided(first, second):
    assert not are_certainly_different(first, second)
