import http.server
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from support import REPOSITORY, Project

# Two test processes share two cores, where torch's spinning threads would starve each other.
os.environ["OMP_NUM_THREADS"] = "1"
# Seeded, so that a failure repeats; with no deadline, as the tests share their cores.
# The phase `explain` runs git, which unit tests may not.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    phases=set(Phase) - {Phase.explain},
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A slow test that started last would keep one worker busy after the others have finished."""
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


def require_resource(present, reason):
    """CI provides everything, so there a skip would hide a broken setup."""
    if not present:
        (pytest.fail if os.environ.get("REALGAIN_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    directory = Path(os.environ.get("REALGAIN_SHARED", REPOSITORY.parent / "shared"))
    require_resource(
        (directory / "mirror").is_dir(), "needs the upstream data in ../shared (or in REALGAIN_SHARED)"
    )
    return directory


@pytest.fixture(scope="session")
def sandbox():
    require_resource(shutil.which("bwrap"), "needs bubblewrap")


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require_resource(chromium, "needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def pdflatex():
    """Compiles a document, and gives the log."""
    require_resource(shutil.which("pdflatex"), "needs pdflatex, with booktabs and geometry")

    def compile_document(file):
        argv = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", file.name]
        process = subprocess.run(argv, cwd=file.parent, capture_output=True, text=True, errors="replace")
        assert process.returncode == 0, process.stdout
        return file.with_suffix(".log").read_text(errors="replace")

    return compile_document


@pytest.fixture(scope="session")
def spreadsheet(tmp_path_factory):
    """Opens a file in LibreOffice Calc, and saves it in the format that `--convert-to` names."""
    require_resource(shutil.which("soffice"), "needs LibreOffice Calc")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert_file(file, kind):
        directory = tmp_path_factory.mktemp("saved")
        argv = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", directory, file]
        subprocess.run(argv, check=True, capture_output=True)
        (saved,) = directory.iterdir()
        return saved

    return convert_file


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def api():
    with serve_api() as server:
        yield server


@contextmanager
def serve_api():
    """An OpenAI-compatible server. `answer` gives a text, (status, body, headers), or ConnectionError."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if isinstance(body, list):
                # A batch from the stub engine.
                server.bodies += body
                texts = [server.answer(item["messages"][-1]["content"], item) for item in body]
                self.send_reply(200, json.dumps(texts))
                return
            server.bodies.append(body)
            server.keys.append(self.headers["Authorization"])
            server.busy.add(self)
            server.max_concurrency = max(server.max_concurrency, len(server.busy))
            answer = server.answer(
                body["messages"][-1]["content"] if "messages" in body else body["prompt"], body
            )
            server.busy.remove(self)
            if isinstance(answer, str):
                choice = {"text": answer, "message": {"content": answer}, "finish_reason": "stop"}
                answer = (200, json.dumps({"model": body["model"], "choices": [choice]}))
            if answer is not ConnectionError:
                with suppress(ConnectionError):
                    self.send_reply(*answer)

        def do_GET(self):
            records = server.list_models()
            self.send_reply(*((404, "") if records is None else (200, json.dumps({"data": records}))))

        def send_reply(self, status, text, headers=None):
            self.send_response(status)
            for header in (headers or {}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 64

    server = Server(("127.0.0.1", 0), Handler)
    server.bodies, server.keys, server.busy, server.max_concurrency = [], [], set(), 0
    server.url, server.answer = f"http://127.0.0.1:{server.server_port}/v1", lambda prompt, body: "ok"
    server.list_models = lambda: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
