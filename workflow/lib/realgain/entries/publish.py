"""An entry's consent to publish its data on the site."""

from realgain.utils.strict_model import StrictModel


class Publish(StrictModel):
    # In addition to the columns that `report/redaction.py` lists.
    columns: list[str] = []
    # Measures' examples and pictures, which quote prompts, responses and references.
    examples: bool = False
    pictures: bool = False
    # The item viewer, with every id, prompt, response, reference and judge's reply that it shows.
    viewer: bool = False
