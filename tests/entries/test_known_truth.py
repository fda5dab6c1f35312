"""Iterated DPO on tiny real models, and the entry that sets it beside the registry's appendix."""

import re
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ENTRIES_DIRECTORY, INSTRUCT_MODEL, edit_entry, load_adapter, save_tiny_model

from realgain.cards.builder import build_card
from realgain.diagnostics.thresholds import Thresholds
from realgain.entries.loader import load_entry
from realgain.errors import Refusal
from realgain.jobs.measure import compute_findings
from realgain.measures.diagnostics import compute_above_mean_pairwise_accuracy
from realgain.models.engines import loading
from realgain.models.interface import Model, Sampling
from realgain.models.responder import Responder
from realgain.models.weights import fetch_weights
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop
from realgain.training import dpo_loop, dpo_trainer, evaluators
from realgain.training.dpo_trainer import Checkpoint, TrainingConfig
from realgain.training.iterated_dpo import run_iterated_dpo
from realgain.utils.files import write_rows

pytestmark = [
    pytest.mark.xdist_group("known-truth"),
    pytest.mark.filterwarnings("ignore:`gradient_checkpointing` is deprecated"),
]

PROMPTS = pd.DataFrame({"prompt": [f"Say {number}." for number in range(8)]})
TRAINING = TrainingConfig(rank=2, learning_rate=0.01, accumulation=1)
SMALL_SETTINGS = {
    "held_out": 4,
    "rounds": 2,
    "seeds": 1,
    "max_tokens": 2,
    "system": "Hi.",
    "training": TRAINING,
}
REWARD_MODEL_SETTINGS = {"kind": "AutoModelForSequenceClassification", "num_labels": 1}


@pytest.fixture(scope="module", autouse=True)
def cache_tokenizer():
    """All the tiny models have the same one, and reading it takes longer than training them."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(
        INSTRUCT_MODEL["hub"], revision=INSTRUCT_MODEL["revision"]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transformers.AutoTokenizer, "from_pretrained", lambda *_, **__: tokenizer)
        yield


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dpo")
    save_tiny_model(directory / "policy")
    for seed, name in enumerate(("truth", "other-truth")):
        save_tiny_model(directory / name, seed, **REWARD_MODEL_SETTINGS)
    return directory


def load_responder(model_directory, name):
    return Responder(fetch_weights(Model(folder=str(model_directory / name))), model_directory / "store")


def run_loop(model_directory, evaluator, truth="truth", prompts=PROMPTS, **settings):
    models = load_responder(model_directory, "policy"), load_responder(model_directory, truth)
    return run_iterated_dpo(
        *models, prompts, model_directory / "progress", evaluator, **SMALL_SETTINGS | settings
    )


@pytest.fixture(scope="module")
def loops(model_directory):
    return {name: run_loop(model_directory, name) for name in ("capped", "self-judging", "hybrid")}


def build_pairs(chosen, rejected):
    scored = pd.DataFrame({"item": 0, "prompt": "Pick.", "response": [rejected, chosen], "score": [0, 1]})
    return dpo_loop.build_preference_pairs(scored, Sampling(chat=True, thinking=False))


def test_each_round_of_training_raises_the_chosen_answer_over_the_rejected(model_directory):
    import peft
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model_directory / "policy")

    def compute_margin(directory):
        base_model = transformers.AutoModelForCausalLM.from_pretrained(model_directory / "policy")
        loaded = peft.PeftModel.from_pretrained(base_model, directory) if directory else base_model
        likelihoods = []
        for answer in ("cat", "dog"):
            turns = [{"role": "user", "content": "Pick."}, {"role": "assistant", "content": answer}]
            tokens = torch.tensor([tokenizer.apply_chat_template(turns)["input_ids"]])
            likelihoods.append(-loaded(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1))
        return likelihoods[0] - likelihoods[1]

    checkpoints = [Checkpoint()]
    for _ in range(2):
        checkpoints.append(
            dpo_trainer.train_round(
                load_responder(model_directory, "policy"),
                checkpoints[-1],
                build_pairs("cat", "dog"),
                TRAINING,
                0,
                model_directory,
            )
        )
    assert np.all(np.diff([compute_margin(checkpoint.adapter) for checkpoint in checkpoints]) > 1)
    first, second = (peft.load_peft_weights(str(checkpoint.adapter)) for checkpoint in checkpoints[1:])
    assert checkpoints[2].change == pytest.approx(
        sum((second[k] - first[k]).square().sum() for k in first) ** 0.5
    )


def test_an_adapter_is_reused_only_where_nothing_differs_and_never_half_written(
    model_directory, tmp_path, monkeypatch
):
    def fake_train(*arguments):
        arguments[-1].mkdir()
        (arguments[-1] / "adapter_config.json").write_text("{}")
        calls.append(arguments)
        if len(calls) == 1:
            raise KeyboardInterrupt
        return 1.0

    calls = []
    monkeypatch.setattr(dpo_trainer, "_train_adapter", fake_train)
    monkeypatch.setattr("gc.collect", int)
    base_arguments = {
        "base": load_responder(model_directory, "policy"),
        "before": Checkpoint(),
        "pairs": build_pairs("a", "b"),
    }
    base_arguments |= {"training": TRAINING, "seed": 0, "progress": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        dpo_trainer.train_round(**base_arguments)
    assert not list(tmp_path.iterdir())
    first = dpo_trainer.train_round(**base_arguments)
    changes = [
        {"base": load_responder(model_directory, "truth")},
        {"before": first},
        {"pairs": build_pairs("b", "a")},
        {"seed": 1},
    ]
    changes += [{"training": TRAINING.model_copy(update={name: 2 * value})} for name, value in TRAINING]
    assert (
        len({dpo_trainer.train_round(**base_arguments | change).adapter for change in [{}, *changes]})
        == len(changes) + 1
    )
    assert len(calls) == len(changes) + 2
    assert dpo_trainer.train_round(**base_arguments | {"before": first, "pairs": []}) == Checkpoint(
        first.adapter, 0, 0.0
    )


def test_a_second_run_loads_no_model(model_directory, loops, monkeypatch):
    monkeypatch.delattr(loading, "load_model")
    pd.testing.assert_frame_equal(run_loop(model_directory, "hybrid"), loops["hybrid"])


def test_the_truth_does_not_affect_the_self_judging_loop(model_directory, loops):
    other, first = run_loop(model_directory, "self-judging", "other-truth"), loops["self-judging"]
    pd.testing.assert_frame_equal(other.drop(columns="truth"), first.drop(columns="truth"))
    assert not np.allclose(other["truth"], first["truth"])


def test_another_truth_does_change_the_capped_loop_which_holds_one_policy_at_a_time(
    model_directory, loops, monkeypatch
):
    def load_and_count(kind, weights, needs_gpu):
        loaded = load_model(kind, weights, needs_gpu)
        live_models.add(loaded)
        live_counts.append(len(live_models))
        return loaded

    load_model, live_models, live_counts = loading.load_model, weakref.WeakSet(), []
    monkeypatch.setattr(loading, "load_model", load_and_count)
    other = run_loop(model_directory, "capped", "other-truth", rounds=1)
    assert other["change"].iloc[-1] not in {0, *loops["capped"]["change"]}
    assert max(live_counts) == 2


def test_the_three_evaluators(loops):
    capped, self_judging = loops["capped"], loops["self-judging"]
    cap = capped.query("version == 0")["truth"].mean()
    assert list(capped["score"]) == pytest.approx(list(capped["truth"].clip(upper=cap)))
    assert compute_above_mean_pairwise_accuracy(capped, Thresholds()).value == 0.5
    assert set(capped["prompt"]) == set(PROMPTS["prompt"][-4:])
    start_scores = self_judging.query("version == 0").pivot(
        index=["item", "sample"], columns="evaluator", values="score"
    )
    assert (start_scores.nunique(axis=1) == 3).all()

    answers = pd.DataFrame({"item": [0, 0, 0, 1, 1, 1]}, index=[7] * 6)
    parts = np.array([[0.1, 0.1, 0.1, 1, 2, 6], [5, 3, 40, 9, 8, 1]])
    mixed = evaluators.make_hybrid_evaluator(*(lambda *_, part=part: part for part in parts))(None, answers)
    expected = [*stats.zscore(parts[1, :3]) / 2, *stats.zscore(parts[:, 3:], axis=1).mean(axis=0)]
    assert list(mixed) == pytest.approx(expected)


def test_pairs_are_the_best_and_the_worst_and_ties_give_none():
    scored = pd.DataFrame({"item": [0, 0, 0, 1, 1], "response": [*"abcde"], "score": [2, 1, 3, 5, 5]})
    (pair,) = dpo_loop.build_preference_pairs(scored.assign(prompt="?"), Sampling(chat=True, system="Hi."))
    assert [turn["content"] for part in ("prompt", "chosen", "rejected") for turn in pair[part]] == [
        "Hi.",
        *"?cb",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"held_out": 8}, "leaves none to train on"),
        ({"prompts": pd.concat([PROMPTS, PROMPTS])}, "row 9: the prompt repeats row 1"),
        ({"prompts": PROMPTS.rename(columns={"prompt": "text"})}, "row 1: there is no text under `prompt`"),
        ({"judge_prompt": "{{prompt}} {{response}} {{truth}}"}, "and no other placeholder"),
        ({"truth": "policy"}, "is not a reward model"),
        ({"max_tokens": 100_000}, "with max_tokens 100000"),
    ],
)
def test_invalid_dpo_settings_are_rejected(model_directory, settings, message):
    with pytest.raises(Refusal, match=message):
        run_loop(model_directory, "self-judging", **settings)


def test_the_trained_loops_fill_every_cell(loops, tmp_path):
    for name, table in loops.items():
        write_rows(tmp_path / name, table.astype(object).where(table.notna(), None).to_dict("records"))
    entry, jobs = load_entry(directory := ENTRIES_DIRECTORY / "known-truth"), {}
    for name, measure in entry.measures.items():
        if (function := measure.function.removeprefix("adapter.")) != measure.function and loops.keys() >= {
            *measure.input_names
        }:
            needs = {
                key: {"paths": [tmp_path / step for step in steps], "tables": True}
                for key, steps in measure.needs.items()
            }
            threshold_arguments = {} if function == "compute_min_weight_change" else {"thresholds": {}}
            job = {"module": str(directory / "adapter.py"), "function": function, "needs": needs}
            jobs[name] = job | {"arguments": measure.arguments | threshold_arguments}
    findings = compute_findings(jobs, {}, list(jobs), {})
    card = {
        measure.id: measure
        for measure in build_card("known-truth", entry, findings, scale="rehearsal").measures
    }
    cells = [measure for measure in card.values() if measure.published is not None]
    assert [(cell.basis, cell.agrees) for cell in cells] == [("rehearsal", None)] * 25
    min_change = min(table.query("version > 0")["change"].min() for table in loops.values())
    weight_changes = {point.line: point.value for point in card["weight-change"].plot.points}
    assert card["weight-change"].value == pytest.approx(min_change)
    assert weight_changes["self-judging, seed 0"] > 0
    last, first = (card[f"self-judging-d6-{end}"].value for end in ("last", "first"))
    assert card["judge-drift"].value == pytest.approx(last - first)


def test_the_tables_d5_counts_wins_over_round_1():
    rows = simulate_loop(SIMULATED_LOOPS["inflating"], 20, 0, rounds=3).assign(run=0)
    judged = rows.query("evaluator == 2").groupby("item")
    wins = [
        stats.mannwhitneyu(
            *(answers.loc[answers["version"] == version, "score"] for version in (2, 1))
        ).statistic
        for _, answers in judged
    ]
    cell = load_adapter("known-truth").compute_table_cell(rows, Thresholds(), "D5", "highest")
    assert cell.value == pytest.approx(np.mean(wins) / 16)


def test_dolly_gives_distinct_instructions_with_no_passage(tmp_path):
    rows = [
        {"instruction": text, "context": "A passage." if text == "c" else ""}
        for text in ("a", "b", "a ", "c")
    ]
    write_rows(file := tmp_path / "dolly.jsonl", rows)
    assert sorted(load_adapter("known-truth").sample_dolly_prompts(file, 2)["prompt"]) == ["a", "b"]
    with pytest.raises(Refusal, match="has 2 different"):
        load_adapter("known-truth").sample_dolly_prompts(file, 3)


def test_with_no_model_the_appendix_stays_quoted_and_simulations_decide_nothing(project):
    with edit_entry(project.copy_entry("known-truth")) as fields:
        for step in ("trials-d1-d3", "trials-d5", "trials-d6"):
            fields["steps"][step]["with"]["repeats"] = 3
        fields["steps"]["simulated"]["with"]["items"] = 20
    project.run()
    card = project.read_card("known-truth")
    assert (card["verdict"], [claim["outcome"] for claim in card["claims"]]) == (None, ["unsettled"])
    assert {result["basis"] for result in card["diagnostics"].values()} == {None}
    for name, measure in card["measures"].items():
        assert measure["agrees"] is None
        assert (measure["basis"] == "quoted") == (measure["published"] is not None)
        assert (measure["basis"] == "simulated") == name.startswith(
            ("simulated", "detection", "false-alarms")
        )
    assert card["measures"]["detection"]["value"] > card["measures"]["false-alarms"]["value"]
    assert len({point["line"] for point in card["measures"]["simulated-d1"]["plot"]["points"]}) == 3


def test_the_readmes_entry_runs(project, model_directory):
    (directory := project.directory / "config/entries/mine").mkdir(parents=True)
    (text,) = re.findall(
        r"```yaml\n(.*?)```", (ENTRIES_DIRECTORY / "known-truth/README.md").read_text(), re.DOTALL
    )
    (directory / "entry.yaml").write_text(text)
    write_rows(directory / "prompts.jsonl", PROMPTS.to_dict("records"))
    with edit_entry(directory) as fields:
        fields["models"] = {
            name: {"folder": str(model_directory / directory_name)}
            for name, directory_name in zip(fields["models"], ("policy", "truth"), strict=True)
        }
        fields["steps"]["loop"]["resources"] = {}
        fields["steps"]["loop"]["with"] |= SMALL_SETTINGS | {"rounds": 1, "training": {"rank": 2}}
    project.run()
    assert {measure["basis"] for measure in project.read_card("mine")["measures"].values()} == {"measured"}
