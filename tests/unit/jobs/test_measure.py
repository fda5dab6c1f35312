"""The measure job passes a wave's confidence level to the functions that take one."""

from realgain.jobs.measure import compute_findings

ADAPTER = """
from realgain.finding import Finding

def adjustable(confidence_level: float = 0.95):
    return Finding(value=confidence_level, ci=(0, 1))

def fixed():
    return Finding(value=0.95, ci=(0, 1))
"""


def test_an_interval_that_cannot_be_widened_says_so(tmp_path):
    (adapter := tmp_path / "adapter.py").write_text(ADAPTER)
    calls = {
        name: {"module": str(adapter), "function": name, "needs": {}, "arguments": {}}
        for name in ("adjustable", "fixed")
    }
    findings = compute_findings(calls, {}, [], dict.fromkeys(calls, 0.995))
    assert (findings["adjustable"].value, findings["adjustable"].notes) == (0.995, [])
    assert "not widened" in findings["fixed"].notes[0]
    assert compute_findings(calls, {}, [], {})["fixed"].notes == []
