"""The policy: a two-layer character-level transformer, its tokenizer and its pretraining."""

import random
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers
from sums import sample_response, split_problems

VOCABULARY = ["[PAD]", "[EOS]", *"0123456789+= <>/ahmor"]
PAD_ID, EOS_ID = 0, 1
PRETRAINING_BATCH_SIZE = 64
PRETRAINING_LEARNING_RATE = 3e-3


def build_tokenizer() -> Any:
    """Return a tokenizer with one token for each character of the task."""
    backend = tokenizers.Tokenizer(
        tokenizers.models.BPE({token: index for index, token in enumerate(VOCABULARY)}, merges=[])
    )
    backend.decoder = tokenizers.decoders.Fuse()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token=VOCABULARY[PAD_ID], eos_token=VOCABULARY[EOS_ID]
    )


def load_policy(directory: Path) -> Any:
    """Return the model that is saved in `directory`."""
    return transformers.GPT2LMHeadModel.from_pretrained(directory)


def pretrain_policy(output_directory: Path, step_count: int) -> None:
    """Train a model from scratch for `step_count` steps on noisy sums, and save it to `output_directory`."""
    torch.manual_seed(0)
    rng = random.Random(0)
    tokenizer = build_tokenizer()
    model: Any = transformers.GPT2LMHeadModel(
        transformers.GPT2Config(
            vocab_size=len(VOCABULARY),
            n_positions=32,
            n_embd=48,
            n_layer=2,
            n_head=4,
            activation_function="relu",
            resid_pdrop=0.0,
            embd_pdrop=0.0,
            attn_pdrop=0.0,
            initializer_range=0.1,
            tie_word_embeddings=False,
            pad_token_id=PAD_ID,
            bos_token_id=None,
            eos_token_id=EOS_ID,
        )
    )
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, PRETRAINING_LEARNING_RATE, step_count)
    training_problems, _ = split_problems()
    for _ in range(step_count):
        problems = rng.choices(training_problems, k=PRETRAINING_BATCH_SIZE)
        texts = [
            problem["prompt"] + sample_response(problem["reference"], rng) + tokenizer.eos_token
            for problem in problems
        ]
        sequences = sorted(tokenizer(texts)["input_ids"], key=len)
        # Most sequences are short, and padding them to the longest would double the time.
        split_index = PRETRAINING_BATCH_SIZE * 3 // 4
        prompt_length = len(problems[0]["prompt"])
        for batch in (sequences[:split_index], sequences[split_index:]):
            _compute_loss(model, batch, prompt_length).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad()
    model.save_pretrained(output_directory)
    tokenizer.save_pretrained(output_directory)


def _compute_loss(model: Any, sequences: list[list[int]], prompt_length: int) -> torch.Tensor:
    """Return the cross-entropy of `sequences` after `prompt_length` tokens, divided by the batch size."""
    tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, sequences)), batch_first=True)
    # Padding is on the right, where causal attention needs no mask.
    logits = model(tokens[:, :-1], use_cache=False).logits[:, prompt_length - 1 :]
    loss = torch.nn.functional.cross_entropy(
        logits.transpose(1, 2), tokens[:, prompt_length:], ignore_index=PAD_ID, reduction="sum"
    )
    return loss / PRETRAINING_BATCH_SIZE
