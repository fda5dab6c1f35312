"""The gain of the best of many versions, corrected for its selection."""

import numpy as np
from support import make_score_table

from realgain.measures.selection_bias import estimate_selection_corrected_gain


def test_the_best_of_equal_versions_has_no_real_gain():
    rng, (version, item) = np.random.default_rng(0), np.indices((51, 200)).reshape(2, -1)

    def estimate_best_gain(real_gain):
        passed = rng.random(len(item)) < 0.4 + real_gain * (version == 7)
        return estimate_selection_corrected_gain(
            make_score_table({"version": version, "item": item, "score": passed}), "0"
        )

    null_findings = [estimate_best_gain(0) for _ in range(40)]
    assert np.mean([finding.details["apparent"] for finding in null_findings]) > 0.06
    assert abs(np.mean([finding.value for finding in null_findings])) < 0.02
    assert sum(finding.ci[0] > 0 for finding in null_findings) <= 1
    finding = estimate_best_gain(0.3)
    assert (finding.details["best"], finding.ci[0] > 0, finding.ci[0] < 0.3 < finding.ci[1]) == (
        "7",
        True,
        True,
    )
