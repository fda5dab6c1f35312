"""The plot at the top of an entry's card, which names its values and repeats none."""

from typing import Literal, Self

from pydantic import Field, model_validator

from realgain.entries.fields import Name
from realgain.utils.strict_model import StrictModel

# `reported` is the authors' figure or their evaluator's, and `audited` is a check of it.
RowRole = Literal["reported", "audited", "comparison"]


class SummaryRowSpec(StrictModel):
    """One bar, whose value comes from exactly one of `measure`, `published` and `claim`."""

    label: str
    measure: Name | None = None
    # The published value of this measure.
    published: Name | None = None
    # The `claimed` size of this claim, or the `previous_best` of a record.
    claim: Name | None = None
    # The default is `audited` for a measure, `comparison` for a previous best, and otherwise `reported`.
    role: RowRole | None = None

    @model_validator(mode="after")
    def _validate_source(self) -> Self:
        if [self.measure, self.published, self.claim].count(None) != 2:
            raise ValueError("expected exactly one of `measure`, `published` and `claim`")
        if self.role == "audited" and not self.measure:
            raise ValueError("only a row with a `measure` can have the role `audited`")
        return self


class SummaryPlotSpec(StrictModel):
    """Bars on one `axis`. They start at `reference`, the value at which there is no gain, or else at 0."""

    title: str
    axis: str
    reference: float | None = Field(default=None, allow_inf_nan=False)
    rows: list[SummaryRowSpec] = Field(min_length=1)
