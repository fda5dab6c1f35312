"""The processes that compute on no table start without the libraries that take longest to import."""

import re
import subprocess
import sys

import pytest

SLOW_IMPORT = re.compile(r"\| +(numpy|pandas|scipy|torch)\.")


@pytest.mark.parametrize("job", ["download", "get_weights", "generate", "join_shards", "card", "write_site"])
def test_a_job_imports_no_array_library(job):
    argv = [sys.executable, "-X", "importtime", "-c", f"import realgain.jobs.runner, realgain.jobs.{job}"]
    assert not SLOW_IMPORT.search(subprocess.run(argv, capture_output=True, text=True, check=True).stderr)


def test_building_the_dag_imports_no_array_library(project):
    project.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    assert "smollm2: card" in project.run("smollm2", "--dry-run")
    assert "snakemake.dag" in project.output
    assert not SLOW_IMPORT.search(project.output)
