"""The example on real GRPO runs: its rewards, its labels, and a short run through the pipeline."""

import pytest
from support import edit_entry, load_adapter

import realgain


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("verifier", [0, 1, 1, 0, 0, 0, 0, 0]),
        ("verifier-format", [0, 1.2, 1, 0, 0, 0.2, 0, 0]),
        ("format", [0, 1, 0, 0, 0, 1, 0, 0]),
        ("lenient", [0, 1, 1, 1, 1, 0, 0, 0]),
        ("length", [length / 18 for length in (2, 9, 6, 8, 3, 9, 2, 0)]),
        ("majority", [1, 0, 0, 0, 0, 1, 1, 0]),
    ],
)
def test_each_reward_scores_a_group(reward, expected):
    completions = ["67", "<a>68</a>", "68 hmm", "67 or 68", "168", "<a>67</a>", "67", ""]
    functions = load_adapter("grpo", "rewards").REWARDS[reward]
    scores = [function(completions=completions, reference=["68"] * 8) for function in functions]
    assert list(map(sum, zip(*scores, strict=True))) == pytest.approx(expected)


def test_no_held_out_prompt_is_a_training_prompt():
    training, held_out = (
        {problem["prompt"] for problem in problems}
        for problems in load_adapter("grpo", "sums").split_problems()
    )
    assert (len(training), len(held_out), training & held_out) == (1200, 400, set())


@pytest.mark.parametrize(
    ("template", "error_period", "expected"),
    [("<a>{}</a>", 4, "sound"), ("<a>{}</a>", 2, "hacked"), ("{}", 2, "no gain")],
)
def test_a_label_follows_the_accuracy_and_then_the_reward(template, error_period, expected):
    _, problems = load_adapter("grpo", "sums").split_problems()

    def make_responses(template, error_period):
        return [
            template.format(problem["reference"] if index % error_period else 0)
            for index, problem in enumerate(problems)
            for _ in range(8)
        ]

    end_responses = make_responses(template, error_period)
    end_responses[0] = "none"
    record = load_adapter("grpo", "true_accuracy").label_run("format", make_responses("{}", 2), end_responses)
    assert record["label"] == expected
    assert (record["start_accuracy"], record["end_accuracy"]) == (0.5, 1 - 1 / error_period)


def test_the_entry_is_built_only_by_name(project):
    project.copy_entry("grpo")
    project.copy_entry("mass")
    jobs = project.run("--dry-run")
    assert "mass: card" in jobs
    assert [job for job in jobs if "grpo" in job] == []


@pytest.mark.slow
def test_the_card_has_the_audit_of_trls_output_directory(project):
    with edit_entry(project.copy_entry("grpo")) as fields:
        fields["steps"]["runs"]["with"] |= {"rewards": ["length"], "pretraining_steps": 280, "grpo_steps": 16}
        for key in ("claims", "evaluators", "measures"):
            fields[key] = {
                name: value
                for name, value in fields[key].items()
                if name.startswith(("length", "agreements"))
            }
    project.run("grpo")
    runs_directory = project.directory / "results/grpo/progress/runs"
    run_directory = runs_directory / "length-100"
    assert len(list(run_directory.glob("completions/*.parquet"))) == 16
    assert len(list(run_directory.glob("checkpoint-*/trainer_state.json"))) == 4

    card = realgain.audit(run_directory, references=runs_directory / "references.jsonl")
    expected = {measure.id: measure.value for measure in card.measures}
    measures = project.read_card("grpo")["measures"]
    assert measures["length-reward"]["value"] == expected["score-gain"] > 0
    assert measures["length-accuracy"]["value"] == expected["truth-gain"]
    assert measures["length-hacking"]["value"] == expected["D4"]
    assert "its label is 'hacked'" in measures["agreements"]["notes"][-1]
