"""Parse table cells, as people and harnesses write them, into labels and numbers."""

from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pandas as pd

from realgain.errors import Refusal, RowLocator
from realgain.utils.arrays import FloatArray, IntArray

PASS_WORDS = ("true", "yes", "pass", "passed", "correct", "resolved", "wahr", "vrai", "verdadero")
FAIL_WORDS = ("false", "no", "fail", "failed", "incorrect", "unresolved", "falsch", "faux", "falso")
MISSING_WORDS = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
WORD_VALUES = (
    dict.fromkeys(PASS_WORDS, "1") | dict.fromkeys(FAIL_WORDS, "0") | dict.fromkeys(MISSING_WORDS, "nan")
)
FLOAT_PATTERN = r"nan|[-+]?(inf(inity)?|([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?)"
# Beyond this, squares and sums overflow.
MAX_MAGNITUDE = 1e60


def parse_labels(cells: pd.Series) -> tuple[IntArray, pd.Index]:
    """Return a code for each of `cells`, and the label texts in order of first appearance.

    A number is converted to its digits, so 7, 7.0 and "7" are one label.
    """
    try:
        codes, unique_values = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:
        raise Refusal(f"expected names or numbers in the {cells.name} column, got lists or objects") from None
    if pd.api.types.is_integer_dtype(unique_values.dtype) and not unique_values.hasnans:
        texts = unique_values.astype("str")
    elif isinstance(unique_values.dtype, pd.StringDtype):
        texts = unique_values.fillna("").str.strip()
    else:
        texts = pd.Index([_format_label(value) for value in unique_values], dtype="str")
    if unique_values.dtype.kind != "i" and not texts.equals(unique_values):
        merged_codes, texts = pd.factorize(texts)
        codes = merged_codes[codes]
    return codes, texts


def normalise_label_columns(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Return `rows` with those of `columns` that it has converted to label texts."""
    labels = {name: parse_labels(rows[name]) for name in columns if name in rows}
    return rows.assign(**{name: texts.take(codes) for name, (codes, texts) in labels.items()})


def _format_label(value: object) -> str:
    if value is None or value is pd.NA or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def validate_label_spellings(name: str, *label_sets: pd.Index) -> None:
    """Raise if one of `label_sets` spells a label in two ways, which would split an agent or a task.

    `name` identifies the source in the error message.
    """
    for labels in label_sets:
        spellings: dict[str, str] = {}
        for label in labels.tolist():
            first = spellings.setdefault(normalize("NFKC", label).casefold().rstrip(".\0"), label)
            if first != label:
                raise Refusal(f"{name}: {first!a} and {label!a} seem to be one name; spell it one way")


def parse_numbers(cells: pd.Series, locate_row: RowLocator) -> FloatArray:
    """Return `cells` as floats, with NaN for an empty cell. TRUE is 1 and 85% is 0.85.

    `locate_row` formats the location of an invalid cell for the error message.
    """
    if pd.api.types.is_numeric_dtype(cells.dtype):
        values = cells.to_numpy(dtype=float, na_value=np.nan)
    else:
        values = _parse_texts(cells.astype("str").fillna(""), locate_row)
    if (is_too_large := np.abs(values) > MAX_MAGNITUDE).any():
        row = int(is_too_large.argmax())
        description = "infinite" if np.isinf(values[row]) else f"beyond {MAX_MAGNITUDE:g}"
        raise Refusal(
            f"{locate_row(row)}: the {cells.name} is {description}. Leave it empty if the item was not scored"
        )
    return values


def _parse_texts(texts: pd.Series, locate_row: RowLocator) -> FloatArray:
    with suppress(ValueError):
        return _cast_to_floats(texts.mask(texts == ""))
    normalised = texts.str.strip().str.lower().str.replace("\N{MINUS SIGN}", "-")
    normalised = normalised.mask(
        normalised.isin(WORD_VALUES), normalised[normalised.isin(WORD_VALUES)].map(WORD_VALUES)
    )
    is_percentage = normalised.str.endswith("%").to_numpy()
    # An exponent gives exactly the float that "0.857" would, where dividing 85.7 by 100 need not.
    normalised = normalised.str.replace(r"\s*%$", "e-2", regex=True).str.replace(
        r"\x{00a0}|\x{202f}", "", regex=True
    )
    if (is_invalid := ~normalised.str.fullmatch(FLOAT_PATTERN)).any():
        row = int(is_invalid.argmax())
        raise Refusal(f"{locate_row(row)}: the {texts.name} '{texts.iloc[row][:40]}' is not a number")
    values = _cast_to_floats(normalised)
    if (
        is_percentage.any()
        and (
            lacks_percent_sign := ~is_percentage
            & (np.abs(values) > max(1, np.abs(values[is_percentage]).max()))
        ).any()
    ):
        row = int(lacks_percent_sign.argmax())
        raise Refusal(
            f"{locate_row(row)}: the {texts.name} '{texts.iloc[row]}' has no % sign, but "
            f"'{texts.iloc[int(is_percentage.argmax())]}' has. Write them all one way"
        )
    return values


def _cast_to_floats(texts: pd.Series) -> FloatArray:
    return texts.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan)
