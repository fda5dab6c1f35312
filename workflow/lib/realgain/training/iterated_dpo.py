"""The step that trains a loop under one evaluator, and scores every round with a held-out reward model."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from realgain.errors import Refusal
from realgain.models.interface import Request, Sampling
from realgain.models.responder import Responder
from realgain.training import evaluators
from realgain.training.dpo_loop import Policy, train_checkpoints
from realgain.training.dpo_trainer import Checkpoint, TrainingConfig
from realgain.utils.files import read_rows
from realgain.utils.placeholders import PLACEHOLDER_PATTERN


def run_iterated_dpo(
    policy: Responder,
    truth: Responder,
    prompts: pd.DataFrame | Path,
    progress: Path,
    evaluator: evaluators.EvaluatorKind,
    held_out: Annotated[int, Field(ge=2)],
    rounds: PositiveInt = 4,
    seeds: PositiveInt = 2,
    samples: Annotated[int, Field(ge=2)] = 4,
    max_tokens: PositiveInt = 512,
    temperature: PositiveFloat = 1.0,
    system: str | None = None,
    judge_prompt: str = evaluators.JUDGE_PROMPT,
    truth_prompt: str | None = None,
    training: TrainingConfig = TrainingConfig(),  # noqa: B008
) -> pd.DataFrame:
    """Train `policy` under `evaluator`, and return a score table whose truth is the reward from `truth`.

    The table has `samples` answers to each of the last `held_out` of `prompts`, which are never trained on.
    Version 0 is the start, followed by one version for each of `rounds`, and each of `seeds` is a `run`. An
    evaluator that learns scores every round's answers.

    `max_tokens`, `temperature` and `system` control generation. `judge_prompt` is the self-judging
    evaluator's template, and `truth_prompt` the prompt of a reward model with no chat template. Adapters are
    trained as `training` says, and kept under `progress`.
    """
    texts = _read_prompts(prompts, held_out)
    _require_trainable(policy)
    _require_placeholders("judge_prompt", judge_prompt, "prompt", "response")
    _require_placeholders("truth_prompt", truth_prompt, "prompt")
    sampling = Sampling(
        chat=True, system=system, thinking=False, max_tokens=max_tokens, temperature=temperature
    )
    policy.engine.validate_requests([Request(text, None) for text in texts], sampling)
    learner = Policy(policy, sampling, samples)
    reward = evaluators.RewardModel(truth.as_reward_model(), truth_prompt)

    def evaluate_held_out(checkpoint: Checkpoint, seed: int) -> pd.DataFrame:
        answers = learner.generate_answers(learner.load_checkpoint(checkpoint), texts[-held_out:], seed)
        return answers.assign(
            run=seed, truth=reward.score_answers(answers), pairs=checkpoint.pairs, change=checkpoint.change
        )

    # The cap is the same mean above which D2 is measured.
    cap = pd.concat(evaluate_held_out(Checkpoint(), seed) for seed in range(seeds))["truth"].mean()
    capped = evaluators.make_capped_evaluator(reward, cap)
    self_judging = evaluators.make_self_judging_evaluator(judge_prompt, system)
    hybrid = evaluators.make_hybrid_evaluator(capped, self_judging)
    evaluate = {"capped": capped, "self-judging": self_judging, "hybrid": hybrid}[evaluator]

    tables = []
    for seed in range(seeds):
        checkpoints = list(
            train_checkpoints(learner, evaluate, texts[:-held_out], rounds, training, seed, progress)
        )
        answers = pd.concat(
            evaluate_held_out(checkpoint, seed).assign(version=version)
            for version, checkpoint in enumerate(checkpoints)
        )
        for round_number, checkpoint in enumerate(checkpoints):
            is_own_round = answers["version"] == round_number
            rows = answers[is_own_round] if evaluator == "capped" else answers
            rows = rows.assign(
                evaluator=round_number, score=evaluate(learner.load_checkpoint(checkpoint), rows)
            )
            # The text is kept once, with the score of the round's own evaluator.
            rows.loc[rows["version"] != round_number, ["prompt", "response"]] = None
            tables.append(rows.assign(loop=evaluator))
    return pd.concat(tables, ignore_index=True)


def _read_prompts(prompts: pd.DataFrame | Path, held_out: int) -> list[str]:
    source_name = prompts if isinstance(prompts, Path) else "prompts"
    rows = pd.DataFrame(read_rows(prompts)) if isinstance(prompts, Path) else prompts
    first_rows: dict[str, int] = {}
    for row_number, row in enumerate(rows.to_dict("records"), 1):
        if not isinstance(text := row.get("prompt"), str) or not text.strip():
            raise Refusal(f"{source_name}, row {row_number}: there is no text under `prompt`")
        # A repeat could be both trained on and held out.
        if (first_row := first_rows.setdefault(text, row_number)) != row_number:
            raise Refusal(f"{source_name}, row {row_number}: the prompt repeats row {first_row}; remove one")
    if len(first_rows) <= held_out:
        raise Refusal(
            f"{source_name}: holding out {held_out} of {len(first_rows)} prompts leaves none to train on"
        )
    return list(first_rows)


def _require_trainable(policy: Responder) -> None:
    if policy.server or policy.weights.lora:
        raise Refusal(f"to be trained, {policy.weights.name} must run from its weights, with no `lora`")
    if not find_spec("trl"):
        raise Refusal("training needs trl: install realgain with its [models] extra")


def _require_placeholders(argument: str, template: str | None, *names: str) -> None:
    if template is not None and set(PLACEHOLDER_PATTERN.findall(template)) != set(names):
        expected = " and ".join("{{" + name + "}}" for name in names)
        raise Refusal(f"{argument} must contain {expected}, and no other placeholder")
