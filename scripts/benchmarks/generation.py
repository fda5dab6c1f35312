"""The engines against lm-evaluation-harness and a direct vLLM call, on one model, excluding loading."""

import json
import os
import tempfile
from functools import partial
from itertools import batched
from pathlib import Path

from benchmarks.case import Case
from benchmarks.inputs import create_rng
from benchmarks.timing import Call

MODEL = {"hub": "HuggingFaceTB/SmolLM2-135M-Instruct", "revision": "12fd25f77366fa6b3b4b768ec3050bf629380bac"}
BASE_MODEL = {"hub": "HuggingFaceTB/SmolLM2-135M", "revision": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"}
NAMES = ("Anna", "Ben", "Carla", "David", "Emma", "Frank", "Grace", "Henry")
STOP, SENTENCE_END = "\n\nQuestion", "."
TOPICS = ("rain", "chess", "bread", "Paris", "music", "a whale", "the moon", "money", "sleep", "glass")
SENTENCE_OPENINGS = ("says that {} is", "asks why {}", "thinks of {} when", "wrote about {} in", "likes {}")
# The tasks with the shortest prompts, so that the benchmark is quick on a CPU.
BBH_TASKS = ("boolean_expressions", "date_understanding", "object_counting", "sports_understanding")
BATCH_SIZES = (8, 32, 64)
# The default on a CPU. In bfloat16, rounding changes some answers between batchings.
DTYPE = "float32"
WARM_UP_WORKLOAD = (["Warm", "up"], 2, STOP)


def build_workload(workload_name, count):
    """Return `count` prompts of the workload `workload_name`, their `max_tokens`, and their stop string."""
    rng = create_rng("prompts")

    def make_problem():
        name, a, b = rng.choice(NAMES), rng.randrange(10, 99), rng.randrange(10, 99)
        return (
            f"Question: {name} has {a} books and buys {b} more. "
            f"How many books does {name} have now?\nAnswer:",
            f" {name} starts with {a} and adds {b}, which makes {a} + {b} = {a + b}. The answer is {a + b}.",
        )

    def make_story():
        return f"{rng.randrange(10**4)} {rng.choice(NAMES)}s went out, and" + " then" * rng.randrange(9)

    def make_sentence():
        opening = rng.choice(SENTENCE_OPENINGS).format(rng.choice(TOPICS))
        return f"{rng.choice(NAMES)}, aged {rng.randrange(10, 99)}, {opening}"

    examples = "".join("".join(make_problem()) + "\n\n" for _ in range(8))
    rubric = "Judge whether each answer is right. These are right:\n\n" + examples
    make_prompt, max_tokens = {
        "few-shot": (lambda: examples + make_problem()[0], 48),
        "judging": (lambda: rubric + "".join(make_problem()) + "\nRight, Yes or No?", 1),
        "unshared": (make_story, 48),
        "varied": (make_sentence, 48),
    }[workload_name]
    return (
        [make_prompt() for _ in range(count)],
        max_tokens,
        SENTENCE_END if workload_name == "varied" else STOP,
    )


def load_bbh_workload(file, count):
    """Return `count` three-shot prompts from BIG-Bench Hard's `file`, their limit and their stop string."""
    outputs = json.loads(Path(file).read_bytes())["outputs"]
    return [output["input"] for output in create_rng("prompts").sample(outputs, count)], 128, "\n\nQ:"


def fetch_model():
    """Return the Weights of MODEL."""
    from realgain.models.interface import Model
    from realgain.models.weights import fetch_weights

    return fetch_weights(Model(**MODEL, dtype=DTYPE))


def warm_up(generate, name, count):
    """Call `generate` once, and return it bound to `count` prompts of the workload or the file `name`."""
    generate(*WARM_UP_WORKLOAD)
    return partial(generate, *(load_bbh_workload if name.endswith(".json") else build_workload)(name, count))


def generate_with_cache(engine, prompts, max_tokens, stop):
    """Return the responses of a loaded `engine` to `prompts`, by the same calls as the generate job."""
    from realgain.models.generation_cache import GenerationCache
    from realgain.models.interface import Request, Sampling

    requests = [Request(text, None) for text in prompts]
    sampling = Sampling(max_tokens=max_tokens, stop=[stop])
    with tempfile.TemporaryDirectory() as directory:
        cache = GenerationCache(Path(directory), engine.weights, sampling, requests)
        engine.validate_requests(cache.missing_requests, sampling)
        for batch in engine.generate(cache.missing_requests, sampling):
            cache.add_batch(batch)
    return [cache.replies[request].response for request in requests]


def set_up_transformers(*workload):
    """Return a callable that runs `workload` on realgain's transformers engine."""
    from realgain.models.engines.transformers import TransformersEngine

    return warm_up(partial(generate_with_cache, TransformersEngine(fetch_model())), *workload)


def set_up_lm_eval(batch_size, *workload):
    """Return a callable that runs `workload` on lm-evaluation-harness, at `batch_size`."""
    import torch
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = HFLM(MODEL["hub"], revision=MODEL["revision"], dtype=DTYPE, device=device, batch_size=batch_size)

    def generate(prompts, max_tokens, stop):
        settings = {"until": [stop], "max_gen_toks": max_tokens, "do_sample": False}
        instances = [
            Instance("generate_until", {}, (text, dict(settings)), index)
            for index, text in enumerate(prompts)
        ]
        return model.generate_until(instances, disable_tqdm=True)

    return warm_up(generate, *workload)


def set_up_generate_batch(*workload):
    """Return a callable that runs `workload` on transformers' continuous batching."""
    import transformers

    directory = fetch_model().folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    model = transformers.AutoModelForCausalLM.from_pretrained(directory, dtype=DTYPE)
    limits = transformers.ContinuousBatchingConfig(num_blocks=256, block_size=64, max_batch_tokens=256)

    def generate(prompts, max_tokens, stop):
        # It has no stop strings, but every token that contains one can end a reply.
        end_tokens = [token for text, token in tokenizer.get_vocab().items() if stop in text]
        config = transformers.GenerationConfig(
            max_new_tokens=max_tokens, eos_token_id=[*end_tokens, tokenizer.eos_token_id], do_sample=False
        )
        outputs = model.generate_batch(tokenizer(prompts)["input_ids"], config, limits, progress_bar=False)
        texts = (
            tokenizer.decode(output.generated_tokens, skip_special_tokens=True) for output in outputs.values()
        )
        return [text.partition(stop)[0] for text in texts]

    return warm_up(generate, *workload)


def set_up_vllm(is_direct, *workload):
    """Return a callable that runs `workload` on vLLM: through realgain, unless `is_direct`."""
    # Its processes connect over the loopback interface, and a CPU build leaves memory for the rest.
    os.environ.update(VLLM_HOST_IP="127.0.0.1", GLOO_SOCKET_IFNAME="lo", VLLM_CPU_KVCACHE_SPACE="2")
    from vllm import SamplingParams

    from realgain.models.engines.vllm import VllmEngine
    from realgain.models.engines.vllm_host import HOST

    engine = VllmEngine(fetch_model(), options={"enforce_eager": True})
    HOST.load_weights([engine.weights], 0, engine.options)

    def generate(prompts, max_tokens, stop):
        settings = SamplingParams(max_tokens=max_tokens, temperature=0, stop=[stop])
        return [output.outputs[0].text for output in HOST.llm.generate(prompts, settings, use_tqdm=False)]

    return warm_up(generate if is_direct else partial(generate_with_cache, engine), *workload)


def build_lm_eval_runners(name, context):
    """Return realgain's runner, and the peer's at each batch size, for the workload `name` in `context`."""
    sizes = sorted({min(size, context.size) for size in BATCH_SIZES}, reverse=True)
    peer_runners = (Call(set_up_lm_eval, [size, name, context.size], context.peer_prefix) for size in sizes)
    return Call(set_up_transformers, [name, context.size]), *peer_runners


def build_bbh_runners(context):
    """Return the runners for `context.size` prompts of one of BBH_TASKS."""
    task = create_rng("task").choice(BBH_TASKS)
    return build_lm_eval_runners(context.find_data_file(f"*-cot/{task}_*.json"), context)


def build_vllm_runners(context):
    """Return the runners for `context.size` few-shot prompts on vLLM, through realgain and directly."""
    return [
        Call(set_up_vllm, [is_direct, "few-shot", context.size], context.peer_prefix)
        for is_direct in (False, True)
    ]


def set_up_cache_lookup(directory, size):
    """Return a callable that looks up one of `size` replies, which are cached under `directory` if absent."""
    from realgain.models.generation_cache import GenerationCache
    from realgain.models.interface import Reply, Request, Sampling
    from realgain.models.weights import Weights

    open_cache = partial(GenerationCache, Path(directory) / f"store-{size}", Weights("m", "m"), Sampling())
    if not (cache := open_cache([])).directory.exists():
        reply = Reply("An answer. " * 10, "", "stop", 1, 1, {}, "none")
        for numbers in batched(range(size), 64, strict=False):
            cache.add_batch({Request(f"Question {number}", None): reply for number in numbers})
        # The first reader builds the index.
        open_cache([])
    return lambda: len(open_cache([Request(f"Question {size // 2}", None)]).replies)


CASES = [
    Case(
        "cache",
        "One lookup in the generation cache",
        lambda context: [Call(set_up_cache_lookup, [context.directory, context.size])],
        sizes=(10_000, 1_000_000),
        unit="answers",
        max_seconds_at_any_size=0.2,
    ),
    *(
        Case(
            name,
            f"Generation, {name}",
            partial(build_lm_eval_runners, name),
            "lm-eval",
            (6, 60),
            "prompts",
        )
        for name in ("few-shot", "judging", "unshared")
    ),
    Case("three-shot", "Generation, BIG-Bench Hard", build_bbh_runners, "lm-eval", (4, 24), "prompts"),
    Case(
        "varied",
        "Generation, unshared, of varied length",
        partial(build_lm_eval_runners, "varied"),
        "lm-eval",
        (6, 200),
        "prompts",
    ),
    Case(
        "generate-batch",
        "Generation, unshared, of varied length, beside `generate_batch`",
        lambda context: [
            Call(setup, ["varied", context.size]) for setup in (set_up_transformers, set_up_generate_batch)
        ],
        "transformers",
        (200,),
        "prompts",
    ),
    Case("vllm", "Generation, few-shot, on vLLM", build_vllm_runners, "vllm", (60,), "prompts"),
]
