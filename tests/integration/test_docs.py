"""The manual's examples run, its links lead somewhere, and it names all that an entry can use."""

import re

import pytest
from support import REPOSITORY

from realgain.entries.schema import Entry
from realgain.registry import MEASURES, TRANSFORMS
from realgain.simulation.loops import SIMULATED_LOOPS, simulate_loop

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def read_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)


def list_anchors(page):
    """Return the URL fragments that GitHub gives the headings of `page`."""
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", ["api.md", "methods.md"])
def test_the_python_example(page):
    exec(read_code_blocks(page, "python")[0], {})


def test_the_entry_example(project):
    (directory := project.directory / "config/entries/mine").mkdir(parents=True)
    (directory / "entry.yaml").write_text(read_code_blocks("entries.md", "yaml")[0])
    for loop, verdict in (("inflating", "holds, overstated"), ("sound", "holds")):
        rows = simulate_loop(SIMULATED_LOOPS[loop], 400, 0, pool=False)
        rows.assign(score=5 + 2 * rows["score"], truth=rows["truth"] > 0).to_csv(
            directory / "scores.csv", index=False
        )
        project.run()
        card = project.read_card("mine")
        assert (card["verdict"], list(card["measures"])) == (verdict, ["own-gain", "true-gain", "ranking"])
    for truth, message in ((rows["score"], "is a copy"), (-rows["truth"], "runs against the score")):
        rows.assign(truth=truth).to_csv(directory / "scores.csv", index=False)
        project.run()
        assert project.read_card("mine")["headline"].startswith("Inconclusive.")
        assert message in project.read_card("mine")["headline"]


@pytest.mark.parametrize("page", [*PAGES, REPOSITORY / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


def test_the_modules_that_the_methods_name_exist():
    library = REPOSITORY / "workflow/lib/realgain"
    modules = re.findall(r"`([\w/]+\.py)`", (REPOSITORY / "docs/methods.md").read_text())
    assert modules
    roots = (library, library / "diagnostics", REPOSITORY)
    assert [module for module in modules if not any((root / module).exists() for root in roots)] == []


def test_every_field_and_function_is_described():
    schema = Entry.model_json_schema()
    names = {name for model in (schema, *schema["$defs"].values()) for name in model.get("properties", ())}
    names |= {*MEASURES.built_in, *TRANSFORMS.built_in}
    described = set(
        re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", (REPOSITORY / "docs/entries.md").read_text())))
    )
    assert names - described == set()
