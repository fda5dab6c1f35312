"""The pydantic base class and field types of user configuration."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints

CommitHash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40}$")]
RepositoryName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*/[\w.-]*\w[\w.-]*$")]
# Text that YAML may have parsed as a number: 1.10 is not 1.1.
VerbatimString = Annotated[
    str,
    BeforeValidator(
        lambda value: getattr(value, "text", str(value)) if isinstance(value, int | float) else value
    ),
]


class StrictModel(BaseModel):
    """An immutable model in which an unknown field is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
