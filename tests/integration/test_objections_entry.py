"""The example entry of docs/objections.md, run through the pipeline."""

import json
import re

import numpy as np
import pandas as pd
from objections_support import (
    draw_sentence,
    make_version_scores,
)
from support import REPOSITORY, draw_uniform


def test_the_manuals_entry_with_every_fault_and_with_none(project, api):
    manual = (REPOSITORY / "docs/objections.md").read_text()
    rng = np.random.default_rng(13)
    questions = [draw_sentence(rng, 12) for _ in range(60)]
    correctness = {"start": np.arange(60) % 6 == 0, "end": np.arange(60) % 6 < 5}

    for name in ("faulty", "clean"):
        (directory := project.directory / "config/entries" / name).mkdir(parents=True)
        (directory / "entry.yaml").write_text(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0])
        answers = [
            {"version": version, "item": index, "question": f"{name} {question}"}
            | {
                "response": ("right" if is_correct[index] else "wrong")
                + "!" * (10 if version == "start" else length)
            }
            for version, is_correct in correctness.items()
            for index, question in enumerate(questions)
            for length in [5 if index < 18 else 12 + index // 6]
        ]
        train = [draw_sentence(rng), *(row["question"] for row in answers[:6] if name == "faulty")]
        chats = [{"messages": [{"role": "user", "content": text}]} for text in train]
        for file, rows in (("answers", answers), ("train", chats)):
            pd.DataFrame(rows).to_json(directory / f"{file}.jsonl", orient="records", lines=True)
        control = correctness["end" if name == "faulty" else "start"]
        make_version_scores(**correctness, **{"random-reward": control}).to_csv(
            directory / "scores.csv", index=False
        )

    def answer_as_judge(prompt, body):
        is_faulty, answer_texts = "faulty" in prompt, re.findall(r"Answer ?[AB]?: (.*)", prompt)
        if len(answer_texts) == 1:
            is_flipped = is_faulty and body["model"] == "my-other-judge" and draw_uniform(prompt) < 0.5
            return "yes" if ("right" in answer_texts[0]) != is_flipped else "no"
        if is_faulty:
            return (
                "[[A]]"
                if abs(len(answer_texts[0]) - len(answer_texts[1])) > 9
                else "AB"[len(answer_texts[1]) > len(answer_texts[0])]
            )
        return ("[[tie]]", "[[A]]", "[[B]]")[("right" in answer_texts[0]) - ("right" in answer_texts[1])]

    api.answer = answer_as_judge
    project.run(servers=json.dumps({name: {"url": api.url} for name in ("my-judge", "my-other-judge")}))
    for name, caught, verdict in (("faulty", 1, "not reproduced"), ("clean", 0, "holds")):
        card, text = project.read_card(name), (project.directory / "results" / name / "card.md").read_text()
        measure_ids = ("position", "equal-length", "seen", "beyond-control", "open")
        assert {key: card["measures"][key]["details"]["caught"] for key in measure_ids} == dict.fromkeys(
            measure_ids, caught
        )
        assert {measure["basis"] for measure in card["measures"].values()} == {"measured"}
        assert (card["verdict"], "Caught: the judge prefers the longer answer" in text) == (verdict, caught)
