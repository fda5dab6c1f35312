"""Check whether a self-improving AI system's reported gain is real. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from realgain.errors import Refusal

if TYPE_CHECKING:
    from realgain.api.answers import accepted_fakes, fake_answers, false_passes, grade
    from realgain.api.audit import audit
    from realgain.api.compare import compare
    from realgain.api.paper import paper
    from realgain.api.probe import probe
    from realgain.api.sheet import sheet
    from realgain.checks.checklist import card
    from realgain.checks.luck import luck
    from realgain.checks.ranking import ranking
    from realgain.checks.selection import selection
    from realgain.checks.visibility import visibility

__all__ = [
    "Refusal",
    "accepted_fakes",
    "audit",
    "card",
    "compare",
    "fake_answers",
    "false_passes",
    "grade",
    "luck",
    "paper",
    "probe",
    "ranking",
    "selection",
    "sheet",
    "visibility",
]
_MODULES = {
    **dict.fromkeys(("accepted_fakes", "fake_answers", "false_passes", "grade"), "api.answers"),
    **{name: f"api.{name}" for name in ("audit", "compare", "paper", "probe", "sheet")},
    **{name: f"checks.{name}" for name in ("luck", "ranking", "selection", "visibility")},
    "card": "checks.checklist",
}


def __getattr__(name: str) -> object:
    """Import an export on first use, so that `--help` and the pipeline start without pandas."""
    if name not in _MODULES:
        raise AttributeError(f"module 'realgain' has no attribute '{name}'")
    from realgain.utils.option_names import name_parameters_in_errors

    function = name_parameters_in_errors(getattr(import_module(f"realgain.{_MODULES[name]}"), name))
    # pickle finds a function by its module and name.
    function.__module__, globals()[name] = __name__, function
    return function
