"""One stage of a round, by the authors' scripts. It runs in the sandbox, from their checkout.

run_rzero.py challenger OUTPUT SOLVER CHALLENGER
run_rzero.py votes      OUTPUT SOLVER CHALLENGER
run_rzero.py solver     OUTPUT SOLVER LABELS MATH-500
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

PROMPTS_PER_STEP = 512
# The scripts continue after an error, so each stage ends by copying its expected outputs.
SAVE_WEIGHTS_COMMAND = (
    'cd "$STORAGE_PATH/models/round/global_step_{}/actor/huggingface"; ls *.safetensors; mv * "$OUTPUT"'
)
SAVE_QUESTIONS_COMMAND = (
    'for shard in {{0..7}}; do cp "$STORAGE_PATH/generated_question/round_${{shard}}{}.json" "$OUTPUT"; done'
)
STAGE_COMMANDS = {
    "challenger": [
        'bash scripts/questioner_train_penalty.sh "$1" "$2" round',
        SAVE_WEIGHTS_COMMAND.format(5),
    ],
    # The next script deletes each file that it reads.
    "votes": [
        'bash question_generate/question_generate.bash "$2" 1000 round',
        SAVE_QUESTIONS_COMMAND.format(""),
        'bash question_evaluate/evaluate.sh "$1" round || true',
        SAVE_QUESTIONS_COMMAND.format("_results"),
    ],
    "solver": ['bash scripts/solver_train.sh "$1" unused round', SAVE_WEIGHTS_COMMAND.format(15)],
}
# What solver_train.sh would do besides training: the stage before, an upload, and the benchmarks.
DISABLED_SCRIPTS = (
    "question_generate/question_generate.bash",
    "question_evaluate/evaluate.sh",
    "question_evaluate/upload.py",
    "evaluation/evaluate.bash",
)
# The question writer downloads a benchmark, and uses nothing of it.
DATASET_LOADER_STUB = """
def get_dataset_handler(name):
    return type("Handler", (), {"load_data": lambda: ([""], [""])})
"""


def write_dataset(directory: Path, pairs: list[tuple[str, str]]) -> None:
    """Write the (problem, answer) `pairs` as a Parquet dataset in `directory`."""
    directory.mkdir(parents=True)
    rows = [{"problem": problem, "answer": answer} for problem, answer in pairs]
    pq.write_table(pa.Table.from_pylist(rows), directory / "train.parquet")


def read_rows(file: str) -> list[dict[str, str]]:
    """Return the rows of the JSON Lines `file`."""
    return list(map(json.loads, Path(file).read_bytes().splitlines()))


def main(stage: str, output: str, *inputs: str) -> None:
    os.chdir(shutil.copytree(".", Path.home() / "r-zero", ignore=shutil.ignore_patterns(".*", "tokens.json")))
    Path("tokens.json").write_text(json.dumps({"huggingface": "", "wandb": ""}))
    Path("evaluation/datasets_loader.py").write_text(DATASET_LOADER_STUB)
    # The Challenger's prompt replaces the prompt of every row.
    filler = validation = [("unused", "0")] * PROMPTS_PER_STEP
    if stage == "solver":
        for script in DISABLED_SCRIPTS:
            Path(script).write_text("")
        band = [(row["question"], row["label"]) for row in read_rows(inputs[1]) if row["trained"]]
        write_dataset(Path("data/round"), band)
        validation = [(row["problem"], row["answer"]) for row in read_rows(inputs[2])]
    config = Path("examples/config.yaml")
    for split, pairs in (("train", filler), ("test", validation)):
        write_dataset(Path("data", split), pairs)
        config.write_text(
            config.read_text().replace(f"hiyouga/math12k@{split}", str(Path("data", split).absolute()))
        )

    # Checkpoints are too large for the sandbox's home, which is in memory.
    storage = Path(output, "storage")
    for directory in ("models", "generated_question", "temp_results"):
        (storage / directory).mkdir(parents=True)
    os.environ |= {
        "OUTPUT": output,
        "STORAGE_PATH": str(storage),
        "HUGGINGFACENAME": str(Path("data").absolute()),
        "PYTHONPATH": str(Path.cwd()),
        "WANDB_MODE": "disabled",
        "VLLM_HOST_IP": "127.0.0.1",
        **dict.fromkeys(("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"), "1"),
        **dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), "lo"),
    }
    # As bash, since their script kills every Python that it can see.
    script = "\n".join([*STAGE_COMMANDS[stage], 'rm -r "$STORAGE_PATH"'])
    os.execvp("bash", ["bash", "-e", "-c", script, stage, *inputs])


if __name__ == "__main__":
    main(*sys.argv[1:])
