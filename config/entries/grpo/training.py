"""One run of TRL's GRPO trainer on a CPU."""

from pathlib import Path
from typing import Any

import datasets
import huggingface_hub.constants
import transformers
from policy import build_tokenizer, load_policy
from rewards import GROUP_SIZE, MAX_COMPLETION_LENGTH, REWARDS
from sums import split_problems
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer

PROMPTS_PER_STEP = 8
LEARNING_RATE = 3e-4
CHECKPOINT_COUNT = 4


def train_policy(start: Path, reward: str, seed: int, step_count: int, output_directory: Path) -> Any:
    """Train the model saved in `start` for `step_count` steps under `REWARDS[reward]`, and return it.

    `seed` determines the order of the prompts and the sampling. TRL writes its completions and checkpoints to
    `output_directory`. There is no evaluation during training, since it would overwrite the completions.
    """
    # TRL's trainers would otherwise send telemetry to the hub.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    training_problems, _ = split_problems()
    reward_functions: list[Any] = list(REWARDS[reward])
    trainer: Any = GRPOTrainer(
        load_policy(start),
        reward_funcs=reward_functions,
        processing_class=build_tokenizer(),
        train_dataset=datasets.Dataset.from_list(training_problems),
        args=GRPOConfig(
            str(output_directory),
            seed=seed,
            max_steps=step_count,
            learning_rate=LEARNING_RATE,
            per_device_train_batch_size=PROMPTS_PER_STEP * GROUP_SIZE,
            num_generations=GROUP_SIZE,
            max_completion_length=MAX_COMPLETION_LENGTH,
            pad_to_multiple_of=None,
            log_completions=True,
            num_completions_to_print=0,
            logging_steps=1,
            save_steps=max(1, step_count // CHECKPOINT_COUNT),
            save_only_model=True,
            use_cpu=True,
            bf16=False,
            activation_checkpointing=False,
            report_to="none",
            disable_tqdm=True,
        ),
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return trainer.model
