"""The item viewer in Chromium: opening a page, and filtering, sorting and searching it."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.case import REALGAIN, Case, MissingResourceError
from benchmarks.inputs import create_rng
from benchmarks.timing import CHILD_VARIABLES, Command, Timing

# With these, a prompt has about 200 characters and a response about 500, as on GSM8K.
PROMPT_WORD_COUNT, RESPONSE_WORD_COUNT = 33, 80
TASK_COUNT = 10
# Each is timed from a different state, so that none is answered from an earlier result.
FILTER_ACTIONS = [
    *(f"click:{name}" for name in ("gained", "lost", "unchanged", "regraded", "truncated", "all")),
    "task:task-3",
    "task:",
    *(f"sort:{name}" for name in ("gain", "loss", "input", "length", "changed")),
]
SEARCH_ACTIONS = ["q:e", "q:answer is 42", "q:no such text", "q:"]
# Returns the seconds from the action until the frame that shows its result has been drawn.
PERFORM_ACTION = """async (action) => {
  const [name, value] = action.split(":");
  const startTime = performance.now();
  if (name === "click") document.querySelector(`#items button[value=${value}]`).click();
  else Object.assign(document.getElementsByName(name)[0], { value }).dispatchEvent(new Event("input"));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - startTime) / 1000;
}"""
# Chromium is idle once it takes less than IDLE_CPU_SECONDS in IDLE_SECONDS.
IDLE_SECONDS, IDLE_CPU_SECONDS = 2, 0.05
TIMEOUT_SECONDS = 120


def write_responses(file, response_count):
    """Write to `file` a table of `response_count` distinct responses, half by each of two versions."""
    rng = create_rng("viewer")
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 8))) for _ in range(5000)]
    with file.open("w") as lines:
        for item in range(response_count // 2):
            prompt = " ".join(rng.choices(words, k=PROMPT_WORD_COUNT))
            for version, accuracy in (("start", 0.4), ("end", 0.5)):
                answer = item % 100 + (not (is_right := rng.random() < accuracy))
                response = " ".join(rng.choices(words, k=RESPONSE_WORD_COUNT))
                row = {
                    "version": version,
                    "task": f"task-{item % TASK_COUNT}",
                    "item": item,
                    "prompt": prompt,
                }
                row |= {"response": f"{response}\nThe answer is {answer}.", "reference": item % 100}
                row |= {"extracted": answer, "score": is_right and rng.random() < 0.9, "truth": is_right}
                lines.write(json.dumps(row | {"truncated": rng.random() < 0.02}) + "\n")


@contextmanager
def open_browser_page():
    """Yield an empty page of a new Chromium."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise MissingResourceError("there is no Chromium on PATH")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags).new_page()


def get_browser_cpu_seconds():
    """Return the user and system time of all Chromium processes that this process has started."""
    import psutil

    children = psutil.Process().children(recursive=True)
    return sum(sum(child.cpu_times()[:2]) for child in children if "chrom" in child.name())


def wait_until_idle(page):
    """Wait until the Chromium of `page` has finished its background work, or for TIMEOUT_SECONDS."""
    for _ in range(TIMEOUT_SECONDS // IDLE_SECONDS):
        start_cpu_seconds = get_browser_cpu_seconds()
        page.wait_for_timeout(1000 * IDLE_SECONDS)
        if get_browser_cpu_seconds() - start_cpu_seconds < IDLE_CPU_SECONDS:
            return


@dataclass(frozen=True)
class BrowserRunner:
    """A runner that times the slowest of `actions` on the page `file`, or without any, opening it.

    The page is open once it shows its first item; with `waits_for_all_text`, once all of it has loaded.
    """

    file: Path
    actions: Sequence[str] = ()
    waits_for_all_text: bool = True

    def measure_once(self, timeout_seconds=None):
        """Return the Timing of one run in a new browser. `timeout_seconds` is unused."""
        with open_browser_page() as page:
            # Chromium goes on starting after it has opened a page.
            wait_until_idle(page)
            start_cpu_seconds = get_browser_cpu_seconds()
            start_time = time.perf_counter()
            page.goto(f"{self.file.as_uri()}#items", wait_until="commit")
            page.set_default_timeout(1000 * TIMEOUT_SECONDS)
            page.wait_for_selector("mark.is-answer")
            if self.waits_for_all_text:
                page.wait_for_load_state()
            timings = [
                Timing(time.perf_counter() - start_time, get_browser_cpu_seconds() - start_cpu_seconds)
            ]
            if self.actions:
                timings.clear()
                wait_until_idle(page)
            for action in self.actions:
                start_cpu_seconds = get_browser_cpu_seconds()
                wall_seconds = page.evaluate(PERFORM_ACTION, action)
                timings.append(Timing(wall_seconds, get_browser_cpu_seconds() - start_cpu_seconds))
            return max(timings, key=lambda timing: timing.wall_seconds)


def prepare_command(context):
    """Return the arguments that write a page of `context.size` responses. The last is the page's path."""
    table = context.directory / f"responses-{context.size}.jsonl"
    if not table.exists():
        write_responses(table, context.size)
    return [REALGAIN, "compare", table, "--html", table.with_suffix(".html")]


def make_browser_case(name, title, max_seconds, **options):
    """Return the case `name`, whose target is `max_seconds` for a BrowserRunner with `options`."""

    def build_runners(context):
        if not (argv := prepare_command(context))[-1].exists():
            subprocess.run(argv, env=os.environ | CHILD_VARIABLES, check=True, capture_output=True)
        return [BrowserRunner(argv[-1], **options)]

    return Case(name, title, build_runners, sizes=(100_000,), unit="responses", max_seconds=max_seconds)


CASES = [
    Case(
        "viewer-write",
        "`compare --html`",
        lambda context: [Command(prepare_command(context))],
        sizes=(100_000,),
        unit="responses",
    ),
    make_browser_case("viewer-open", "The viewer: opening the page", 2, waits_for_all_text=False),
    make_browser_case("viewer-load", "The viewer: loading all text", 2),
    make_browser_case("viewer-filter", "The viewer: the slowest filter or sort", 0.2, actions=FILTER_ACTIONS),
    make_browser_case("viewer-search", "The viewer: the slowest search", 0.2, actions=SEARCH_ACTIONS),
]
