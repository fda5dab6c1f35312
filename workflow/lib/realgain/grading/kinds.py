"""Resolve the `kind` of an answer to a name in the grader registry."""

from realgain.errors import Refusal
from realgain.registry import GRADERS
from realgain.utils.formatting import suggest_name

# These parse a judge's reply, and need no reference.
JUDGE_KINDS = ("judge_score", "judge_verdict")
NUMERIC_KINDS = ("numeric", "numeric-strict", "math")
TEXT_KINDS = ("text", "containment", "token_f1")
KIND_ALIASES = {
    "number": "numeric",
    "maths": "math",
    "multiple_choice": "choice",
    "short_text": "text",
    "contains": "containment",
    "f1": "token_f1",
    "numeric_strict": "numeric-strict",
}


def resolve_kind(name: str) -> str:
    """Return the registry key that `name` spells, ignoring case and the choice of word separator."""
    if name in GRADERS.built_in:
        return name
    normalised = _normalise_name(name)
    # Built-in kinds go first, which avoids scanning the entry points.
    if (kind := KIND_ALIASES.get(normalised, normalised)) in GRADERS.built_in:
        return kind
    if name in GRADERS.plugins:
        return name
    for kind in GRADERS.plugins:
        if _normalise_name(kind) == normalised:
            return kind
    raise Refusal(f"there is no kind '{name}'; {suggest_name(normalised, GRADERS.targets)}")


def resolve_question_kind(name: str) -> str:
    """Return `resolve_kind` of `name`, which must be a grader that compares a response with a reference."""
    if (kind := resolve_kind(name)) in JUDGE_KINDS:
        raise Refusal(
            "--regrade takes the kind of the questions; to parse a judge's replies, use `realgain grade`"
        )
    return kind


def _normalise_name(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")
