"""Responses with known outcomes, and the viewer's data as plain rows."""

import pandas as pd

HOSTILE_TEXT = (
    "</script><script>window.injected = 1</script><img src=x onerror='window.injected = 1'><!-- <script> "
    "&amp; {{ 7 * 7 }} \u2028 \U0001f600"
)


def make_responses():
    """Return 60 items, whose first grader misses boxed answers and calls every other one correctly.

    The start is right on the multiples of 3, and the end on the multiples of 2. The end boxes its answer
    on the multiples of 10, and is truncated on the items 1 and 7.
    """
    rows = []
    for version, divisor in (("start", 3), ("end", 2)):
        for item in range(60):
            answer, is_boxed = 1000 + item + (item % divisor > 0), version == "end" and item % 10 == 0
            text = f"\\boxed{{{answer}}}" if is_boxed else f"{answer:,}"
            rows.append(
                {
                    "version": version,
                    "task": "low" if item < 20 else "high",
                    "item": f"q{item}",
                    "prompt": f"What is {item} + 1000?",
                    "response": f"{HOSTILE_TEXT if item == 2 else 'I add.'} The answer is {text}",
                    "reference": str(1000 + item),
                    "extracted": "[invalid]" if is_boxed else str(answer),
                    "score": float(item % divisor == 0 and not is_boxed),
                    "truncated": version == "end" and item in (1, 7),
                }
            )
    return pd.DataFrame(rows)


def list_responses(data, table_index=0):
    """Return a dict for each response in a table of `data`, with `scores` and `answers` by grader."""
    table = data["tables"][table_index]

    def get_text(index):
        return data["texts"][index] if index >= 0 else None

    return [
        {"item": table["items"][item], "version": table["versions"][version], "flags": table["flags"][row]}
        | {name: cells[row] for name, cells in table["labels"].items()}
        | {name: get_text(cells[row]) for name, cells in table["texts"].items()}
        | {"scores": {grader["name"]: grader["scores"][row] for grader in table["graders"]}}
        | {"answers": {g["name"]: get_text(g["answers"][row]) for g in table["graders"] if "answers" in g}}
        for row, (item, version) in enumerate(
            zip(table["item_indices"], table["version_indices"], strict=True)
        )
    ]


def count_changes(data):
    """Return the number of listed items that gained and that lost, by view of `data`."""
    views = (view for table in data["tables"] for view in table["views"])
    return {view["id"]: (view["changes"].count("g"), view["changes"].count("l")) for view in views}


def get_reported_changes(card):
    """Return the number of items that gained and that lost, by measure of `card` that reports them."""
    details = {measure.id: measure.details for measure in card.measures if "gained" in measure.details}
    return {name: (counts["gained"] or 0, counts["lost"] or 0) for name, counts in details.items()}
