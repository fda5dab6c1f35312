"""Many checkpoints or LoRA adapters through `realgain run`, against one lm-eval process for each."""

import json
import shlex
from functools import partial

import yaml

from benchmarks.case import REALGAIN, Case
from benchmarks.generation import MODEL, build_workload
from benchmarks.inputs import create_rng
from benchmarks.timing import Command

PROMPT_COUNT = 200
LM_EVAL_BATCH_SIZE = 32
# vLLM's processes connect over the loopback interface, and a CPU build leaves memory for the rest.
VARIABLES = "VLLM_HOST_IP=127.0.0.1 GLOO_SOCKET_IFNAME=lo VLLM_CPU_KVCACHE_SPACE=2 HF_DATASETS_OFFLINE=1"
VLLM_OPTIONS = {"enforce_eager": True, "max_model_len": 1024}
ADAPTER = "from realgain.finding import Finding\ndef count_rows(rows): return Finding(value=len(rows))\n"


def save_rounds(directory, count, uses_lora, layer_count):
    """Save MODEL's first `layer_count` layers, and `count` random changes to them, under `directory`."""
    import peft
    import torch
    import transformers

    source = {"pretrained_model_name_or_path": MODEL["hub"], "revision": MODEL["revision"]}
    tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
    for name in ["base", *(f"round_{index}" for index in range(count))]:
        transformers.set_seed(create_rng(name).getrandbits(32))
        model = transformers.AutoModelForCausalLM.from_pretrained(**source, num_hidden_layers=layer_count)
        if name != "base":
            model = peft.get_peft_model(model, peft.LoraConfig(r=8, target_modules="all-linear"))
            for key, parameter in model.named_parameters():
                if "lora_B" in key:
                    torch.nn.init.normal_(parameter, std=0.01)
            model = model if uses_lora else model.merge_and_unload()
        if not uses_lora:
            # As in a 7B model. vLLM's CPU build cannot reload tied embeddings, so it would start for each.
            model.config.tie_word_embeddings = False
            model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
        model.save_pretrained(directory / name)
        tokenizer.save_pretrained(directory / name)


def write_inputs(directory, rounds_directory, count, uses_lora):
    """Write in `directory` an entry and an lm-eval task for the `count` rounds in `rounds_directory`."""
    prompts, max_tokens, stop = build_workload("varied", PROMPT_COUNT)
    (entry_directory := directory / "config/entries/bench").mkdir(parents=True)
    rows = (json.dumps({"item": str(index), "prompt": prompt}) + "\n" for index, prompt in enumerate(prompts))
    (items_file := entry_directory / "items.jsonl").write_text("".join(rows))
    (entry_directory / "adapter.py").write_text(ADAPTER)
    sources = [{"folder": str(rounds_directory / f"round_{index}")} for index in range(count)]
    if uses_lora:
        sources = [{"folder": str(rounds_directory / "base"), "lora": source} for source in sources]
    step = {"kind": "generate", "needs": {"rows": "items"}, "prompt": "{{prompt}}"}
    step["sampling"] = {"max_tokens": max_tokens, "stop": [stop]}
    steps = {f"answers-{index}": step | {"model": f"round-{index}"} for index in range(count)}
    entry = {
        "format_version": 1,
        "title": "Benchmark",
        "summary": "Benchmark",
        "kind": "example",
        "released": "round-weights",
        "evaluators": {"none": {"role": "reporting", "type": "fixed", "description": "None"}},
        "claims": {"count": {"text": "There are answers.", "kind": "figure", "check": "n"}},
        "files": {"items": items_file.name},
        "models": {f"round-{index}": source | {"dtype": "float32"} for index, source in enumerate(sources)},
        "steps": steps,
        "measures": {"n": {"title": "N", "function": "adapter.count_rows", "needs": {"rows": list(steps)}}},
    }
    (entry_directory / "entry.yaml").write_text(json.dumps(entry))
    task = {
        "task": "bench",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(items_file)}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "item",
        "generation_kwargs": {"until": [stop], "max_gen_toks": max_tokens, "do_sample": False},
        "metric_list": [{"metric": "exact_match"}],
    }
    (directory / "task").mkdir()
    (directory / "task/bench.yaml").write_text(yaml.safe_dump(task))


def build_lm_eval_argv(prefix, engine, rounds_directory, index, uses_lora):
    """Return the lm-eval command at `prefix` for the round `index` in `rounds_directory` on `engine`."""
    arguments = {"pretrained": rounds_directory / f"round_{index}", "dtype": "float32"}
    if uses_lora:
        lora_key = "lora_local_path" if engine == "vllm" else "peft"
        arguments |= {"pretrained": rounds_directory / "base", lora_key: arguments["pretrained"]}
    if engine == "vllm":
        arguments |= VLLM_OPTIONS
    return [
        *(prefix / "bin/lm_eval", "run", "--model", "vllm" if engine == "vllm" else "hf"),
        *("--model_args", ",".join(f"{key}={value}" for key, value in arguments.items())),
        *("--batch_size", "auto" if engine == "vllm" else LM_EVAL_BATCH_SIZE),
        *("--tasks", "task/bench.yaml", "--log_samples", "--output_path", f"lm-eval/{index}"),
    ]


def read_rows(directory, pattern):
    """Return the rows of the one JSON Lines file under `directory` that matches `pattern`."""
    (file,) = directory.glob(pattern)
    return [json.loads(line) for line in file.read_text().splitlines()]


def build_runners(engine, uses_lora, context):
    """Return both runners for `context.size` rounds on `engine`, which are adapters if `uses_lora`."""
    indices, prefix = range(context.size), context.peer_prefix
    directory = context.directory / f"rounds-{context.size}-{uses_lora}-{engine}"
    rounds_directory = directory / "models"
    # On all 30 layers, vLLM's CPU build takes minutes for what a GPU does in seconds.
    save_rounds(rounds_directory, context.size, uses_lora, 2 if engine == "vllm" else 30)
    write_inputs(directory, rounds_directory, context.size, uses_lora)
    config = [f"engine={engine}", f"vllm={json.dumps(VLLM_OPTIONS)}"]
    config.append(f"environments={json.dumps({'vllm': {'prefix': str(prefix)}})}")

    def build_command(argvs, parse_result):
        lines = (shlex.join(map(str, argv)) for argv in argvs)
        script = "\n".join([f"export {VARIABLES}", "rm -rf results lm-eval", *lines])
        return Command(["sh", "-ec", script], parse_result, directory)

    def parse_responses(_):
        files = (f"results/bench/generate/answers-{index}.jsonl" for index in indices)
        return [row["response"] for file in files for row in read_rows(directory, file)]

    def parse_peer_responses(_):
        files = (f"lm-eval/{index}/*/samples_*.jsonl" for index in indices)
        return [row["resps"][0][0] for file in files for row in read_rows(directory, file)]

    peer_argvs = [build_lm_eval_argv(prefix, engine, rounds_directory, index, uses_lora) for index in indices]
    return (
        build_command([[REALGAIN, "run", "bench", "--config", *config]], parse_responses),
        build_command(peer_argvs, parse_peer_responses),
    )


CASES = [
    Case(
        f"{unit}-{engine}",
        f"`run` on {engine}, {PROMPT_COUNT} prompts each, beside lm-eval",
        partial(build_runners, engine, unit == "adapters"),
        "vllm" if engine == "vllm" else "lm-eval",
        (10,),
        unit,
    )
    for engine in ("transformers", "vllm")
    for unit in ("checkpoints", "adapters")
]
