"""Iterated DPO: generate, score, and train on each prompt's best answer against its worst."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from realgain.models.interface import Request, Sampling, derive_seed
from realgain.models.prompts import build_messages
from realgain.models.responder import Responder
from realgain.training.dpo_trainer import Checkpoint, PreferencePair, TrainingConfig, train_round
from realgain.training.evaluators import Evaluator
from realgain.utils.formatting import format_count

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Policy:
    """The model under training, which generates `samples` answers to each prompt."""

    base: Responder
    sampling: Sampling
    samples: int

    def load_checkpoint(self, checkpoint: Checkpoint) -> Responder:
        """Return a responder for `checkpoint`. It is always new, so that its weights are freed after use."""
        return self.base.with_adapter(checkpoint.adapter) if checkpoint.adapter else replace(self.base)

    def generate_answers(self, model: Responder, prompts: list[str], *seeds: int) -> pd.DataFrame:
        """Return `samples` answers of `model` to each of `prompts`, with seeds derived from `seeds`.

        A prompt's index in `prompts` is its item.
        """
        rows = pd.DataFrame(
            [(item, sample, prompt) for item, prompt in enumerate(prompts) for sample in range(self.samples)],
            columns=["item", "sample", "prompt"],
        )
        requests = [
            Request(prompt, derive_seed(seeds, prompt, sample))
            for prompt, sample in zip(rows["prompt"], rows["sample"], strict=True)
        ]
        replies = model.answer(requests, self.sampling)
        return rows.assign(
            response=[reply.response or "" for reply in replies],
            truncated=[reply.finish_reason == "length" for reply in replies],
        )


def train_checkpoints(
    policy: Policy,
    evaluate: Evaluator,
    prompts: list[str],
    rounds: int,
    training: TrainingConfig,
    seed: int,
    progress: Path,
) -> Iterator[Checkpoint]:
    """Yield the initial checkpoint of `policy`, then the checkpoint after each of `rounds` on `prompts`.

    `evaluate` is the only reward signal. `training`, `seed` and `progress` go to `train_round`.
    """
    yield (checkpoint := Checkpoint())
    for round_number in range(1, rounds + 1):
        model = policy.load_checkpoint(checkpoint)
        answers = policy.generate_answers(model, prompts, seed, round_number)
        pairs = build_preference_pairs(answers.assign(score=evaluate(model, answers)), policy.sampling)
        # Training loads its own copy of the weights.
        del model
        checkpoint = train_round(policy.base, checkpoint, pairs, training, seed, progress)
        logger.info(
            "seed %d, round %d of %d: trained on %s",
            seed,
            round_number,
            rounds,
            format_count(len(pairs), "pair"),
        )
        yield checkpoint


def build_preference_pairs(scored: pd.DataFrame, sampling: Sampling) -> list[PreferencePair]:
    """Return the best and the worst answer in `scored` to each prompt, as chats formatted by `sampling`.

    A prompt whose answers all tie has no pair. Other ties go to the first sample, which is a random one.
    """
    best_and_worst = (
        (answers.iloc[int(answers["score"].argmax())], answers.iloc[int(answers["score"].argmin())])
        for _, answers in scored.groupby("item")
        if answers["score"].nunique() > 1
    )
    return [
        {
            "prompt": build_messages(Request(str(best["prompt"]), None), sampling, []),
            "chosen": [{"role": "assistant", "content": best["response"]}],
            "rejected": [{"role": "assistant", "content": worst["response"]}],
            "chat_template_kwargs": {"enable_thinking": sampling.thinking},
        }
        for best, worst in best_and_worst
    ]
