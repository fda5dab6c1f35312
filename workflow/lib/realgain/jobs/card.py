"""Write an entry's card as JSON, with its Markdown and HTML forms beside it."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from realgain.cards.builder import build_card
from realgain.cards.schema import EarlyStop, GenerationSummary, Scale
from realgain.entries.loader import load_entry
from realgain.finding import Finding
from realgain.models.interface import Model, ModelSource
from realgain.report import pages
from realgain.report.entry_viewer import build_entry_viewer
from realgain.utils.files import write_text
from realgain.viewer_data import RESPONSE_TABLES_FILE, VIEWER_FILE


def write_card(
    output: Path,
    entry_directory: str,
    findings: str,
    summaries: dict[str, str],
    weights: dict[str, str],
    stop: dict[str, Any] | None,
    min_effect: float | None,
    supplied: dict[str, str],
    scale: Scale,
    step_files: dict[str, str],
    **card_options: Any,
) -> None:
    """Write the card of the entry in `entry_directory` to `output`, from its `findings` file.

    `summaries` are files by generate step, and `weights` are manifests by model. `stop` describes the
    last stage under early stopping, and `min_effect` applies to the claims that state none. `supplied` has
    the paths of the user-provided inputs, and `step_files` those of the steps' tables, for the viewer.
    """
    declared_entry = load_entry(Path(entry_directory))
    entry = declared_entry.bind_supplied_inputs(supplied, scale).fill_min_effect(min_effect)
    pinned_models = {
        name: _pin_model(declared_entry.models.get(name), _read_json(file)) for name, file in weights.items()
    }
    step_summaries = {name: _read_json(file) for name, file in summaries.items()}
    answer_dates = {name: summary.pop("answer_dates") for name, summary in step_summaries.items()}
    generations = {
        name: GenerationSummary(step.get_model_name(scale), **step_summaries[name])
        for name, step in entry.steps.items()
        if step.kind == "generate" and name in summaries
    }
    card = build_card(
        Path(entry_directory).name,
        entry.model_copy(update={"models": declared_entry.models | pinned_models}),
        TypeAdapter(dict[str, Finding]).validate_json(Path(findings).read_bytes()),
        scale=scale,
        generations=generations,
        answer_dates={name: dates for name, dates in answer_dates.items() if dates},
        stop=EarlyStop(**stop) if stop else None,
        **card_options,
    ).model_copy(update={"min_effect": min_effect})
    response_tables = _read_json(Path(findings).with_name(RESPONSE_TABLES_FILE))
    card.viewer = build_entry_viewer(entry, card, response_tables, step_files)
    write_text(output, card.to_json())
    write_text(output.with_name(VIEWER_FILE), json.dumps(card.viewer if card.publish.viewer else None))
    write_text(output.with_suffix(".md"), pages.markdown(card))
    write_text(output.with_suffix(".html"), pages.html(card))


def _read_json(file: str | Path) -> Any:
    return json.loads(Path(file).read_bytes())


def _pin_model(model: Model | None, manifest: dict[str, Any]) -> Model:
    if model is None:
        return Model(folder=manifest["key"])
    lora = model.lora and model.lora.model_copy(update=_get_identity_fields(model.lora, manifest["lora"]))
    return model.model_copy(update=_get_identity_fields(model, manifest) | {"lora": lora})


def _get_identity_fields(source: ModelSource, manifest: dict[str, Any]) -> dict[str, Any]:
    """A card may be published, so a checkpoint is named by its hash and not by its absolute path."""
    is_absolute = source.folder and Path(source.folder).is_absolute()
    return {"folder": manifest["key"]} if is_absolute else {"revision": manifest["commit"]}
