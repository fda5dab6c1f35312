"""Render cards as Markdown and as self-contained HTML. All text from a card is escaped."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from realgain.cards.schema import Card
from realgain.comparison.findings import build_comparison_finding
from realgain.comparison.result import Comparison
from realgain.diagnostics.thresholds import DIAGNOSTIC_TITLES
from realgain.entries.evaluators import classify_loop
from realgain.report import answers, formatting, plots, requirements, summary, viewer, viewer_links
from realgain.report.markdown_escaping import escape_markdown
from realgain.utils.formatting import format_count, format_with_interval
from realgain.utils.hashing import compute_file_sha256


def markdown(card: Card) -> str:
    """Return `card` as Markdown."""
    return _get_environment(html=False).get_template("card.md.j2").render(card=card)


def html(card: Card) -> str:
    """Return `card` as one self-contained HTML page."""
    return render_page("card", card=card, site_root=None)


def comparison_html(comparison: Comparison, title: str | None = None) -> str:
    """Return `comparison` as one self-contained HTML page. The default `title` names its versions."""
    results = [comparison, *comparison.other_metrics]
    return render_page(
        "comparison",
        title=title or "From " + " to ".join(side.version for side in comparison.coverage),
        comparison=comparison,
        results=results,
        task_plots=[build_comparison_finding(result).plot for result in results],
        site_root=None,
    )


def render_page(template: str, *, site_root: str | None, **context: object) -> str:
    """Return the HTML of `template`, rendered with `context`.

    `site_root` is the relative URL of the site's root, or None for a standalone page.
    """
    return (
        _get_environment(html=True).get_template(f"{template}.html.j2").render(site_root=site_root, **context)
    )


def _hash_script(source: str) -> str:
    """Return the Content-Security-Policy source that allows the inline script `source`, and no other."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


@cache
def _get_environment(*, html: bool) -> Environment:
    # Compiling the templates is a third of a small card's job. Jinja's key omits the options below.
    options_hash = compute_file_sha256(Path(__file__))[:16]
    environment = Environment(
        bytecode_cache=FileSystemBytecodeCache(pattern=f"realgain-{options_hash}-%s"),
        loader=PackageLoader("realgain.report"),
        undefined=StrictUndefined,
        autoescape=html,
        finalize=None if html else escape_markdown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        DIAGNOSTIC_TITLES=DIAGNOSTIC_TITLES,
        answers=answers,
        requirements=requirements,
        hash_script=_hash_script,
        plots=plots,
        summary=summary,
        viewer=viewer,
        viewer_links=viewer_links,
        formatting=formatting,
        format_with_interval=format_with_interval,
        format_count=format_count,
        classify_loop=classify_loop,
    )
    return environment
