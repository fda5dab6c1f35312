"""Render results as terminal text, Markdown, HTML, LaTeX, figures and annotation sheets."""
