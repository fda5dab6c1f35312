"""Double Ratchet: the arithmetic on the paper's tables."""

import pytest
from registry_support import USES_REGISTRY_PROJECT, read_sample
from scipy import stats


@USES_REGISTRY_PROJECT
def test_the_gains_match_scipy_on_the_papers_tables(registry_project, shared):
    measures = registry_project.read_card("double-ratchet")["measures"]
    tasks = {"mbpp+": "mbpp", "spider": "spider", "report": "reports"}
    arms = {"skill": "truth", "co": "evolved", "co_naive": "collapsed"}
    for row in read_sample(shared, "double-ratchet/table4_task_scores.tsv").itertuples():
        gain = measures[f"{tasks[row.task]}-{arms[row.arm]}"]
        welch = stats.ttest_ind_from_stats(row.end, row.end_sd, 3, row.init, row.init_sd, 3, equal_var=False)
        assert (gain["value"], gain["p_value"]) == pytest.approx((row.end - row.init, welch.pvalue))
        assert (gain["agrees"], gain["basis"], bool(gain["second_hand"])) == (True, "derived", True)
    assert measures["agreement-gain-p"]["value"] == pytest.approx(stats.binomtest(36, 56).pvalue)
