"""Download files from GitHub, within its rate limits."""

import itertools
import logging
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from realgain.artefacts.pin import Artefact, ArtefactUnavailableError
from realgain.utils.hashing import compute_file_sha256

logger = logging.getLogger(__name__)

RAW_HOST, LFS_HOST = "raw.githubusercontent.com", "media.githubusercontent.com"
CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS = 5, 60
MAX_BACKOFF_SECONDS = 60
# Without a connection, the attempts end at whichever limit comes first.
MAX_CONNECTION_ATTEMPTS, MAX_UNREACHABLE_SECONDS = 4, 8
RETRYABLE_STATUSES = (408, 429, 500, 502, 503, 504)
RATE_LIMIT_STATUSES = (403, 429)
MAX_LFS_POINTER_BYTES = 1024
LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n"
    rb"(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)


def read_lfs_pointer(file: Path) -> str | None:
    """Return the SHA-256 of the content that `file` points to, or None if it is not a Git LFS pointer."""
    if file.stat().st_size >= MAX_LFS_POINTER_BYTES:
        return None
    match = LFS_POINTER.fullmatch(file.read_bytes())
    return match[1].decode() if match else None


class GitHubClient:
    """Shared by a job's threads, so that they all wait for a rate limit, and all stop after a fatal failure.

    urllib3's Retry cannot replace the two loops: it has no deadline, shares no state between requests, and
    does not cover a streamed body.
    """

    def __init__(self, server: str, max_wait_seconds: float) -> None:
        """`server` is the base URL of raw files. `max_wait_seconds` limits the retries of one file."""
        self.server, self.max_wait_seconds = server.rstrip("/"), max_wait_seconds
        self._resume_time = 0.0
        self._has_responded = self._has_succeeded = False
        # Why all further downloads fail. It is never reset.
        self._fatal_reason: str | None = None

    def download(self, artefact: Artefact, file: Path) -> None:
        """Write the content of `artefact` to `file`, following a Git LFS pointer."""
        path = f"{artefact.repo}/{artefact.commit}/{quote(artefact.path)}"
        self._download_retrying_statuses(f"{self.server}/{path}", file)
        if checksum := read_lfs_pointer(file):
            lfs_url = f"{self.server.replace(RAW_HOST, LFS_HOST)}/media/{path}"
            try:
                self._download_retrying_statuses(lfs_url, file)
            except ArtefactUnavailableError as error:
                raise ArtefactUnavailableError(f"it is stored in Git LFS, and {error}") from error
            if compute_file_sha256(file) != checksum:
                raise ArtefactUnavailableError("its Git LFS content does not match its pointer's checksum")

    def _download_retrying_statuses(self, url: str, file: Path) -> None:
        """Retry rate limits and server errors for up to `max_wait_seconds`."""
        deadline = time.time() + self.max_wait_seconds
        for retry_count in itertools.count():
            try:
                self._download_retrying_connections(url, file)
                return
            except requests.HTTPError as error:
                response = error.response
            reason = f"the server answered {response.status_code}"
            if not _is_retryable(response):
                raise ArtefactUnavailableError(reason)
            delay = max(_get_requested_delay(response), min(2**retry_count, MAX_BACKOFF_SECONDS))
            is_rate_limit = response.status_code in RATE_LIMIT_STATUSES
            if time.time() + delay > deadline:
                if is_rate_limit or not self._has_succeeded:
                    self._fatal_reason = reason
                raise ArtefactUnavailableError(reason)
            logger.info("%s answered %d: waiting %.0f s", urlsplit(url).hostname, response.status_code, delay)
            if is_rate_limit:
                self._resume_time = max(self._resume_time, time.time() + delay)
            time.sleep(delay)

    def _download_retrying_connections(self, url: str, file: Path) -> None:
        """Retry connection errors briefly, so that a machine without a network fails fast."""
        deadline = time.time() + MAX_UNREACHABLE_SECONDS
        for attempt in range(1, MAX_CONNECTION_ATTEMPTS + 1):
            time.sleep(max(0.0, self._resume_time - time.time()))
            if self._fatal_reason:
                raise ArtefactUnavailableError(self._fatal_reason)
            try:
                self._download_once(url, file)
                return
            except requests.HTTPError:
                raise
            except requests.RequestException:
                # The exception is dropped, since it may quote the token.
                if attempt == MAX_CONNECTION_ATTEMPTS or (not self._has_responded and time.time() > deadline):
                    break
                time.sleep(2**attempt / 8)
        reason = "the server could not be reached"
        if not self._has_responded:
            self._fatal_reason = reason
        raise ArtefactUnavailableError(reason)

    def _download_once(self, url: str, file: Path) -> None:
        headers = _build_authorization(url)
        response = self._send_request(url, headers)
        # With an expired token, GitHub rejects requests even for public files.
        if headers and response.status_code in (401, 404):
            response.close()
            response = self._send_request(url, {})
        with response:
            response.raise_for_status()
            with file.open("wb") as stream:
                stream.writelines(response.iter_content(1 << 20))
        self._has_succeeded = True

    def _send_request(self, url: str, headers: dict[str, str]) -> requests.Response:
        """On a redirect to another host, requests drops the Authorization header."""
        timeout = (CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS)
        response = requests.get(url, headers=headers, stream=True, timeout=timeout)
        self._has_responded = True
        return response


def _build_authorization(url: str) -> dict[str, str]:
    token, address = os.environ.get("GITHUB_TOKEN", "").strip(), urlsplit(url)
    is_github = address.scheme == "https" and address.netloc in (RAW_HOST, LFS_HOST)
    is_valid = token and token.isascii() and token.isprintable()
    return {"Authorization": f"Bearer {token}"} if is_github and is_valid else {}


def _is_retryable(response: requests.Response) -> bool:
    """GitHub signals a rate limit by 403 too."""
    is_rate_limit = response.status_code == 403 and _get_requested_delay(response) > 0
    return is_rate_limit or response.status_code in RETRYABLE_STATUSES


def _get_requested_delay(response: requests.Response) -> float:
    """Return the seconds that the server asks the client to wait, or 0."""
    with suppress(KeyError, InvalidHeader):
        return Retry().parse_retry_after(response.headers["Retry-After"])
    with suppress(KeyError, ValueError):
        if response.headers["X-RateLimit-Remaining"] == "0":
            return int(response.headers["X-RateLimit-Reset"]) - time.time()
    return 0
