"""A pinned prompt file, and an entry with a ledger that quotes it."""

import hashlib

from support import write_entry

PROMPT = b"Look at the answer.\r\n    Then think it through, and give 0.50.\n"
PROMPT_SHA256 = hashlib.sha256(PROMPT).hexdigest()
WHEEL_PIN = {"package": "pypi:judge", "version": "1.10", "path": "judge/prompt.txt", "sha256": PROMPT_SHA256}
TARBALL_PIN = {"package": "npm:@lab/judge", "version": "2.0.0", "path": "prompt.txt", "sha256": PROMPT_SHA256}
LEDGER_YAML = f"""
format_version: 1
labelled_by: a test
labels: {{thinks: It reasons., scores: It gives a number., commits: It answers first.}}
artefacts:
  prompt: {{package: "pypi:judge", version: 1.10, path: judge/prompt.txt, sha256: {PROMPT_SHA256}}}
files:
  notes: {{path: notes.txt, sha256: {PROMPT_SHA256}}}
claims:
  order: {{statement: It looks first., fragments: {{prompt: answer. Then think}}, labels: [thinks, scores]}}
  mark: {{statement: It gives a half., fragments: {{prompt: [give, 0.50]}}, labels: scores}}
  noted: {{statement: <b>Ours</b> says so too., fragments: {{notes: think it through}}, labels: [thinks]}}
"""


def write_ledger_entry(directory, **fields):
    count = {"title": "Claims", "function": "count_claims", "needs": {"ledger": "book"}}
    measures = {
        "all": count,
        "thinks": count | {"with": {"label": "thinks", "among": "scores"}, "published": 2, "source": "x"},
        "commits": count | {"with": {"label": "commits"}},
    }
    write_entry(directory, **{"ledgers": {"book": "book.yaml"}, "measures": measures} | fields)
    (directory / "book.yaml").write_text(LEDGER_YAML)
    (directory / "notes.txt").write_bytes(PROMPT)
    return directory
