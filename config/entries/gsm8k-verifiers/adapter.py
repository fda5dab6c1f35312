"""OpenAI's released GSM8K solutions: one line a question, with four systems' answers and their labels."""

from pathlib import Path

import pandas as pd

from realgain.adapter import read_rows

SYSTEMS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")


def read_solutions(solutions: Path) -> pd.DataFrame:
    """Return one row for each question and system in `solutions`. `score` is the released label."""
    return pd.DataFrame(
        {
            "version": system,
            "item": str(index),
            "question": question["question"],
            "response": question[system]["solution"],
            "reference": question["ground_truth"],
            "score": float(question[system]["is_correct"]),
        }
        for index, question in enumerate(read_rows(solutions))
        for system in SYSTEMS
    )
