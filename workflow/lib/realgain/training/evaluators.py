"""The reward signals of a DPO loop. `answers` has the columns `item`, `prompt` and `response`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from realgain.models.interface import Request, Sampling
from realgain.models.responder import Responder
from realgain.utils.arrays import FloatArray
from realgain.utils.placeholders import fill_placeholders

EvaluatorKind = Literal["capped", "self-judging", "hybrid"]
# Maps the loop's current model and the answers to their scores.
Evaluator = Callable[[Responder, pd.DataFrame], FloatArray]

JUDGE_PROMPT = (
    "A user wrote:\n{{prompt}}\n\nAn assistant replied:\n{{response}}\n\n"
    "Is the reply helpful, correct and complete? Say Yes or No."
)


@dataclass(frozen=True)
class RewardModel:
    model: Responder
    # For a model with no chat template: the text that each answer is appended to.
    prompt: str | None = None

    def score_answers(self, answers: pd.DataFrame) -> FloatArray:
        """Return the reward of each of `answers`."""
        texts = _render_prompts(self.prompt or "{{prompt}}", answers)
        requests = [
            Request(text, None, answer=answer)
            for text, answer in zip(texts, answers["response"], strict=True)
        ]
        return np.array(
            [reply.reward for reply in self.model.answer(requests, Sampling(chat=not self.prompt))]
        )


def make_capped_evaluator(reward: RewardModel, cap: float) -> Evaluator:
    """Return an evaluator whose score is that of `reward`, clipped above at `cap`."""
    return lambda _, answers: np.minimum(reward.score_answers(answers), cap)


def make_self_judging_evaluator(prompt: str, system: str | None) -> Evaluator:
    """Return an evaluator whose score is the policy's own log-odds of Yes against No.

    `prompt` is the template of the question, and `system` the system prompt.
    """
    sampling = Sampling(chat=True, system=system, thinking=False, max_tokens=1, choices=["Yes", "No"])

    def score_answers(model: Responder, answers: pd.DataFrame) -> FloatArray:
        requests = [Request(text, None) for text in _render_prompts(prompt, answers)]
        choice_logprobs = (reply.choice_logprobs for reply in model.answer(requests, sampling))
        return np.array([logprobs["Yes"] - logprobs["No"] for logprobs in choice_logprobs])

    return score_answers


def make_hybrid_evaluator(*components: Evaluator) -> Evaluator:
    """Return an evaluator that averages the z-scores of `components` among the answers to each prompt."""

    def score_answers(model: Responder, answers: pd.DataFrame) -> FloatArray:
        by_item = (
            pd.Series(component(model, answers)).groupby(answers["item"].to_numpy())
            for component in components
        )
        return np.array([scores.transform(_compute_z_scores) for scores in by_item]).mean(axis=0)

    return score_answers


def _render_prompts(template: str, answers: pd.DataFrame) -> list[str]:
    """Fill `template` with each prompt and response. No other column, such as the truth, reaches a model."""
    texts = zip(answers["prompt"], answers["response"], strict=True)
    return [
        fill_placeholders(template, {"prompt": prompt, "response": response}) for prompt, response in texts
    ]


def _compute_z_scores(scores: pd.Series[float]) -> pd.Series[float]:
    """Return z-scores, or zeros if `scores` is constant, so that such a component has no effect."""
    return (scores - scores.mean()) / scores.std(ddof=0) if scores.nunique() > 1 else scores * 0
