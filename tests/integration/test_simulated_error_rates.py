"""The calibration's failure counts agree with `realgain.audit`."""

import pytest

import realgain
from realgain.simulation import calibration


@pytest.mark.parametrize("case", calibration.DEFECT_CASES[:7])
def test_the_error_rates_are_those_of_an_audit(case):
    setting = (30, calibration.MINIMAL_SHAPE, 5, 1)
    cards = map(realgain.audit, calibration.simulate_trials(case[0], *setting))
    assert calibration.count_diagnostic_failures(case, *setting) == sum(
        c.diagnostics[case[1]].status == "fails" for c in cards
    )
