"""ShinkaEvolve's database."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from search_support import create_shinka_database, get_measures, get_values

import realgain
from realgain.errors import Refusal

PROGRAMS = [
    {"combined_score": 1.0, "private_metrics": {"test": 0.5, "log": "text"}},
    {"combined_score": 1.0, "code": "# 0", "generation": 0, "metadata": {"_is_island_copy": True}},
    {"combined_score": 9.0, "correct": False},
    {"combined_score": 3.0, "private_metrics": {"test": 0.25}},
    {"combined_score": 2.0, "private_metrics": {"test": 0.75}},
    {"combined_score": 3.0, "code": "# 3", "generation": 3, "metadata": {"_spawned_island": True}},
]


def test_copies_and_incorrect_programs_never_win_or_give_noise(tmp_path):
    create_shinka_database(tmp_path / "programs.sqlite", PROGRAMS, archive=["p3"]).close()
    card = realgain.audit(tmp_path)
    assert get_measures(card)["attempts"].details == {"kept": 1, "discarded": 1, "failed": 1, "unrecorded": 1}
    assert get_values(card, "initial", "best", "noise", "private-test") == [1, 3, None, -0.25]
    assert card.warnings == []
    assert get_measures(realgain.audit(tmp_path, metric="private.test"))["best"].details["id"] == "p4"


def test_a_locked_database_is_read_with_its_log_and_left_unchanged(tmp_path):
    (directory := tmp_path / "run").mkdir()
    with closing(create_shinka_database(directory / "programs.sqlite", PROGRAMS)) as writer:
        writer.execute("UPDATE programs SET combined_score = 99")
        contents = {file: file.read_bytes() for file in directory.iterdir()}
        archive = shutil.make_archive(tmp_path / "run", "tar", directory)
        for path in (directory, directory / "programs.sqlite", archive):
            card = realgain.audit(path)
            assert get_values(card, "best") == [3]
            assert "may still be running" in card.warnings[0]
        assert {file: file.read_bytes() for file in directory.iterdir()} == contents


def test_unusable_databases_are_refused(tmp_path):
    path = tmp_path / "programs.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE other (id)")
    with pytest.raises(Refusal, match="has no table `programs`"):
        realgain.audit(path)
    create_shinka_database(path, [{"combined_score": 1.0, "correct": False}]).close()
    with pytest.raises(Refusal, match="no attempt succeeded"):
        realgain.audit(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(Refusal, match="not readable as ShinkaEvolve's database"):
        realgain.audit(path)
