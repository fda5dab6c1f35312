from realgain.utils.formatting import format_change


def test_a_change_that_rounding_hides_is_not_called_one():
    assert format_change(0.661, 0.664, ".0%") == "stayed at 66%"
    assert format_change(900, 1500.2, ",.0f") == "went from 900 to 1,500"
