"""The reward engine, against transformers' own logits."""

import peft
import pytest
from engine_support import fetch_local_weights, generate_replies
from support import save_tiny_model

from realgain.errors import Refusal
from realgain.models.engines.reward import RewardEngine
from realgain.models.interface import Request


@pytest.mark.parametrize("task", ["SEQ_CLS", None])
def test_a_reward_adapter_must_bring_the_head_that_its_base_lacks(tmp_path, task):
    import transformers

    save_tiny_model(tmp_path / "base", num_labels=1)
    base = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path / "base")
    config = peft.LoraConfig(r=4, target_modules=["q_proj"], init_lora_weights=False, task_type=task)
    (adapted_model := peft.get_peft_model(base, config).eval()).save_pretrained(tmp_path / "lora")
    engine = RewardEngine(fetch_local_weights(tmp_path / "base", lora={"folder": str(tmp_path / "lora")}))
    request = Request("a", None, answer="b")
    if task:
        chat = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]
        expected = adapted_model(
            **engine.prompt_tokenizer.tokenizer.apply_chat_template(chat, return_tensors="pt")
        ).logits
        assert generate_replies(engine, [request], chat=True)[0].reward == pytest.approx(
            expected.item(), abs=1e-4
        )
    else:
        with pytest.raises(Refusal, match=r"missing tensor score\.weight"):
            generate_replies(engine, [request])


def test_a_reward_model(tmp_path):
    reference_model = save_tiny_model(tmp_path, kind="AutoModelForSequenceClassification", num_labels=1)
    engine = RewardEngine(fetch_local_weights(tmp_path))
    requests = [Request("Is it?", None, answer=answer) for answer in ("Yes.", "No, and here is why not.", "")]
    for request, reply in zip(requests, generate_replies(engine, requests, chat=True), strict=True):
        chat = [{"role": "user", "content": "Is it?"}, {"role": "assistant", "content": request.answer}]
        expected = reference_model(
            **engine.prompt_tokenizer.tokenizer.apply_chat_template(chat, return_tensors="pt")
        ).logits
        assert reply.reward == pytest.approx(expected.item(), abs=1e-4)


def test_a_model_with_no_trained_head_gives_no_rewards(tmp_path):
    save_tiny_model(tmp_path, num_labels=1)
    with pytest.raises(Refusal, match=r"missing tensor score\.weight"):
        generate_replies(RewardEngine(fetch_local_weights(tmp_path)), [Request("a", None, answer="b")])
