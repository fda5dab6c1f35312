"""Export a card as LaTeX and figures for a paper. See docs/cards.md."""

from pathlib import Path

from realgain.cards.schema import Card
from realgain.errors import Refusal
from realgain.io.source import translate_io_errors
from realgain.report import figures, latex
from realgain.utils.files import write_atomically


def paper(card: Card | str | Path, output_directory: str | Path, /) -> list[Path]:
    """Write `card` to `output_directory` as `table.tex`, a PDF per plot and `main.tex`; return the paths.

    Files that an earlier call wrote there are replaced.
    """
    if not isinstance(card, Card):
        card = Card.from_file(Path(card).expanduser())
    output_directory = Path(output_directory).expanduser()
    contents, captions = {"table.tex": latex.render_table(card).encode()}, {}
    for name, (caption, plot) in figures.collect_figures(card).items():
        contents[name] = figures.render_pdf(plot, rehearsal=card.scale == "rehearsal")
        captions[name] = caption
    contents["main.tex"] = latex.render_document(card, captions).encode()

    with translate_io_errors(str(output_directory)):
        for file in (output_directory / name for name in contents):
            if file.exists() and not _is_generated_file(file):
                raise Refusal(
                    f"{file} was not written by realgain, and would be overwritten; choose another directory"
                )
        for name, content in contents.items():
            with write_atomically(output_directory / name) as temporary_path:
                temporary_path.write_bytes(content)
        # Otherwise a paper would still show a figure that its card no longer has.
        for file in output_directory.glob("figure-*.pdf"):
            if file.name not in contents and _is_generated_file(file):
                file.unlink()
    return [output_directory / name for name in contents]


def _is_generated_file(file: Path) -> bool:
    return file.is_file() and latex.GENERATED_MARKER.encode() in file.read_bytes()
