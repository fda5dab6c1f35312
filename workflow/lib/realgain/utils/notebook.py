"""HTML for a notebook's output cell. All text is escaped, and the notebook's own theme styles it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

from realgain.errors import Refusal

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, object]


def render_paragraph(text: str, label: str = "") -> str:
    """Return `text` as a paragraph, after `label` in bold."""
    return f"<p><b>{escape(label)}</b> {escape(text)}</p>" if label else f"<p>{escape(text)}</p>"


def render_list(texts: Iterable[str]) -> str:
    """Return `texts` as a list, or "" if there are none."""
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return items and f"<ul>{items}</ul>"


def render_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return `rows` as a table under `header`, without empty columns; or "" if there are no rows."""
    indices = [index for index in range(len(header)) if any(row[index] for row in rows)]

    def render_row(row: Sequence[str], tag: str) -> str:
        cells = (f'<{tag} style="text-align: left">{escape(row[index])}</{tag}>' for index in indices)
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(render_row(row, "td") for row in rows)
    return body and f"<table><thead>{render_row(header, 'th')}</thead><tbody>{body}</tbody></table>"


def render_output(blocks: Iterable[str]) -> str:
    """Return the HTML `blocks` as one output. Its classes stop MathJax 2 and 3 from typesetting $...$."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def select_fields(source: object, *names: str) -> Record:
    """Return the attributes `names` of `source`. An interval `ci` becomes `ci_low` and `ci_high`."""
    record: Record = {}
    for name in names:
        value = getattr(source, name)
        if name.rpartition("_")[2] == "ci":
            record[f"{name}_low"], record[f"{name}_high"] = value or (float("nan"), float("nan"))
        else:
            record[name] = value
    return record


def build_frame(table: str, tables: Mapping[str, list[Record]]) -> "pd.DataFrame":
    """Return the records of `table`, which must be a key of `tables`, as a DataFrame."""
    import pandas as pd

    if table not in tables:
        raise Refusal(f"`table` must be one of {', '.join(map(repr, tables))}, got {table!r}")
    return pd.DataFrame(tables[table])
