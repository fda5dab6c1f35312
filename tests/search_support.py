"""Write the files of searches in their writers' formats, and read the figures of a search's card."""

import json
import sqlite3

from support import write_files

EXPERIMENT_HEADER = "commit\tval_bpb\tmemory_gb\tstatus\tdescription\n"
SHINKA_SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE programs (
        id TEXT PRIMARY KEY, code TEXT, parent_id TEXT, generation INTEGER, combined_score REAL,
        public_metrics TEXT, private_metrics TEXT, correct BOOLEAN, metadata TEXT
    );
    CREATE TABLE archive (program_id TEXT PRIMARY KEY);
"""


def get_measures(card):
    return {measure.id.removeprefix("search-"): measure for measure in card.measures}


def get_values(card, *names):
    measures = get_measures(card)
    return [measures[name].value for name in names]


def make_program(program_id, iteration, score, **fields):
    """Return an OpenEvolve program: the initial one at iteration 0, and otherwise a child of `p0`."""
    return {
        "id": program_id,
        "code": f"# {program_id}",
        "parent_id": "p0" if iteration else None,
        "generation": min(iteration, 1),
        "iteration_found": iteration,
        "metrics": score if isinstance(score, dict) else {"combined_score": score},
        "metadata": {"parent_metrics": {"combined_score": 0.5}} if iteration else {"island": 0},
    } | fields


def write_checkpoint(output_directory, iteration, programs, **metadata):
    texts = {f"programs/{program['id']}.json": json.dumps(program) for program in programs}
    texts["metadata.json"] = json.dumps({"last_iteration": iteration} | metadata)
    return write_files(output_directory / f"checkpoints/checkpoint_{iteration}", texts)


def format_trace_line(iteration, score, **fields):
    record = {
        "iteration": iteration,
        "parent_id": "p0",
        "child_id": f"p{iteration}",
        "parent_metrics": {"combined_score": 0.5},
        "child_metrics": {"combined_score": score},
        "generation": 1,
    }
    return json.dumps(record | fields) + "\n"


def create_shinka_database(path, programs, archive=()):
    """Return an open connection to a new database of `programs`, which are all in its write-ahead log."""
    connection = sqlite3.connect(path)
    connection.executescript(SHINKA_SCHEMA)
    for index, program in enumerate(programs):
        row = {"id": f"p{index}", "code": f"# {index}", "generation": index, "correct": True} | program
        values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
        connection.execute(
            f"INSERT INTO programs ({','.join(row)}) VALUES ({','.join('?' * len(row))})", values
        )
    connection.executemany("INSERT INTO archive VALUES (?)", [(program_id,) for program_id in archive])
    connection.commit()
    return connection


def write_gepa_result(directory, item_scores, **fields):
    result = {
        "candidates": [{"prompt": f"{index} " * 3000} for index in range(len(item_scores))],
        "val_aggregate_scores": [sum(row) / len(row) for row in item_scores],
        "val_subscores": [dict(enumerate(row)) for row in item_scores],
    }
    return write_files(directory, {"result.json": json.dumps(result | fields)}) / "result.json"


def write_experiments(directory, *rows, header=EXPERIMENT_HEADER, ending=""):
    """Write a results.tsv, whose `rows` hold a commit, a score, a status and a description."""
    lines = [
        f"{commit}\t{score}\t4.0\t{status}\t{description}\n" for commit, score, status, description in rows
    ]
    return write_files(directory, {"results.tsv": "".join([header, *lines, ending])}) / "results.tsv"
