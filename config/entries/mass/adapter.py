"""Win rates from the published counts of judgements on each task."""

from statistics import fmean, stdev

from realgain.adapter import WIN_RATE_AXIS, compute_welch_estimate
from realgain.finding import Finding, Plot, Point


def compute_win_rate_over_tasks(tasks: dict[str, tuple[int, int]]) -> Finding:
    """Return the mean win rate over `tasks`, each [wins, losses]. Only tasks are known to be independent."""
    rates = {task: wins / (wins + losses) for task, (wins, losses) in tasks.items()}
    lead = compute_welch_estimate(fmean(rates.values()) - 0.5, [(stdev(rates.values()), len(rates))])
    return Finding(
        value=0.5 + lead.value,
        ci=(max(0, 0.5 + lead.ci[0]), min(1, 0.5 + lead.ci[1])),
        p_value=lead.p_value,
        basis="derived",
        notes=[f"Student's t over {len(rates)} tasks."],
        axis=WIN_RATE_AXIS,
        plot=Plot("task by task", WIN_RATE_AXIS, [Point(task, rate) for task, rate in rates.items()]),
    )
