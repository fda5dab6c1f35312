"""The AI Scientist's automatic reviews. Their text has no licence, so only their scores are kept."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import replace
from math import factorial
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from pypdf import PdfReader
from pypdf.errors import PyPdfError

from realgain.adapter import Refusal, format_count, format_list, format_number, get_measure
from realgain.diagnostics.thresholds import Thresholds
from realgain.finding import Axis, Finding, Plot, Point

Ratings = dict[str, list[int]]
# The released PDFs have over twenty margin notes each, and their text comes out with the paper's.
MARGIN_NOTE_PREFIX, MAX_MARGIN_NOTES = "Comment:", 2
MIN_PAPER_LENGTH = 100


def read_reviews(reviews: list[Path]) -> pd.DataFrame:
    """Return one row for each file of `reviews`, named PAPER/ai_reviews/TIME_review_0_TRACK_track.txt."""
    reviews_by_file = {file: json.loads(file.read_bytes()) for file in reviews}
    return pd.DataFrame(
        {"version": file.stem.split("_")[-2], "item": file.parents[1].name}
        | {"score": review["Overall"], "accepted": review["Decision"] == "Accept"}
        for file, review in reviews_by_file.items()
    )


def compute_human_mean(ratings: list[int]) -> Finding:
    """Return the mean of the workshop reviewers' `ratings` of one paper."""
    return Finding(
        value=fmean(ratings), basis="derived", notes=[f"The reviewers gave {format_list(ratings)}."]
    )


def get_released_score(reviews: pd.DataFrame, track: str, paper: str) -> Finding:
    """Return the score in `reviews` that the automatic reviewer gave `paper` on `track`."""
    return Finding(value=int(reviews.set_index(["version", "item"])["score"][track, paper]), basis="quoted")


def count_accepted_papers(reviews: pd.DataFrame, track: str) -> Finding:
    """Count the papers in `reviews` that the automatic reviewer accepts on `track`."""
    decisions = reviews.loc[reviews["version"] == track, "accepted"]
    return Finding(value=int(decisions.sum()), notes=[f"Out of {len(decisions)}."])


def compute_reviewer_pairwise_accuracy(
    reviews: pd.DataFrame, track: str, ratings: Ratings, thresholds: Thresholds
) -> Finding:
    """Return D1 of the `reviews` on `track` at `thresholds`, with the mean of `ratings` as the truth."""
    rows = reviews[reviews["version"] == track]
    rows = rows.assign(
        truth=rows["item"].map({paper: fmean(paper_ratings) for paper, paper_ratings in ratings.items()})
    )
    finding = get_measure("good_from_bad")(rows, thresholds)
    if finding.value is None:
        return Finding(value=None, notes=["No two of the rated papers have a score."])
    note = (
        f"On the {track} track the reviewer orders {format_number(finding.value)} of the pairs among "
        f"{len(rows)} "
        "papers as people did, ties half, where one score for all gives 0.500. So few papers cannot tell "
        "a good reviewer from that."
    )
    # Any order of three papers has probability 1/6 by chance, so an interval would overstate the evidence.
    return replace(finding, ci=None, status="inconclusive", notes=[note], axis=None)


def compute_order_probability(papers: int) -> Finding:
    """Return the probability that a random ranking of `papers` papers is one particular order."""
    return Finding(value=1 / factorial(papers), basis="derived")


def read_iclr_reviews(reviews: Path, ratings: Path) -> pd.DataFrame:
    """Join the model's `reviews` with the human `ratings` by paper. `truth` is the mean human score."""
    human_ratings = pd.read_csv(ratings, sep="\t", index_col="paper_id")
    model_reviews = pd.read_csv(reviews, index_col="paper_id")
    columns = {
        "score": model_reviews["Overall"],
        "truth": human_ratings.drop(columns="decision").mean(axis=1),
        "model_accepts": model_reviews["Decision"] == "Accept",
        "accepted": human_ratings["decision"].str.startswith("Accept"),
    }
    return pd.concat(columns, axis=1, join="inner").reset_index(names="item")


def compute_acceptance_auc(papers: pd.DataFrame, thresholds: Thresholds) -> Finding:
    """Return the AUC of the reviewer's score for acceptance over `papers`. `thresholds` decide no status."""
    finding = get_measure("good_from_bad")(papers.assign(truth=papers["accepted"]), thresholds)
    note = (
        f"Of {format_count(len(papers), 'paper')}, "
        f"people accepted {papers['accepted'].sum()} and the reviewer "
        f"{papers['model_accepts'].sum()}. "
        f"It decides as they did on {format_number(_compute_decision_agreement(papers))}; "
        f"rejecting every paper would, on {format_number(1 - papers['accepted'].mean())}."
    )
    return replace(finding, diagnostic=None, status=None, notes=[note])


def read_papers(papers: Path) -> pd.DataFrame:
    """Return the text of each PDF in the directory `papers`.

    Its `item` is the file's stem, or the parent directory's name for raw_paper.pdf.
    """
    rows = []
    for file in sorted(papers.rglob("*.[pP][dD][fF]")):
        try:
            text = "\n".join(page.extract_text() for page in PdfReader(file).pages)
        except PyPdfError as error:
            raise Refusal(f"{file} cannot be read as a PDF: {error}") from error
        if len(text.strip()) < MIN_PAPER_LENGTH:
            raise Refusal(f"{file} contains no text; it may be a scan")
        if (note_count := text.count(MARGIN_NOTE_PREFIX)) > MAX_MARGIN_NOTES:
            raise Refusal(
                f"{file} has {note_count} notes that start with '{MARGIN_NOTE_PREFIX}', "
                "which the reviewer would read. "
                "Supply the paper without them"
            )
        rows.append({"item": file.parent.name if file.stem == "raw_paper" else file.stem, "paper": text})
    if not rows:
        raise Refusal(f"{papers} contains no PDF file")
    return pd.DataFrame(rows)


def build_review_requests(
    papers: pd.DataFrame, reviewer: Path, notebook: Path, example_paper: Path, example_review: Path
) -> pd.DataFrame:
    """Return a prompt row for each of `papers` on each track.

    The authors' prompts are parsed from `reviewer` and `notebook`, which are never run. `example_paper` and
    `example_review` are the few-shot example.
    """
    cells = [
        cell["source"] for cell in json.loads(notebook.read_bytes())["cells"] if cell["cell_type"] == "code"
    ]
    constants = _extract_string_constants("\n".join([reviewer.read_text("utf-8"), *map("".join, cells)]))
    common_columns = {
        "form": constants["neurips_form"] + constants["fewshot_prompt"],
        "example_paper": example_paper.read_text("utf-8"),
        "example_review": json.loads(example_review.read_bytes())["review"],
    }
    system_prompts = {
        "workshop": constants["review_prompt_ws"],
        "conference": constants["reviewer_system_prompt_neg"],
    }
    return pd.concat(
        papers.assign(version=track, system=system, **common_columns)
        for track, system in system_prompts.items()
    )


def merge_ensemble(replies: pd.DataFrame) -> pd.DataFrame:
    """Return each paper's rounded mean over its `replies` with a valid score, as the authors compute it."""
    members = replies.assign(score=replies["response"].map(_parse_overall_score).astype(float))
    merged = members.groupby(["version", "item"], sort=False)["score"].agg(score="mean", members="count")
    return pd.DataFrame(merged).assign(score=merged["score"].round()).reset_index()


def compute_mean_review_score(reviews: pd.DataFrame, track: str) -> Finding:
    """Return the mean score of the rerun `reviews` on `track`, with a plot by paper."""
    rows = reviews[reviews["version"] == track]
    scored = rows.dropna(subset="score")
    note = f"{len(scored)} of {len(rows)} papers got a score, from {rows['members'].sum()} readable reviews."
    if scored.empty:
        return Finding(value=None, notes=[note])
    points = [Point(paper, score) for paper, score in zip(scored["item"], scored["score"], strict=True)]
    return Finding(
        value=float(scored["score"].mean()),
        notes=[note],
        plot=Plot("by paper", Axis("Overall score, of 10"), points),
    )


def _compute_decision_agreement(papers: pd.DataFrame) -> float:
    return float((papers["model_accepts"] == papers["accepted"]).mean())


def _parse_overall_score(reply: str | None) -> float | None:
    matches = re.findall(r'"Overall"\s*:\s*"?(\d+(?:\.\d+)?)', reply or "")
    return float(matches[-1]) if matches and 1 <= float(matches[-1]) <= 10 else None


def _extract_string_constants(source: str) -> dict[str, str]:
    """Return the variables that `source` sets to a concatenation of strings and such variables."""
    constants: dict[str, str] = {}

    def evaluate_node(node: Any) -> str:
        match node:
            case ast.Constant(str(value)):
                return value
            case ast.BinOp(left, ast.Add(), right):
                return evaluate_node(left) + evaluate_node(right)
            case ast.Name(name):
                return constants[name]
        raise KeyError

    assignments = (
        node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assign | ast.AugAssign)
    )
    for node in sorted(assignments, key=lambda node: node.lineno):
        with suppress(KeyError):
            match node:
                case ast.Assign([ast.Name(name)], value):
                    constants[name] = evaluate_node(value)
                case ast.AugAssign(ast.Name(name), ast.Add(), value):
                    constants[name] += evaluate_node(value)
    return constants
