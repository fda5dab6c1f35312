"""The `openai` client, configured to be safe for any server. It does all retries and backoff."""

import json
import threading
from collections.abc import Callable
from typing import Any

import httpx2
import openai

from realgain.errors import Refusal
from realgain.models.interface import Server

CONNECT_TIMEOUT_SECONDS = 10
MAX_RETRY_DELAY_SECONDS = 60
MAX_QUOTED_BODY_LENGTH = 300
# The client retries these and every 5xx.
RETRYABLE_STATUSES = (408, 409, 429)
FIELDS_HINT = "To drop a field that it rejects, set that to null under the server's `fields`"


class RetryableError(httpx2.DecodingError):
    """A successful response with an unusable body. The client retries it like any transport error."""


class BadRequestError(Refusal):
    """A response with status 400. `body` is its text, which may hold the key and must not be shown."""

    def __init__(self, message: str, body: str = "") -> None:
        super().__init__(message)
        self.body = body


class CompletionClient:
    """Posts to one server, from any number of threads."""

    def __init__(
        self, server: Server, api_key: str, validate_response: Callable[[httpx2.Response], object]
    ) -> None:
        """Send `server` only `api_key`, if any. `validate_response` raises RetryableError to retry a 2xx."""
        self._server, self._api_key, self._validate_response = server, api_key, validate_response
        self._ssl_context = httpx2.create_ssl_context()
        self._clients_by_thread: dict[int, openai.OpenAI] = {}

    def close(self) -> None:
        """Close all connections."""
        for client in self._clients_by_thread.values():
            client.close()

    def post_json(self, path: str, body: dict[str, Any], prompt: str) -> httpx2.Response:
        """Return the validated response to `body` at `path`, or raise a Refusal that quotes `prompt`."""
        # No exception is chained, since it may quote the key.
        try:
            # ASCII escapes, because the client's UTF-8 encoder fails on a lone surrogate in a model's output.
            return self._get_client().post(path, content=json.dumps(body).encode(), cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            status, detail = error.status_code, self._quote_body(error.response)
            if status not in RETRYABLE_STATUSES and status < 500:
                message = f"{self._server.url} returned {status} for {prompt[:60]!r}: {detail}"
                if status == 400:
                    raise BadRequestError(f"{message}. {FIELDS_HINT}", error.response.text) from None
                raise Refusal(message) from None
            reason = f"{status} {detail}"
        except openai.APITimeoutError:
            reason = "timeout"
        except openai.APIConnectionError as error:
            reason = str(error.__cause__) if isinstance(error.__cause__, RetryableError) else "no connection"
        raise Refusal(
            f"a request to {self._server.url} failed with attempts={self._server.attempts}; last error: "
            f"{reason}. The completed replies are cached; run again for the rest"
        )

    def _get_client(self) -> openai.OpenAI:
        """One per thread: a shared pool scans all connections on each request, which is slow at hundreds."""
        if (thread_id := threading.get_ident()) not in self._clients_by_thread:
            self._clients_by_thread[thread_id] = openai.OpenAI(
                base_url=self._server.url,
                # The client insists on a key. `_replace_headers` sets the real one, or none.
                api_key="unused",
                timeout=httpx2.Timeout(self._server.timeout_seconds, connect=CONNECT_TIMEOUT_SECONDS),
                max_retries=self._server.attempts - 1,
                http_client=httpx2.Client(
                    verify=self._ssl_context,
                    # A redirect would send the prompts to an address that the user did not configure.
                    follow_redirects=False,
                    event_hooks={"request": [self._replace_headers], "response": [self._prepare_retry]},
                ),
            )
        return self._clients_by_thread[thread_id]

    def _replace_headers(self, request: httpx2.Request) -> None:
        """Drop all that the client derives from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like."""
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": self._get_client().user_agent,
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
            }
        )
        if self._api_key:
            request.headers["Authorization"] = f"Bearer {self._api_key}"

    def _prepare_retry(self, response: httpx2.Response) -> None:
        """Make the client retry an unusable body, and a long Retry-After, on which it would give up."""
        if response.is_success:
            response.read()
            self._validate_response(response)
            return
        response.headers.pop("Retry-After-Ms", None)
        if (delay := response.headers.pop("Retry-After", "")).isdecimal():
            response.headers["Retry-After"] = str(min(int(delay), MAX_RETRY_DELAY_SECONDS))

    def _quote_body(self, response: httpx2.Response) -> str:
        # A server may echo a key that it rejects, whole or in part.
        if response.status_code in (401, 403):
            return "check the API key"
        text = response.text.replace(self._api_key, "KEY") if self._api_key else response.text
        return text[:MAX_QUOTED_BODY_LENGTH] or response.reason_phrase
