"""One round of DPO on a LoRA adapter, with TRL and PEFT."""

import gc
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from realgain.models.responder import Responder
from realgain.utils.files import write_atomically, write_text
from realgain.utils.hashing import hash_json
from realgain.utils.strict_model import StrictModel

TRAINING_RECORD_FILE = "training.json"
# TRL's conversational format: `prompt`, `chosen` and `rejected` are each a list of turns.
PreferencePair = dict[str, Any]


class TrainingConfig(StrictModel):
    """The LoRA and DPO hyperparameters."""

    rank: int = Field(default=32, ge=1)
    beta: float = Field(default=0.1, gt=0)
    learning_rate: float = Field(default=2e-5, gt=0)
    epochs: int = Field(default=1, ge=1)
    # Pairs per batch, and batches per optimiser step.
    batch_size: int = Field(default=4, ge=1)
    accumulation: int = Field(default=4, ge=1)


@dataclass(frozen=True)
class Checkpoint:
    """The model after some rounds. `pairs` and `change` describe the last of them."""

    adapter: Path | None = None
    pairs: int = 0
    # The Euclidean distance that the adapter's parameters moved.
    change: float = 0.0


def train_round(
    base: Responder,
    before: Checkpoint,
    pairs: Sequence[PreferencePair],
    training: TrainingConfig,
    seed: int,
    progress: Path,
) -> Checkpoint:
    """Return the checkpoint after training `base`, from the checkpoint `before`, on `pairs`.

    The adapter is written atomically under `progress`, to a directory named by a hash of the weights,
    `pairs`, `training` and `seed`. If that directory exists, it is reused.
    """
    if not pairs:
        return Checkpoint(before.adapter)
    weights = (base.with_adapter(before.adapter) if before.adapter else base).weights
    adapter_directory = (
        progress / hash_json([weights.cache_key, weights.dtype, pairs, training.model_dump(), seed])[:32]
    )
    if not adapter_directory.is_dir():
        with write_atomically(adapter_directory) as temporary_directory:
            change = _train_adapter(base, before.adapter, pairs, training, seed, temporary_directory)
            write_text(
                temporary_directory / TRAINING_RECORD_FILE,
                json.dumps({"pairs": len(pairs), "change": change}),
            )
        # A trainer is part of a reference cycle, so its copy of the model would otherwise stay in memory.
        gc.collect()
    return Checkpoint(
        adapter_directory, **json.loads((adapter_directory / TRAINING_RECORD_FILE).read_bytes())
    )


def _train_adapter(
    base: Responder,
    adapter: Path | None,
    pairs: Sequence[PreferencePair],
    training: TrainingConfig,
    seed: int,
    output_directory: Path,
) -> float:
    """Train an adapter, save it to `output_directory`, and return how far its parameters moved.

    TRL uses the model as passed, with its earlier `adapter`, as the reference policy.
    """
    import datasets
    import huggingface_hub.constants
    import peft
    import torch
    import transformers
    from trl.trainer.dpo_config import DPOConfig
    from trl.trainer.dpo_trainer import DPOTrainer

    from realgain.models.engines import loading
    from realgain.models.prompts import PromptTokenizer

    # TRL's trainers would otherwise send telemetry to the hub.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    model = loading.load_model(transformers.AutoModelForCausalLM, base.weights, base.gpus > 0)
    uses_gpu = model.device.type == "cuda"
    lora = peft.LoraConfig(
        task_type="CAUSAL_LM", r=training.rank, lora_alpha=training.rank, target_modules="all-linear"
    )
    trainer: Any = DPOTrainer(
        peft.PeftModel.from_pretrained(model, adapter, is_trainable=True) if adapter else model,
        peft_config=None if adapter else lora,
        processing_class=PromptTokenizer(base.weights).tokenizer,
        train_dataset=datasets.Dataset.from_list(list(pairs)),
        args=DPOConfig(
            str(output_directory),
            beta=training.beta,
            learning_rate=training.learning_rate,
            lr_scheduler_type="constant",
            num_train_epochs=training.epochs,
            per_device_train_batch_size=training.batch_size,
            gradient_accumulation_steps=training.accumulation,
            seed=seed,
            # By default long pairs are truncated or dropped.
            max_length=None,
            pad_to_multiple_of=None,
            use_cpu=not uses_gpu,
            bf16=uses_gpu and model.dtype == torch.bfloat16,
            gradient_checkpointing=uses_gpu,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        ),
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainable_parameters = [parameter for parameter in trainer.model.parameters() if parameter.requires_grad]
    initial_values = torch.nn.utils.parameters_to_vector(trainable_parameters).detach()
    trainer.train()
    trainer.model.save_pretrained(
        output_directory, selected_adapters=["default"], save_embedding_layers=False
    )
    return float((torch.nn.utils.parameters_to_vector(trainable_parameters).detach() - initial_values).norm())
