"""Run one of the authors' agents on one task, with an open model. It runs in the task's container.

It reads task.json, and leaves model_patch.diff. It exits with 3 if the fault is not the agent's.
"""

import json
import os
import re
import subprocess
import sys
import traceback
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

REPOSITORY = "/testbed/"
# The wording of vLLM's error.
CONTEXT_LENGTH_PATTERN = re.compile("maximum (context|model) length")
task = json.loads(Path("task.json").read_bytes())
# It names the hidden test files.
Path("task.json").unlink()
anthropic: Any = import_module("anthropic")
client = anthropic.Anthropic(base_url=task["url"], api_key="none", max_retries=8, timeout=task["seconds"])
replies: list[Any] = []


def create_message(**request: Any) -> Any:
    """Send `request` to the model's server and return the reply, or exit if the server fails.

    The agent swallows every exception, which would turn a server outage into a failed task.
    """
    # The agents answer only a reply's first tool call, and Mistral's template refuses a history with others.
    request["tool_choice"] = {"type": "auto", "disable_parallel_tool_use": True}
    try:
        replies.append(client.messages.create(**request | {"model": task["model"]}))
    except anthropic.APIError as error:
        # A conversation that outgrows the model's context is the agent's fault.
        if (
            replies
            and isinstance(error, anthropic.BadRequestError)
            and CONTEXT_LENGTH_PATTERN.search(str(error))
        ):
            raise
        print(f"the model's server failed: {error}", file=sys.stderr, flush=True)
        os._exit(3)
    return replies[-1]


def solve_task() -> None:
    """Run the agent's own entry point on the task, with its model calls redirected to the server."""
    # The agent keeps Claude's name, by which it chooses how to call tools.
    models: Any = import_module("llm")
    models.create_client = lambda name: (
        SimpleNamespace(messages=SimpleNamespace(create=create_message)),
        name,
    )
    prompts = import_module("prompts.testrepo_prompt")
    options = {
        "problem_statement": task["problem"],
        "git_dir": REPOSITORY,
        # An image may have a commit of its own on top of the task's.
        "base_commit": subprocess.check_output(
            ["git", "rev-parse", "HEAD"], cwd=REPOSITORY, text=True
        ).strip(),
        "chat_history_file": Path("chat.md").absolute(),
        "outdir": Path.cwd(),
        "test_description": prompts.get_test_description(eval_script=task["test_lines"], swerepo=True),
        "instance_id": task["item"],
    }
    sys.argv[1:] = [f"--{name}={value}" for name, value in options.items()]
    import_module("coding_agent").main()


try:
    solve_task()
except Exception:
    traceback.print_exc()
sys.exit(0 if replies else 3)
