"""`realgain audit` on the real searches in shared/samples/runs."""

import subprocess
import sys

import pytest

HEAVY_MODULES = ("pandas", "numpy", "scipy", "pyarrow")


@pytest.mark.parametrize(
    ("name", "expected_texts"),
    [
        (
            "openevolve.tar.gz",
            [
                "51 programs in the population after 100 iterations",
                "Initial combined_score: 0.8572 ",
                "Best combined_score: 0.8574 ",
            ],
        ),
        (
            "autoresearch-results.tsv",
            ["19 kept, 42 discarded, 7 crashed", "Initial val_bpb: 2.335670 ", "Best val_bpb: 1.115866 "],
        ),
    ],
)
def test_a_real_search_gives_its_figures(shared, tmp_path, name, expected_texts):
    page = tmp_path / "card.html"
    command = [sys.executable, "-m", "realgain", "audit", shared / "samples/runs" / name, "--html", page]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert "Verdict: Inconclusive." in output
    for text in expected_texts:
        assert text in output
        assert text.split(": ")[-1].strip() in page.read_text()


def test_other_input_imports_no_array_library(tmp_path):
    (tmp_path / "scores.csv").write_text("item,score\n1,1\n")
    (tmp_path / "log.json").write_text("{}")
    code = f"""
import sys
from pathlib import Path
from realgain.api.sections import search, section
from realgain.io.source import list_sources
path = Path(sys.argv[1])
print(search.build_section(path, list_sources(path), section.AuditOptions()))
print(sys.modules.keys() & {HEAVY_MODULES})
"""
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "None\nset()\n"
