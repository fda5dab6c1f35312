"""Column names and values of the tables that a transform writes and a measure reads."""

# The columns of a score table that hold numbers, and booleans.
NUMERIC_COLUMNS = ("score", "truth")
FLAG_COLUMNS = ("truncated", "timed_out")
# The columns that identify one pair of answers and its judge in a table of verdicts.
PAIR_KEYS = ("task", "item", "run", "pair", "evaluator")
# The values of the `overlap` column that mark a test item as contaminated.
OVERLAP_KINDS = ("exact", "near")
# A verified ledger has these columns, followed by one boolean column per label.
LEDGER_COLUMNS = ("claim", "statement", "sources", "labelled_by")
# Other names of the columns that can identify an item. A table without an item falls back on its task.
ITEM_ALIASES = {
    "item": "id item_id question_id problem_id instance_id task_id doc_id example_id prompt_id qid unique_id",
    "task": "benchmark dataset",
}
