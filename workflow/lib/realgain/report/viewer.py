"""The script, style and data that `viewer.html.j2` embeds in a page."""

import json
from importlib.resources import files
from itertools import batched

from markupsafe import Markup

from realgain.viewer_data import ViewerData

# In the order in which they are joined into one script.
SCRIPT_FILES = ("viewer-data.js", "viewer-detail.js", "viewer.js")
# The page parses a chunk only when it shows or searches one of its texts.
TEXTS_PER_CHUNK = 1000


def read_script() -> Markup:
    """Return the viewer's JavaScript."""
    return Markup("\n".join(['"use strict";', *map(_read_template_file, SCRIPT_FILES)]))


def read_style() -> Markup:
    """Return the viewer's CSS."""
    return Markup(_read_template_file("viewer.css"))


def encode_index(data: ViewerData) -> Markup:
    """Return all of `data` but its texts, as the content of a JSON script element."""
    return _encode_json(
        {"tables": data["tables"], "text_count": len(data["texts"]), "texts_per_chunk": TEXTS_PER_CHUNK}
    )


def encode_text_chunks(texts: list[str]) -> list[Markup]:
    """Return `texts` as the contents of JSON script elements."""
    return list(map(_encode_json, batched(texts, TEXTS_PER_CHUNK, strict=False)))


def _read_template_file(name: str) -> str:
    return files("realgain.report").joinpath("templates", name).read_text(encoding="utf-8")


def _encode_json(value: object) -> Markup:
    """Without a `<`, no text can end the script element or open a comment in it."""
    return Markup(json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"))
