"""The input error that users see, and helpers that format and locate it."""

from collections.abc import Callable, Iterable

# Commands and job logs start an error message with this, and the pipeline searches the logs for it.
ERROR_PREFIX = "realgain: error: "
# A long message keeps this many characters at each end.
MESSAGE_EDGE_LENGTH = 2000
# Maps a row's index to its location in a message, such as "scores.csv, line 7".
RowLocator = Callable[[int], str]


class Refusal(ValueError):
    """Invalid or unusable input. The message names the location and the cause."""

    # The message with the command's flags, once an API function has rewritten them as its parameters.
    command_message: str | None = None

    def __str__(self) -> str:
        """Return the message, truncated in the middle, since it may quote a cell of any length."""
        message = super().__str__()
        if len(message) <= 2 * MESSAGE_EDGE_LENGTH:
            return message
        return f"{message[:MESSAGE_EDGE_LENGTH]} ... {message[-MESSAGE_EDGE_LENGTH:]}"


def format_error(error: Exception) -> str:
    """Return `error` as one line, with its type unless it is a Refusal."""
    text = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
    return " ".join(text.splitlines())


def map_rows[Row, Result](
    function: Callable[[Row], Result], rows: Iterable[Row], locate_row: RowLocator
) -> list[Result]:
    """Return `function` of each of `rows`. A Refusal is prefixed with the location from `locate_row`."""
    results = []
    for index, row in enumerate(rows):
        try:
            results.append(function(row))
        except Refusal as error:
            raise Refusal(f"{locate_row(index)}: {error}") from None
    return results
