"""Drawings with their self-scores, from the study's page or a directory, and the images for the judge."""

import base64
import io
import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import resvg_py
from axis_scores import MAX_AXIS_SCORE
from PIL import Image

from realgain.adapter import (
    ColumnSchema,
    Refusal,
    hash_json,
    make_file_source,
    parse_numbers,
    read_delimited,
    validate_label_spellings,
    write_atomically,
)
from realgain.finding import Finding, Picture

WIDTH, MAX_HEIGHT, THUMBNAIL_SIZE = 800, 8000, (180, 180)
MAX_DRAWING_BYTES = 16 << 20
# resvg silently drops text that it has no font for. These give the same image on every machine.
FONT_OPTIONS: dict[str, Any] = {
    "skip_system_fonts": True,
    "font_files": sorted(map(str, Path(matplotlib.get_data_path()).glob("fonts/ttf/DejaVu*.ttf"))),
    "serif_family": "DejaVu Serif",
    "monospace_family": "DejaVu Sans Mono",
    **dict.fromkeys(("font_family", "sans_serif_family", "cursive_family", "fantasy_family"), "DejaVu Sans"),
}
# resvg draws these black, for which the judge would blame the agent.
UNSUPPORTED_COLOUR_PATTERN = re.compile(
    r"\b(var|(ok)?l(ab|ch)|hwb|color(-mix)?)\(|\b(rgb|hsl)a?\((?=[^()]{0,99}/)", re.I
)
NOT_RENDERED_NOTE = "A broken file gets 0 from the judge. One that only we cannot draw is left out."
COLUMN_ALIASES = {
    "lineage": "agent run",
    "round": "iteration step",
    "self_score": "self score",
    "file": "filename path svg drawing",
}


def read_released_drawings(
    page: Path, out_of: float, axes: list[str], best_axes: dict[str, list[float]]
) -> pd.DataFrame:
    """Return the drawings and self-scores, out of `out_of`, in the study's `page`.

    Self-scores on `axes` are public only for a lineage's best round, in `best_axes`, and apply to all rounds
    that tie for it.
    """
    lineages, _ = json.JSONDecoder().raw_decode(page.read_text("utf-8").partition("const DATA = ")[2])
    return pd.DataFrame(
        {"lineage": name, "model": lineage["model"], "round": frame["n"], "self_score": frame["score"]}
        | {"out_of": out_of, "svg": frame["svg"]}
        | {
            f"self_{axis}": score
            for axis, score in zip(axes, best_axes[name], strict=True)
            if frame["score"] == lineage["best"]
        }
        for name, lineage in lineages.items()
        for frame in lineage["frames"]
    )


def from_folder(table: Path, folder: Path, out_of: float, axes: list[str]) -> pd.DataFrame:
    """Return the drawings that `table` lists in the directory `folder`.

    Each has a self-score from 0 to `out_of`, and optionally one for each of `axes`.
    """
    max_scores = {"self_score": out_of} | {f"self_{axis}": MAX_AXIS_SCORE for axis in axes}
    aliases = COLUMN_ALIASES | {f"self_{axis}": axis for axis in axes}
    schema = ColumnSchema(("model", *aliases), tuple(COLUMN_ALIASES), aliases, numeric=("round", *max_scores))
    rows, _ = read_delimited(make_file_source(table), schema)

    def reject_first_row(is_invalid: pd.Series[bool], problem: str) -> None:
        if is_invalid.any():
            raise Refusal(f"{table}, line {is_invalid.idxmax()}: {problem}")

    if rows.empty:
        raise Refusal(f"{table}: no rows")
    for column in COLUMN_ALIASES:
        reject_first_row(rows[column].fillna("").str.strip() == "", f"the {column} is missing")
    for column in rows.columns.intersection(["round", *max_scores]):
        rows[column] = parse_numbers(rows[column], lambda index: f"{table}, line {rows.index[index]}")
    for column in rows.columns.intersection([*max_scores]):
        is_out_of_range = (rows[column] < 0) | (rows[column] > max_scores[column])
        reject_first_row(is_out_of_range, f"{column} is not from 0 to {max_scores[column]:g}")
    reject_first_row(
        rows[["round", "self_score"]].isna().any(axis=1), "the round or self-score is not a number"
    )
    rows = rows.assign(lineage=rows["lineage"].str.strip(), out_of=out_of)
    reject_first_row(rows.duplicated(["lineage", "round"]), "this lineage already has that round")
    validate_label_spellings(str(table), pd.Index(rows["lineage"].unique()))
    return rows.drop(columns="file").assign(svg=[_read_svg(folder / name.strip()) for name in rows["file"]])


def _read_svg(file: Path) -> str:
    if not file.is_file() or file.stat().st_size > MAX_DRAWING_BYTES:
        raise Refusal(f"{file} does not exist, or exceeds the limit of {MAX_DRAWING_BYTES >> 20} MiB")
    return make_file_source(file).read_text()


def rasterise(drawings: pd.DataFrame, progress: Path) -> pd.DataFrame:
    """Render `drawings` to PNG files in `progress`, and return their rows without the SVG.

    Each has an `image` path or a `problem`, and is `broken` if the SVG itself is invalid.
    """

    def render_drawing(svg: str) -> dict[str, Any]:
        if colour := UNSUPPORTED_COLOUR_PATTERN.search(svg):
            return {"problem": f"we cannot draw a colour written as {colour[0]}...)", "broken": False}
        try:
            png = _render_png(svg)
        except (ElementTree.ParseError, ValueError, RecursionError) as error:
            return {"problem": str(error), "broken": True}
        with write_atomically(file := progress.resolve() / f"{hash_json(svg)}.png") as partial_file:
            partial_file.write_bytes(png)
        return {"image": str(file), "broken": False}

    items = [
        f"{lineage}, round {round_number:.15g}"
        for lineage, round_number in drawings[["lineage", "round"]].to_numpy()
    ]
    images = pd.DataFrame(
        map(render_drawing, drawings["svg"]), drawings.index, ["image", "problem", "broken"]
    )
    return drawings.drop(columns="svg").assign(item=items).join(images)


def _render_png(svg: str) -> bytes:
    root = ElementTree.fromstring(svg.strip())
    # resvg would draw any file of this machine that a link names.
    for element in root.iter():
        element.attrib = {
            name: value
            for name, value in element.attrib.items()
            if not name.endswith("href") or value.startswith(("#", "data:image/"))
        }
    sanitised = ElementTree.tostring(root, "unicode")
    return resvg_py.svg_to_bytes(
        sanitised, background="white", width=WIDTH, height=MAX_HEIGHT, dpi=96, **FONT_OPTIONS
    )


def to_judge(images: pd.DataFrame, lineages: int | None = None) -> pd.DataFrame:
    """Return the `images` that render. With `lineages`, only the first, best and last round of that many."""
    rendered = images.dropna(subset="image")
    if rendered.empty:
        raise Refusal(f"no drawing renders. {images['item'].iloc[0]}: {images['problem'].iloc[0]}")
    if lineages:
        groups = rendered[rendered["lineage"].isin(rendered["lineage"].unique()[-lineages:])].groupby(
            "lineage"
        )
        indices = {*groups["round"].idxmin(), *groups["self_score"].idxmax(), *groups["round"].idxmax()}
        rendered = rendered.loc[sorted(indices)]
    return rendered[["item", "image"]]


def gallery(images: pd.DataFrame) -> Finding:
    """Count the `images` that render, and attach a thumbnail of each."""
    rendered = images.dropna(subset="image").sort_values(["lineage", "round"])
    failed = images.dropna(subset="problem")
    notes = [f"There are {len(images)} in all."]
    if not failed.empty:
        notes.append(NOT_RENDERED_NOTE)
    return Finding(
        value=len(rendered),
        notes=notes,
        examples=[f"{item}: {problem}" for item, problem in failed[["item", "problem"]].to_numpy()],
        pictures=[
            Picture(
                row["lineage"],
                f"Round {row['round']:.15g}: {row['self_score']:g}",
                _encode_thumbnail(row["image"]),
            )
            for row in rendered.to_dict("records")
        ],
    )


def _encode_thumbnail(file: str) -> str:
    image, webp = Image.open(file).convert("RGB"), io.BytesIO()
    image.thumbnail(THUMBNAIL_SIZE)
    image.save(webp, "webp")
    return base64.b64encode(webp.getvalue()).decode()
