"""The workflow, profiles, templates and entries that the wheel bundles."""

import html
import re
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import REPOSITORY, Project, write_files

pytestmark = pytest.mark.xdist_group("wheel")


@pytest.fixture(scope="module")
def run_installed(tmp_path_factory):
    """Run a shell command in a directory, with a new environment that has the wheel first on PATH."""
    prefix = tmp_path_factory.mktemp("installed")
    venv.create(prefix, symlinks=True)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", prefix, REPOSITORY]
    subprocess.run(build, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "--python", prefix, "install", "--no-index", "--no-deps"]
    subprocess.run([*install, *prefix.glob("*.whl")], check=True, capture_output=True)
    # The dependencies are this environment's. Its own .pth files, which name the checkout, are not read.
    (site_packages,) = prefix.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def run_command(command, directory):
        environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(prefix)}
        process = subprocess.run(
            command, shell=True, cwd=directory, env=environment, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stderr
        return process.stderr

    return run_command


def test_the_pipeline_runs_from_a_wheel_outside_the_checkout(project, run_installed):
    command = "realgain run my-loop gsm8k-verifiers --profile workstation --config download=false"
    output = run_installed(f"realgain init . && {command}", project.directory)

    assert "site-packages/realgain/bundled/workflow/profiles/workstation" in output
    metadata_files = (file for file in project.directory.glob(".snakemake/metadata/**/*") if file.is_file())
    assert any(
        "site-packages/realgain/bundled" in file.read_text(errors="replace") for file in metadata_files
    )
    card = project.read_card("my-loop")
    assert (card["verdict"], card["verdict_basis"]) == ("holds, overstated", "measured")
    # Its artefact is not downloaded, so nothing is measured.
    assert project.read_card("gsm8k-verifiers")["measures"]["gain-175b"]["value"] is None


def test_a_cards_rebuild_command_gives_the_same_card_from_a_fresh_install(tmp_path, shared, run_installed):
    config = {"config/config.yaml": f"mirror: {shared / 'mirror'}\ndownload: false\n"}
    original, rebuilt = (Project(write_files(tmp_path / name, config)) for name in ("original", "rebuilt"))
    original.run("gsm8k-verifiers", "--min-effect", "0.01")
    page = (original.directory / "results/gsm8k-verifiers/card.html").read_text()
    (command,) = re.findall(r'id="how:rebuild">.*\n<pre><code>(.*)</code>', page)

    run_installed(html.unescape(command), rebuilt.directory)
    card = rebuilt.read_card("gsm8k-verifiers")
    assert card["verdict_basis"] == "measured"
    assert card == original.read_card("gsm8k-verifiers")
