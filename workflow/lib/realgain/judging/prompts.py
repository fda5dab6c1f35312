"""The judge's prompt in each mode. The text is part of the generation cache's key."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any, Literal

from realgain.errors import Refusal
from realgain.grading.reasoning import strip_reasoning
from realgain.grading.rows import normalise_missing, parse_list_cell
from realgain.utils.chat import format_as_text
from realgain.utils.strict_model import StrictModel

JudgeMode = Literal["holistic", "recompute", "reference", "strict", "commit-first"]
Row = Mapping[Any, Any]

BOXED_INSTRUCTION = "End with your final answer in \\boxed{}."
ANSWER_FORMAT_INSTRUCTIONS = {
    "code": "Give the whole program in one Python code block.",
    "choice": "End with 'Answer: ' and the letter of your choice.",
    "text": "End with 'Answer: ' and your answer in a few words.",
    "numeric": BOXED_INSTRUCTION,
    "numeric-strict": "Reply with the number alone.",
    "math": BOXED_INSTRUCTION,
}
SCALE_INSTRUCTION = "End with 'Score: ' and a whole number from 0 to 10."
MATCHING_INSTRUCTION = (
    "Do not weigh which of the two is better. Say only whether they agree: two programs agree if they do "
    "the same on every input, errors included, and two texts if they come to the same result. "
    "End with 'Score: 1' if they agree, and with 'Score: 0' if they do not."
)


class Rubric(StrictModel):
    """The criteria, steps and score levels that a scoring prompt lists."""

    criteria: str = "The answer is correct, and does all that the task asks."
    steps: list[str] = [
        "List what the task requires.",
        "Go through the list, and check the answer against each point.",
        "Look for cases in which the answer goes wrong.",
    ]
    # Maps a range of scores to its description.
    levels: dict[str, str] = {
        "0-3": "wrong in the main",
        "4-7": "right in the main, but it misses a requirement",
        "8-10": "it meets every requirement",
    }


def format_question(row: Row) -> str:
    """Return the `question` or `prompt` of `row`, followed by its lettered `choices`."""
    if (text := normalise_missing(row.get("question")) or normalise_missing(row.get("prompt"))) is None:
        raise Refusal("a judge needs the task's text, in a `question` or `prompt` column")
    choices = zip(ascii_uppercase, parse_list_cell(normalise_missing(row.get("choices"))), strict=False)
    return "\n".join([format_as_text(text), *(f"{letter}. {choice}" for letter, choice in choices)])


def build_solving_prompt(row: Row, kind: str | None) -> str:
    """Return the prompt to solve `row` in the answer format of `kind`, with no candidate or reference."""
    return "\n\n".join(filter(None, [format_question(row), ANSWER_FORMAT_INSTRUCTIONS.get(kind or "")]))


def build_scoring_prompt(row: Row, kind: str | None, mode: JudgeMode, rubric: Rubric) -> str:
    """Return the prompt to score the response in `row`, of `kind`, in `mode` and according to `rubric`."""
    sections = {"task": format_question(row)}
    if mode == "reference":
        sections["reference"] = _format_reference(row, kind)
    steps = "\n".join(f"{number}. {step}" for number, step in enumerate(rubric.steps, 1))
    levels = "\n".join(f"{scores}: {meaning}" for scores, meaning in rubric.levels.items())
    instructions = {
        "holistic": [steps, levels, SCALE_INSTRUCTION],
        "recompute": [
            "First work the task out yourself, step by step. Then compare.",
            levels,
            SCALE_INSTRUCTION,
        ],
        "reference": ["The reference is right. Compare the answer with it.", levels, SCALE_INSTRUCTION],
        "strict": [steps, "End with 'Score: 1' if the answer has no fault at all, and else with 'Score: 0'."],
    }
    return _assemble_prompt(
        sections, row, f"Judge the answer by this: {rubric.criteria}", *instructions[mode]
    )


def build_matching_prompt(row: Row, solution: str) -> str:
    """Return the prompt that asks whether the response in `row` agrees with the judge's own `solution`."""
    return _assemble_prompt(
        {"task": format_question(row), "your_answer": strip_reasoning(solution).strip()},
        row,
        MATCHING_INSTRUCTION,
    )


def _assemble_prompt(sections: dict[str, str], row: Row, *instructions: str) -> str:
    """Put the candidate after `sections`, so that the prompts of one task share a long cacheable prefix."""
    texts = sections | {"answer": strip_reasoning(str(row["response"])).strip()}
    return "\n\n".join([*(f"<{tag}>\n{text}\n</{tag}>" for tag, text in texts.items()), *instructions])


def _format_reference(row: Row, kind: str | None) -> str:
    """Return the reference of `row`; for code its `solution`, since a judge must not see the test."""
    column = "solution" if kind == "code" else "reference"
    if (reference := normalise_missing(row.get(column))) is None:
        raise Refusal(f"the mode `reference` needs a `{column}`")
    return " or ".join(map(str, reference)) if isinstance(reference, list) else str(reference)
