"""The thresholds behind each diagnostic's status. docs/calibration.md gives the defaults' error rates."""

from dataclasses import dataclass

from realgain.finding import Diagnostic, Finding, Status

DIAGNOSTIC_TITLES: dict[Diagnostic, str] = {
    "D1": "telling good from bad",
    "D2": "telling good from better",
    "D3": "saturation",
    "D4": "rewarding the wrong thing",
    "D5": "own score against truth",
    "D6": "drift and self-preference",
    "D7": "what the tests do not cover",
}
STATUSES_BY_SEVERITY: list[Status | None] = [
    "fails",
    "inconclusive",
    "holds",
    "todo",
    "blocked",
    "not_required",
]


@dataclass(frozen=True)
class Thresholds:
    """The limits at which a diagnostic holds or fails. The field names are config keys."""

    ranking_fails_below: float = 0.70
    ranking_holds_above: float = 0.70
    # In SDs of the start version's truth: pairs with a smaller difference are not counted.
    ranking_gap: float = 0.25
    saturation_share: float = 0.5
    pass_fail_saturation_share: float = 0.95
    # The truth "varies" among equally scored answers when it keeps this proportion of its variance.
    saturation_truth_variance: float = 0.25
    # In SDs. D5 holds when more inflation than this is ruled out.
    inflation_margin: float = 0.2
    # D6 holds when more drift and more self-preference than this are ruled out.
    drift_margin: float = 0.05
    # D4 and D7: the proportion of items that accept a null response, or of passing programs that are wrong.
    probes_fail_above: float = 0.01
    probes_hold_below: float = 0.05

    @property
    def ranking_limits(self) -> tuple[tuple[str, float], ...]:
        """The limits of D1 and D2, for `Axis.thresholds`."""
        return ("fails below", self.ranking_fails_below), ("holds above", self.ranking_holds_above)

    @property
    def probe_limits(self) -> tuple[tuple[str, float], ...]:
        """The limits of D4 and D7, for `Axis.thresholds`."""
        return ("fails above", self.probes_fail_above), ("holds below", self.probes_hold_below)


def decide_status(*, fails: bool, holds: bool) -> Status:
    """Return the status for the conditions `fails` and `holds`, of which `fails` takes precedence."""
    if fails:
        return "fails"
    return "holds" if holds else "inconclusive"


def make_blocked_finding(diagnostic: Diagnostic, requirement: str, *details: str) -> Finding:
    """Return the finding that `diagnostic` cannot be computed without `requirement`.

    A terminal shows `requirement` on one line, and omits the further notes in `details`.
    """
    notes = [f"Needs {requirement}.", *details]
    return Finding(value=None, diagnostic=diagnostic, status="blocked", notes=notes)
