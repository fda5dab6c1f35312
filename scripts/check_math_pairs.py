"""Grade every MATH-500 reference against every other, and print the accepted pairs for inspection.

python scripts/check_math_pairs.py MATH500.jsonl
"""

import sys
from itertools import permutations
from pathlib import Path

import pandas as pd

import realgain
from realgain.utils.files import read_rows

answers = sorted({problem["answer"] for problem in read_rows(Path(sys.argv[1]))})
pairs = pd.DataFrame(permutations(answers, 2), columns=["answer", "reference"])
graded = realgain.grade(pairs.assign(response=r"\boxed{" + pairs["answer"] + "}"), kind="math")
print(pairs[graded["score"] == 1].to_string(index=False))
print(f"{len(pairs):,} pairs, {graded['score'].sum():.0f} accepted, {graded['timed_out'].sum()} timed out")
