"""autoresearch's results.tsv."""

import gzip

import pytest
from search_support import EXPERIMENT_HEADER, get_measures, get_values, write_experiments

import realgain
from realgain.errors import Refusal

ROWS = [
    ("aaaaaaa", 1.0, "keep", "baseline"),
    ("bbbbbbb", 0.9, "keep", '"wide layers'),
    ("ccccccc", 0.0, "crash (OOM)", "deep"),
    ("ddddddd", 0.0, "discard", "aborted"),
    ("eeeeeee", 0.89, "discard", 'use "SSL", too complex'),
]


def test_the_best_is_the_lowest_kept_loss(tmp_path):
    path = write_experiments(tmp_path, *ROWS)
    (compressed := tmp_path / "log.tsv.gz").write_bytes(gzip.compress(path.read_bytes()))
    for measures in map(get_measures, map(realgain.audit, (path, compressed))):
        assert measures["attempts"].details == {"kept": 1, "discarded": 2, "crashed": 1}
        assert (measures["best"].details["id"], measures["gain"].value) == ("bbbbbbb", pytest.approx(-0.1))
        assert "not kept by the search: eeeeeee." in measures["best"].notes[-1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_from_a_spreadsheet(tmp_path, encoding):
    text = "My run\r\n\r\nCommit;Val BPB;Status\r\na;1,25;KEEP\r\nb;0;Crash\r\nc;1,05;Keep"
    (path := tmp_path / "saved.csv").write_text(text, encoding=encoding)
    card = realgain.audit(path)
    assert (get_values(card, "attempts", "initial", "best"), card.warnings) == ([2, 1.25, 1.05], [])


@pytest.mark.parametrize(("scores", "expected"), [((5, 7, 6), 7), ((5, 3, 4), 3)])
def test_the_direction_of_a_forks_score_follows_what_was_kept(tmp_path, scores, expected):
    rows = zip("abc", scores, ("keep", "keep", "discard"), "xyz", strict=True)
    path = write_experiments(tmp_path, *rows, header=EXPERIMENT_HEADER.replace("val_bpb", "result"))
    assert get_values(realgain.audit(path), "best") == [expected]
    assert get_values(realgain.audit(path, metric="memory_gb"), "best") == [4]


@pytest.mark.parametrize("ending", ["fffffff", "fffffff\t0.5", "fffffff\t0.5\t4.0\tke"])
def test_a_partial_last_line_is_left_out(tmp_path, ending):
    card = realgain.audit(write_experiments(tmp_path, *ROWS, ending=ending))
    assert get_values(card, "attempts", "best") == [4, 0.9]
    assert "is incomplete" in card.warnings[0]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (("aaaaaaa", 1.02, "discard", "rerun with another seed"), pytest.approx(0.02 / 2**0.5)),
        (("aaaaaaa", 1.02, "discard", "an uncommitted edit"), None),
        (("aaaaaaa", 1.0, "discard", "baseline"), None),
    ],
)
def test_only_a_rerun_of_a_commit_gives_the_noise(tmp_path, row, expected):
    assert get_values(realgain.audit(write_experiments(tmp_path, *ROWS, row)), "noise") == [expected]


@pytest.mark.parametrize(
    ("row", "warning"),
    [(("f", 0.5, "tentative", "x"), "'tentative'"), (("f", 2.0, "keep", "baseline"), "may mix several runs")],
)
def test_an_unexpected_row_gives_a_warning(tmp_path, row, warning):
    card = realgain.audit(write_experiments(tmp_path, *ROWS, row))
    assert get_values(card, "attempts", "best") == [5, 0.9]
    assert warning in card.warnings[0]


def test_a_diverged_run_is_unscored_and_a_total_is_no_attempt(tmp_path):
    card = realgain.audit(
        write_experiments(tmp_path, *ROWS, ("f", "inf", "discard", ""), ("Total", 3, "", ""))
    )
    assert get_values(card, "attempts", "best") == [5, 0.9]
    assert card.warnings == ["Left out, with no status: line 8."]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no baseline"),
        ([("a", 0, "keep", "x")], "line 2: this version was kept, but has no val_bpb"),
        ([("a", "low", "keep", "x")], "line 2: the score 'low' is not a number"),
    ],
)
def test_an_invalid_log_is_refused(tmp_path, rows, message):
    with pytest.raises(Refusal, match=message):
        realgain.audit(write_experiments(tmp_path, *rows))
