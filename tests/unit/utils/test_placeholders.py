"""Substitution of `{{name}}`."""

from realgain.utils.placeholders import fill_placeholders


def test_placeholders_inside_a_value_are_not_substituted():
    assert fill_placeholders(r"\boxed{} {{ a }} {{b}}", {"a": r"{{b}} \1", "b": 2}) == r"\boxed{} {{b}} \1 2"
