"""One small score table, in a clean form and as a spreadsheet saves it."""

import io

import pandas as pd

CLEAN_CSV = """version,item,score,truth
v1,007,0.25,0
v1,7,0.857,1
v1,1e5,,0
v1,é,0.1,0
v2,007,0.5,1
v2,7,0.9,1
v2,1e5,0.3,0
v2,é,0.125,0
"""


SPREADSHEET_CSV = """\ufeffMy loop; second try;;
;;;
Version;ITEM;Score (%);Truth
v1;007;25%;FALSE
v1;7;85,7 %;TRUE
v1;1e5;;FALSE
v1;é;10%;FALSE
;;;

v2;007;50%;TRUE
v2;7;90%;TRUE
v2;1e5;30%;FALSE
v2;é;12,5%;FALSE
Average;;45%;
""".replace("\n", "\r\n")


def make_clean_frame():
    return pd.read_csv(io.StringIO(CLEAN_CSV), dtype={"item": str})
