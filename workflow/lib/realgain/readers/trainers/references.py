"""Join a table of questions and references to a run's prompts, which wrap the questions in a template."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from realgain.errors import Refusal
from realgain.io.columns import ColumnSchema
from realgain.readers.dataframes import read_named_frame
from realgain.utils.chat import parse_messages

TOKEN = re.compile(r"\w+|[^\w\s]")
SCHEMA = ColumnSchema(
    roles=("prompt", "reference", "solution"),
    required=("prompt",),
    aliases={
        "prompt": "question problem input instruction query messages",
        "reference": "answer ground_truth target gold gts reward_model",
    },
    verbatim=("prompt",),
)
# A match counts only if this proportion of all matches has the same text around it. Otherwise the question
# is a part of another one, or an example in the prompt.
MIN_TEMPLATE_PROPORTION = 0.05
PREFIX_TOKEN_COUNT = 3


class ReferenceIndex:
    """The references of a file, by the question that a prompt contains."""

    def __init__(self, path: str | Path) -> None:
        """Read the table at `path`. A question that has two different references gets none."""
        name, rows = read_named_frame(Path(path).expanduser(), SCHEMA)
        if (values := rows.get("reference", rows.get("solution"))) is None:
            raise Refusal(f"{name}: no column of references; call it 'reference'")
        self._references: dict[str, Any] = {}
        for cell, value in zip(rows["prompt"], values, strict=True):
            question, reference = _normalise_text(_get_question(cell)), _unwrap_reference(value)
            if self._references.setdefault(question, reference) != reference:
                self._references[question] = None
        frequencies = Counter(token for question in self._references for token in set(question.split()))
        self._questions_by_token = defaultdict(list)
        for question in self._references:
            if tokens := question.split():
                self._questions_by_token[min(tokens, key=frequencies.__getitem__)].append(question)
        self._templates: dict[str, int] = {}

    def find_reference(self, item: str, prompt: str) -> Any:
        """Return the reference of the last and longest question in `prompt`, whose id is `item`; or None."""
        text = _normalise_text(prompt)
        matches = [
            (index + len(question), -index, question)
            for token in set(text.split())
            for question in self._questions_by_token.get(token, ())
            if (index := text.rfind(question)) >= 0
        ]
        if not matches:
            return None
        end, negated_start, question = max(matches)
        self._templates[item] = hash((*text[:-negated_start].split()[-PREFIX_TOKEN_COUNT:], text[end:]))
        return self._references[question]

    @property
    def has_matches(self) -> bool:
        return bool(self._templates)

    def list_doubtful_items(self) -> list[str]:
        """Return the items whose question was found within other text than the run's template."""
        counts = Counter(self._templates.values())
        min_count = min(max(2, MIN_TEMPLATE_PROPORTION * len(self._templates)), len(self._templates))
        return [item for item, template in self._templates.items() if counts[template] < min_count]


def _normalise_text(text: str) -> str:
    """The outer spaces make a substring match whole tokens."""
    return f" {' '.join(TOKEN.findall(text))} "


def _get_question(cell: Any) -> str:
    user_turns = [message["content"] for message in parse_messages(cell) or () if message["role"] == "user"]
    return str(user_turns[-1] if user_turns else cell)


def _unwrap_reference(value: Any) -> Any:
    """verl's datasets nest the reference in `reward_model`, and Parquet gives lists as arrays."""
    value = value.get("ground_truth") if isinstance(value, Mapping) else value
    return value.tolist() if hasattr(value, "tolist") else value
