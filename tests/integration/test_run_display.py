"""What `realgain run` shows on a pseudo-terminal and in a pipe."""

import os
import pty
import re
import subprocess
import threading
from contextlib import suppress

from support import save_stub_model, write_files

CRASHING_ADAPTER = """
import os, signal
def crash():
    print("allocating", flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_terminal_shows_bars_and_a_summary(project, api):
    directory = project.write_generate_entry({"batch_size": 1})
    write_files(directory, {"items.jsonl": '{"item": "one"}\n{"item": "two"}\n'})
    save_stub_model(directory / "checkpoint", model="m", url=api.url, response_tokens=100)
    project.use_stub_engine()
    # The second reply waits until the bar has shown the first.
    is_bar_shown = threading.Event()
    api.answer = lambda *_: str(len(api.bodies) == 1 or is_bar_shown.wait(60))
    controller, terminal = pty.openpty()
    environment = project.environment | {"TERM": "xterm", "COLUMNS": "110", "NO_COLOR": ""}
    output = b""
    with subprocess.Popen(
        project.build_argv("demo"), cwd=project.directory, env=environment, stdout=terminal, stderr=terminal
    ) as run:
        os.close(terminal)
        # Linux raises EIO once the terminal is closed.
        with suppress(OSError), open(controller, "rb", buffering=0) as stream:  # noqa: PTH123
            while chunk := stream.read(4096):
                output += chunk
                if b" left" in output:
                    is_bar_shown.set()
    text = re.sub(r"\x1b\[[\d;?]*\w", "", output.decode())
    assert run.returncode == 0, text
    assert re.search(r"demo .* 1/5 jobs +\d+:\d\d  generate ask, shard 0", text)
    assert re.search(r"checkpoint .* 1/2 prompts +[\d,.]+ tokens/s, \d+:\d\d left", text)
    assert b"demo: \x1b[1;33minconclusive" in output
    (log,) = re.findall(r"Finished 5 jobs in \d+:\d\d\. Log: (\S+)", text)
    assert "Building DAG" in (project.directory / log).read_text()
    assert "Building DAG" not in text
    assert not any(project.directory.glob(".snakemake/realgain-events/*"))


def test_a_run_with_nothing_to_do_repeats_the_verdict_of_its_one_entry(project):
    adapter = "from realgain.finding import Finding\ndef count(): return Finding(value=1)\n"
    project.write_entry("demo", adapter, measures={"n": {"title": "N", "function": "adapter.count"}})
    project.run("demo")
    summary = project.output[project.output.index("\ndemo: ") : project.output.index("Finished")]
    assert "results/demo/card.html" in summary
    project.run("demo")
    assert project.output == f"{summary}Nothing to be done: the results are up to date.\n"


def test_a_pipe_gets_plain_lines_and_the_cause_of_a_crash(project):
    project.write_entry("demo", CRASHING_ADAPTER, measures={"n": {"title": "N", "function": "adapter.crash"}})
    project.run("demo", succeeds=False)
    *lines, last_line = project.output.splitlines()
    assert lines == [
        "[1/2] demo: measure",
        "Failed: demo: measure (log: results/demo/logs/measure.log)",
        "  It was killed by SIGKILL, as when memory runs out.",
        "  Its log ends with: allocating",
    ]
    assert last_line.startswith("Stopped with 1 failed job after")
    project.run("demo", "--verbose", succeeds=False)
    assert "Error in rule measure" in project.output


def test_an_unknown_option_takes_one_line(project):
    assert project.run_expecting_error("--plann").startswith("unrecognized arguments: --plann")
    assert len(project.output.splitlines()) == 1
