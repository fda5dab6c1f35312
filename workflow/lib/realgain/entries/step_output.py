"""Call the function of a `python` step and write its table, for the step's job and for a dry run."""

from pathlib import Path
from typing import Any

import pandas as pd

from realgain.entries.call import call_function
from realgain.errors import Refusal
from realgain.scores.rows import to_records
from realgain.utils.files import write_rows


def write_step_table(output: Path, call: dict[str, Any]) -> None:
    """Write the table that `call_function(**call)` returns to `output`, as JSON Lines."""
    table = call_function(**call)
    if not isinstance(table, pd.DataFrame):
        raise Refusal(f"{call['function']}: expected a DataFrame as its result, got {type(table).__name__}")
    write_rows(output, to_records(table))
