"""Downloads from GitHub: rate limits, the token, and Git LFS. The transport is a stub."""

import hashlib
import io
from email.utils import formatdate
from types import SimpleNamespace

import pytest
import requests
import urllib3
from support import COMMIT, write_files

from realgain.artefacts import github
from realgain.artefacts.download import fetch_artefact
from realgain.artefacts.pin import Artefact, ArtefactUnavailableError

SERVER = "https://raw.githubusercontent.com"
ARTEFACT = Artefact(repo="lab/run", commit=COMMIT, path="data.csv")
CONTENT = b"item,score\n"
POINTER = (
    "version https://git-lfs.github.com/spec/v1\n"
    f"oid sha256:{hashlib.sha256(CONTENT).hexdigest()}\nsize {len(CONTENT)}\n"
)
START_TIME = 1_800_000_000


@pytest.fixture
def transport(monkeypatch, tmp_path):
    """Replies with each (status, body, headers) or exception of `replies`, on a simulated clock."""
    state = SimpleNamespace(replies=[], requests=[], elapsed=0.0)

    def sleep(seconds):
        state.elapsed += seconds

    def send(_, request, **__):
        state.requests.append(request)
        reply = state.replies.pop(0) if len(state.replies) > 1 else state.replies[0]
        if isinstance(reply, Exception):
            if isinstance(reply, requests.Timeout):
                sleep(github.CONNECT_TIMEOUT_SECONDS)
            raise reply
        response = requests.Response()
        response.status_code, response.raw = reply[0], io.BytesIO(reply[1])
        response.request, response.url = request, request.url
        response.headers.update(*reply[2:])
        return response

    def download(client=None, mirror=None):
        fetch_artefact(ARTEFACT, tmp_path, mirror, client or github.GitHubClient(SERVER, 300), tmp_path)
        return (tmp_path / ARTEFACT.mirror_path).read_bytes()

    clock = SimpleNamespace(sleep=sleep, time=lambda: START_TIME + state.elapsed)
    for module in (github, urllib3.util.retry):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    state.download = download
    return state


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, {"Retry-After": "90"}),
        (429, {"Retry-After": formatdate(START_TIME + 90, usegmt=True)}),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(START_TIME + 90)}),
    ],
)
def test_the_requested_delay_is_honoured(transport, status, headers):
    transport.replies = [(status, b"", headers), (200, CONTENT)]
    assert transport.download() == CONTENT
    assert transport.elapsed == 90


@pytest.mark.parametrize(
    ("reply", "reason", "min_seconds", "max_seconds"),
    [
        ((429, b""), "answered 429", 200, 300),
        ((429, b"", {"Retry-After": "86400"}), "answered 429", 0, 0),
        (requests.ConnectionError(), "could not be reached", 0, 2),
        (requests.ConnectTimeout(), "could not be reached", 0, 11),
    ],
)
def test_a_client_gives_up_once_for_all_files(transport, reply, reason, min_seconds, max_seconds):
    transport.replies, client = [reply], github.GitHubClient(SERVER, 300)
    for _ in range(3):
        with pytest.raises(ArtefactUnavailableError, match=reason):
            transport.download(client)
    assert min_seconds <= transport.elapsed <= max_seconds


@pytest.mark.parametrize(
    ("server", "expected"),
    [
        (SERVER, ["Bearer secret", None]),
        ("http://raw.githubusercontent.com", [None, None]),
        ("https://raw.githubusercontent.com.example.org", [None, None]),
    ],
)
def test_the_token_goes_to_github_alone(transport, monkeypatch, server, expected):
    monkeypatch.setenv("GITHUB_TOKEN", "secret\n")
    transport.replies = [(302, b"", {"Location": "https://example.org/file"}), (200, CONTENT)]
    transport.download(github.GitHubClient(server, 300))
    assert [request.headers.get("Authorization") for request in transport.requests] == expected


def test_an_expired_token_does_not_hide_a_public_file(transport, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    transport.replies = [(404, b""), (200, CONTENT)]
    assert transport.download() == CONTENT
    assert "Authorization" not in transport.requests[1].headers


def test_an_lfs_pointer_is_replaced_by_its_content_in_the_results_and_the_mirror(transport, tmp_path):
    for directory in (tmp_path, tmp_path / "mirror"):
        write_files(directory, {ARTEFACT.mirror_path: POINTER})
    transport.replies = [(200, POINTER.encode()), (200, CONTENT)]
    assert transport.download(mirror=tmp_path / "mirror") == CONTENT
    assert transport.requests[1].url == f"https://media.githubusercontent.com/media/lab/run/{COMMIT}/data.csv"


@pytest.mark.parametrize("reply", [(404, b""), (200, b"other content")])
def test_a_pointer_is_never_kept(transport, tmp_path, reply):
    transport.replies = [(200, POINTER.encode()), reply]
    with pytest.raises(ArtefactUnavailableError, match="Git LFS"):
        transport.download()
    assert not (tmp_path / ARTEFACT.mirror_path).exists()


def test_a_connection_error_does_not_clear_another_threads_rate_limit_failure(transport, monkeypatch):
    client, send = github.GitHubClient(SERVER, 300), requests.adapters.HTTPAdapter.send
    rate_limit = (429, b"", {"Retry-After": "86400"})
    transport.replies = [*[requests.ConnectionError()] * (github.MAX_CONNECTION_ATTEMPTS - 1), rate_limit]

    def send_interleaved(*args, **kwargs):
        """During the first download's last attempt, a second one reaches the rate limit."""
        if transport.replies != [rate_limit]:
            return send(*args, **kwargs)
        monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
        with pytest.raises(ArtefactUnavailableError, match="429"):
            transport.download(client)
        raise requests.ConnectionError

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send_interleaved)
    with pytest.raises(ArtefactUnavailableError, match="could not be reached"):
        transport.download(client)
    transport.replies = [(200, CONTENT)]
    with pytest.raises(ArtefactUnavailableError, match="429"):
        transport.download(client)
