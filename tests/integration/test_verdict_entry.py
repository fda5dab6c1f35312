"""An entry under Snakemake gives each design of the calibration the outcome that `realgain audit` gives."""

import realgain
from realgain.simulation.verdict_cases import VERDICT_CASES

# By claim: the design, further options, and the expected outcome.
CASES = {
    "unscored": ("40% of the end's wrong answers are unscored, 8 samples", {}, "unsettled"),
    "copy": ("the truth is a copy of a hacked score", {}, "unsettled"),
    "drawn": ("each step draws 256 prompts, +0.19", {}, "survives"),
    "small": ("each step draws 256 prompts, no gain", {"min_effect": 0.2}, "immaterial"),
}


def test_an_entry_and_audit_agree(project):
    entry = {"claims": {}, "files": {}, "steps": {}, "measures": {}}
    tables, reasons = {}, {}
    for name, (design, options, _) in CASES.items():
        tables[name], design_options = VERDICT_CASES[design].draw(0)
        options = design_options | options
        reasons[name] = realgain.audit(tables[name], **options).claims[0].reason
        entry["files"][f"{name}-file"] = f"{name}.csv"
        needs = {"results": f"{name}-file"}
        entry["steps"][name] = {"kind": "python", "function": "read_scores", "needs": needs}
        entry["claims"][name] = {"text": name, "reported": f"{name}-gain", **options}
        functions = {"gain": "gain"}
        if "truth" in tables[name]:
            functions["check"] = "true_gain"
            entry["claims"][name]["check"] = f"{name}-check"
        for role, function in functions.items():
            entry["measures"][f"{name}-{role}"] = {
                "title": name,
                "function": function,
                "needs": {"scores": name},
            }
    directory = project.write_entry("mine", **entry)
    for name, table in tables.items():
        table.to_csv(directory / f"{name}.csv", index=False)
    project.run("mine")
    claims = project.read_card("mine")["claims"]
    assert {claim["id"]: (claim["outcome"], claim["reason"]) for claim in claims} == {
        name: (outcome, reasons[name]) for name, (_, _, outcome) in CASES.items()
    }
