"""The transformers engine and its shared prefixes, against transformers' own `generate`."""

import itertools
import json
import random

import peft
import pytest
import torch
from engine_support import fetch_local_weights, generate_replies
from PIL import Image
from support import INSTRUCT_MODEL, VISION_MODEL, add_compiled_prefix, replace_in_file, save_tiny_model

from realgain.errors import Refusal
from realgain.models.engines import attention, shared_prefix
from realgain.models.engines.prompt_lookup import PromptLookup
from realgain.models.engines.transformers import TransformersEngine
from realgain.models.interface import Model, Request, Sampling
from realgain.models.prompts import PromptTokenizer
from realgain.models.weights import fetch_weights

PROMPTS = [
    "What is the capital of France?",
    "Hi",
    "Count from one to twenty, in words, slowly and with care.",
]


@pytest.fixture(scope="module")
def engine():
    return TransformersEngine(fetch_weights(Model(**INSTRUCT_MODEL, dtype="float32")))


def generate_reference(model, tokenizer, text, max_tokens):
    """Return transformers' greedy response to `text`, and the log-probabilities of its first token."""
    inputs = tokenizer(text, return_tensors="pt", add_special_tokens=False).to(model.device)
    settings = {"do_sample": False, "output_logits": True, "return_dict_in_generate": True}
    output = model.generate(**inputs, max_new_tokens=max_tokens, **settings)
    new_tokens = [
        token
        for token in output.sequences[0, inputs["input_ids"].shape[1] :]
        if token != tokenizer.eos_token_id
    ]
    return tokenizer.decode(new_tokens), output.logits[0][0].log_softmax(-1)


def test_a_padded_batch_gives_what_transformers_gives_one_at_a_time(engine):
    import transformers

    requests, tokenizer = [Request(prompt, None) for prompt in PROMPTS], engine.prompt_tokenizer.tokenizer
    replies = generate_replies(engine, requests, chat=True, max_tokens=14, choices=["The", "Hello"])
    assert {reply.finish_reason for reply in replies} == {"stop", "length"}
    reference_model = transformers.AutoModelForCausalLM.from_pretrained(
        engine.weights.folder, dtype="float32"
    )
    for prompt, reply in zip(PROMPTS, replies, strict=True):
        chat = [{"role": "user", "content": prompt}]
        assert reply.rendered_prompt == tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False
        )
        text, logprobs = generate_reference(reference_model, tokenizer, reply.rendered_prompt, 14)
        assert reply.response == text
        assert reply.choice_logprobs["The"] == pytest.approx(
            logprobs[tokenizer.convert_tokens_to_ids("The")].item(), abs=1e-3
        )


@pytest.mark.parametrize(
    ("family", "settings"),
    [(family, {}) for family in ("llama", "qwen2", "qwen3", "olmo2", "smollm3", "phi3")]
    + [("mistral", {"sliding_window": None}), ("mistral", {"sliding_window": 8})],
)
def test_sharing_prefixes_changes_no_answer(tmp_path, family, settings):
    reference_model, engine = (
        save_tiny_model(tmp_path, family=family, **settings),
        TransformersEngine(fetch_local_weights(tmp_path)),
    )
    assert attention.supports_model(engine.model) == (not settings.get("sliding_window"))
    rng = random.Random(0)

    def make_text(count):
        return " ".join(rng.choices(["red", "cat", "runs", "far", "up", "it"], k=count))

    prefixes = [make_text(70), make_text(90)]
    prompts = [f"{prefix} {make_text(n)}" for prefix in prefixes for n in (1, 3, 9)] + [
        prefixes[0],
        "a",
        make_text(5),
    ]
    replies = generate_replies(
        engine, [Request(prompt, None) for prompt in prompts], 3, max_tokens=5, choices=["a"]
    )
    for prompt, reply in zip(prompts, replies, strict=True):
        text, logprobs = generate_reference(reference_model, engine.prompt_tokenizer.tokenizer, prompt, 5)
        assert reply.response == text
        assert reply.choice_logprobs["a"] == pytest.approx(logprobs[81].item(), abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_groups_partition_the_prompts_by_common_prefix(seed):
    rng = random.Random(seed)
    prefixes = [rng.choices(range(2), k=rng.randrange(30)) for _ in range(3)]
    prompts = [rng.choice(prefixes) + rng.choices(range(2), k=rng.randint(1, 5)) for _ in range(40)]
    groups = shared_prefix.group_by_prefix(prompts, min_saved_tokens=rng.choice([0, 20, 1000]))
    assert sorted(index for group in groups for index in group.prompt_indices) == list(range(40))
    for group in groups:
        assert len({tuple(prompts[index][: group.prefix_length]) for index in group.prompt_indices}) == 1
        assert all(len(prompts[index]) > group.prefix_length for index in group.prompt_indices)


def test_each_tasks_few_shot_prefix_forms_a_group():
    prompts = [[task] * 500 + [item, 0] for item in range(10, 20) for task in range(3)]
    assert [
        (group.prefix_length, len(group.prompt_indices))
        for group in shared_prefix.group_by_prefix(prompts, 300)
    ] == [(500, 10)] * 3


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(engine):
    requests = [Request("Once upon a time", seed) for seed in (1, 2, 3)]
    batched_replies = generate_replies(
        engine, [*requests, Request(PROMPTS[2], 4)], temperature=1, max_tokens=8
    )
    assert len({reply.response for reply in batched_replies}) == 4
    assert (
        generate_replies(engine, requests[1:2], temperature=1, max_tokens=8)[0].response
        == batched_replies[1].response
    )


def test_an_opening_is_continued_and_kept(engine):
    (prefilled,) = generate_replies(engine, [Request("One, two,", None)], max_tokens=4, opening=" three,")
    (unprefilled,) = generate_replies(engine, [Request("One, two, three,", None)], max_tokens=4)
    assert prefilled.response == " three," + unprefilled.response


def test_a_stop_string_may_span_tokens(engine):
    (reply,) = generate_replies(engine, [Request("1, 2, 3, 4,", None)], stop=[", 7"], max_tokens=30)
    assert (reply.response, reply.finish_reason) == (" 5, 6", "stop")


@pytest.mark.parametrize(
    ("invalid_request", "sampling", "message"),
    [
        (Request("word " * 9000, None), {}, "takes from 1 to"),
        (Request("Hi", None), {"choices": ["Yes indeed"]}, "it must be one"),
        (Request("Hi", None), {"chat": True, "thinking": True}, "cannot turn thinking on"),
        (Request("Hi", None, images=("x",)), {"chat": True}, "does not accept images"),
    ],
)
def test_an_invalid_request_is_rejected_before_the_weights_load(engine, invalid_request, sampling, message):
    unloaded_engine = TransformersEngine(engine.weights)
    with pytest.raises(Refusal, match=message):
        unloaded_engine.validate_requests([Request("Hi", None), invalid_request], Sampling(**sampling))
    assert "model" not in vars(unloaded_engine)


def test_one_bos_and_the_thinking_switch(tmp_path):
    save_tiny_model(tmp_path)
    template = (
        "{{ bos_token }}{{ messages[-1].content }}{% if enable_thinking is false %}<think></think>{% endif %}"
    )
    (tmp_path / "chat_template.jinja").write_text(template)
    prompt_tokenizer = PromptTokenizer(fetch_local_weights(tmp_path))
    prompt_tokenizer.tokenizer.add_bos_token = True
    bos = prompt_tokenizer.tokenizer.bos_token
    for text, chat in (("Hi", False), (f"{bos}Hi", False), ("Hi", True)):
        assert prompt_tokenizer.encode_prompt(Request(text, None), Sampling(chat=chat)).tokens.count(1) == 1
    texts = [
        prompt_tokenizer.encode_prompt(Request("Hi", None), Sampling(chat=True, thinking=on)).text
        for on in (True, False)
    ]
    assert texts == [f"{bos}Hi", f"{bos}Hi<think></think>"]


def test_a_lora_adapter(tmp_path):
    config = peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], init_lora_weights=False, lora_alpha=64)
    (adapted_model := peft.get_peft_model(save_tiny_model(tmp_path / "base"), config).eval()).save_pretrained(
        tmp_path / "lora"
    )
    base, adapted = (
        fetch_local_weights(tmp_path / "base"),
        fetch_local_weights(tmp_path / "base", lora={"folder": str(tmp_path / "lora")}),
    )
    requests = [Request(f"Tell me about the number {n}", None) for n in range(3)]
    before, after = (
        generate_replies(TransformersEngine(weights), requests, max_tokens=6) for weights in (base, adapted)
    )
    expected = [
        generate_reference(adapted_model, PromptTokenizer(base).tokenizer, request.prompt, 6)[0]
        for request in requests
    ]
    assert [reply.response for reply in after] == expected != [reply.response for reply in before]
    assert base.cache_key != adapted.cache_key

    add_compiled_prefix(tmp_path / "lora")
    with pytest.raises(Refusal, match=r"does not match its base model: unexpected tensor .*_orig_mod"):
        generate_replies(
            TransformersEngine(
                fetch_local_weights(tmp_path / "base", lora={"folder": str(tmp_path / "lora")})
            ),
            requests,
            max_tokens=6,
        )


def test_a_vision_model_sees_its_image(tmp_path):
    requests = []
    for colour, question in (("red", "What colour is this?"), ("blue", "Look closely, and name the colour.")):
        Image.new("RGB", (64, 64), colour).save(file := tmp_path / f"{colour}.png")
        requests.append(Request(f"{question} One word.", None, images=(colour,), image_files=(str(file),)))
    engine = TransformersEngine(fetch_weights(Model(**VISION_MODEL)))
    engine.prompt_tokenizer.processor.image_processor.do_image_splitting = False
    replies = generate_replies(engine, requests, chat=True, max_tokens=8)
    assert ["red" in replies[0].response.lower(), "blue" in replies[1].response.lower()] == [True, True]
    assert replies[0].prompt_tokens > 64
    assert generate_replies(engine, requests[:1], chat=True, max_tokens=8) == replies[:1]


def test_a_model_too_large_for_the_machine_is_not_loaded(tmp_path):
    save_tiny_model(tmp_path)
    weights = fetch_local_weights(tmp_path)
    with (tmp_path / "model.safetensors").open("ab") as sparse_file:
        sparse_file.truncate(1 << 42)
    with pytest.raises(Refusal, match=r"alone take 4096\.0 GiB"):
        generate_replies(TransformersEngine(weights), [Request("a", None)])


def test_a_batch_that_does_not_fit_is_halved(tmp_path, monkeypatch):
    save_tiny_model(tmp_path)
    engine, requests = (
        TransformersEngine(fetch_local_weights(tmp_path)),
        [Request(f"a {n}", n) for n in range(7)],
    )
    expected, forward = generate_replies(engine, requests, max_tokens=3, temperature=1), engine.model.forward
    call_numbers, errors = itertools.count(), []

    # The first failure comes after tokens have been drawn.
    def forward_with_limited_memory(tokens, kv_caches, **arguments):
        if next(call_numbers) >= 2 and sum(cache.buffer.shape[2] for cache in kv_caches) > 2:
            errors.append(torch.OutOfMemoryError())
            raise errors[-1]
        return forward(tokens, kv_caches=kv_caches, **arguments)

    monkeypatch.setattr(engine.model, "forward", forward_with_limited_memory)
    assert generate_replies(engine, requests, max_tokens=3, temperature=1) == expected
    assert errors


def test_drafts_that_do_not_fit_are_dropped_before_a_prompt_is_refused(tmp_path, monkeypatch):
    save_tiny_model(tmp_path)
    engine, requests = TransformersEngine(fetch_local_weights(tmp_path)), [Request("a", None)]
    expected, forward = generate_replies(engine, requests, max_tokens=4), engine.model.forward

    def forward_with_limited_memory(tokens, **arguments):
        if tokens.numel() > 1:
            raise torch.OutOfMemoryError
        return forward(tokens, **arguments)

    monkeypatch.setattr(engine.model, "forward", forward_with_limited_memory)
    monkeypatch.setattr(PromptLookup, "propose_draft", lambda _, max_length: [7] * max_length)
    assert generate_replies(engine, requests, max_tokens=4) == expected
    with pytest.raises(Refusal, match="runs out of memory on a single prompt"):
        generate_replies(engine, [Request("a b", None)])


def test_repetitive_answers_take_fewer_steps_and_do_not_change(engine, monkeypatch):
    settings = {"max_tokens": 40, "stop": ["9 cats"]}
    # One repeats exactly, and the others differ from their drafts at every number.
    prompts = ["no way, " * 6, "I saw 1 cat. I saw 2 cats. I saw 3 cats.", "Row 1: x. Row 2: x. Row 3: x."]
    requests = [Request(prompt.strip(), seed) for seed, prompt in enumerate(prompts)]
    row_counts, forward = [], engine.model.forward

    def count_rows(tokens, kv_caches, **arguments):
        row_counts.append(sum(cache.buffer.shape[2] for cache in kv_caches))
        return forward(tokens, kv_caches=kv_caches, **arguments)

    monkeypatch.setattr(engine.model, "forward", count_rows)
    replies = generate_replies(engine, requests, **settings)
    assert sum(row_counts) < 0.8 * sum(reply.response_tokens for reply in replies)
    monkeypatch.setattr(PromptLookup, "propose_draft", lambda *_: [])
    assert generate_replies(engine, requests, **settings) == replies


@pytest.mark.parametrize("seed", range(4))
def test_no_draft_changes_an_answer(tmp_path, monkeypatch, seed):
    save_tiny_model(tmp_path)
    engine, rng = TransformersEngine(fetch_local_weights(tmp_path)), random.Random(seed)
    requests = [
        Request("up it " * 60 * (seed % 2) + "red cat " * rng.randint(3, 6), index) for index in range(5)
    ]
    settings = {"max_tokens": 70, "temperature": seed // 2}
    expected, drafts = generate_replies(engine, requests, 1, **settings), []

    def propose_draft(lookup, max_length):
        """Continue some expected answer, with an error in one token of five."""
        answers = (reply.token_ids for reply in expected)
        answer = next(tokens for tokens in answers if tokens[: len(lookup._tokens)] == lookup._tokens)
        draft = answer[len(lookup._tokens) :][: min(max_length, rng.randrange(9))]
        drafts.append([token if rng.random() < 0.8 else 7 for token in draft])
        return drafts[-1]

    monkeypatch.setattr(PromptLookup, "propose_draft", propose_draft)
    assert generate_replies(engine, requests, **settings) == expected
    assert len(drafts) < 0.6 * sum(reply.response_tokens for reply in expected)


def test_a_draft_continues_a_cycle_and_grows_with_its_match():
    lookup, drafts = PromptLookup(), []
    for token in [1, 2, 3] * 5 + [4]:
        lookup.append_token(token)
        drafts.append(lookup.propose_draft(4))
    assert drafts[:6] == [[]] * 5 + [[1]]
    assert drafts[-3:] == [[3, 1, 2, 3], [1, 2, 3, 1], []]


@pytest.mark.parametrize("settings", [{}, {"family": "mistral", "sliding_window": 8}])
def test_sequences_that_join_and_leave_a_batch_keep_their_answers(tmp_path, settings):
    reference_model = save_tiny_model(tmp_path, **settings)
    # One token in 30 ends an answer, so some outlast the first allocation of the KV cache.
    end_tokens = list(range(2, 49152, 30))
    reference_model.generation_config.eos_token_id = end_tokens
    reference_model.generation_config.save_pretrained(tmp_path)
    engine, rng = TransformersEngine(fetch_local_weights(tmp_path)), random.Random(0)
    prompts = [
        prefix + " ".join(rng.choices(["red", "cat", "runs", "far"], k=rng.randint(8, 14)))
        for prefix in ("", "up it " * 30)
        for _ in range(8)
    ]
    replies = generate_replies(engine, [Request(prompt, None) for prompt in prompts], 6, max_tokens=80)
    assert min(reply.response_tokens for reply in replies) < 10 < 66 < max(r.response_tokens for r in replies)
    tokenizer = engine.prompt_tokenizer.tokenizer
    for prompt, reply in zip(prompts, replies, strict=True):
        tokens = tokenizer(prompt, return_tensors="pt").input_ids
        output = reference_model.generate(tokens, max_new_tokens=80)[0, tokens.shape[1] :].tolist()
        assert reply.response == tokenizer.decode([token for token in output if token not in end_tokens])


def test_a_checkpoints_own_sampling_defaults_are_ignored(tmp_path):
    save_tiny_model(tmp_path)
    before = generate_replies(
        TransformersEngine(fetch_local_weights(tmp_path)), [Request("a", 1)], temperature=1, max_tokens=5
    )
    replace_in_file(
        tmp_path / "generation_config.json", "{", json.dumps({"do_sample": True, "top_k": 1})[:-1] + ","
    )
    assert (
        generate_replies(
            TransformersEngine(fetch_local_weights(tmp_path)), [Request("a", 1)], temperature=1, max_tokens=5
        )
        == before
    )
