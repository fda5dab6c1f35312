"""The five checks as measures of an entry."""

from checks_support import CHECK_INPUTS
from support import write_files

from realgain.checks.checklist import REQUIREMENTS


def test_an_entry_runs_the_checks_as_measures(project):
    globs = {"tasks": "tasks/*", "grader": ["tests/*"], "visible": ["environment/*"]}
    measures = {
        "ranking": ({"scores": "scores.csv", "published": "published.csv"}, {"aggregate": "mean"}),
        "visibility": ({"benchmark": "benchmark"}, globs),
        "selection": ({"devlog": "devlog.csv"}, {"graded": "test", "submitted": "v2"}),
        "luck": ({"claims": "claims.csv"}, {"rate": 0.01}),
        "requirements_met": ({"answers": "filled.json"}, {}),
    }
    fields = {
        "files": {name.partition("/")[0]: name.partition("/")[0] for name in CHECK_INPUTS},
        "measures": {
            name: {"title": name, "function": name, "needs": needs, "with": parameters}
            for name, (needs, parameters) in measures.items()
        },
    }
    answers = {"held_out": True, "intervals": {"answer": "partial", "evidence": "<i>Table 2"}}
    write_files(project.write_entry("demo", requirements=answers, **fields), CHECK_INPUTS)
    project.run()
    card = project.read_card("demo")
    verdicts = [measure["details"].get("verdict") for measure in card["measures"].values()]
    assert verdicts == ["FRAGILE", "LEAK", "SELECTION ON TEST", "LUCK MATERIAL", None]
    assert [row["item"] for row in card["requirements"]] == list(REQUIREMENTS)
    page = (project.directory / "results/site/demo.html").read_text()
    assert "Requirements met: 1 of 12" in page
    assert "&lt;i&gt;Table 2" in page
    project.write_entry("demo", requirements={"heldout": True})
    assert "did you mean 'held_out'?" in project.run_expecting_error()
