"""One query to a SPARQL endpoint, asked politely. Only the protocol's `query` operation is ever used."""

import json
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

import requests

from ...errors import InputError, RunError
from .base import QueryTimeout

TIMEOUT = 60.0
"""Seconds for one query, as on Wikidata's own service."""
RATE = 5.0
"""Requests a second, one at a time. A server on this machine is not held to it."""
ATTEMPTS = 5
FIRST_PAUSE = 1.0
"""Seconds before the second attempt. It doubles each time, unless the server says how long to wait."""
LONGEST_PAUSE = 300.0
"""A server that asks for a longer wait is taken to refuse."""

_LONGEST_GET = 1500
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_PASSING = (429, 500, 502, 503)
_TIMED_OUT = (408, 504)
_CHUNK_BYTES = 1 << 16


class _TryAgain(Exception):
    def __init__(self, problem: str, pause: float | None = None) -> None:
        super().__init__(problem)
        self.pause = pause


class SparqlClient:
    def __init__(self, address: str, timeout: float = TIMEOUT, rate: float | None = None) -> None:
        try:
            parts = urlsplit(address)
            # An unescaped slash in a password shows up as a bad port, or as an @ in the path.
            is_valid = bool(parts.hostname) and parts.port != 0 and "@" not in parts.path + parts.fragment
        except ValueError:
            raise InputError("the endpoint's address is not a valid URL") from None
        if not is_valid:
            raise InputError("the endpoint's address is not a valid URL")
        if timeout <= 0 or (rate is not None and rate <= 0):
            raise InputError("an endpoint's time-out and rate must be above 0")
        host = parts.netloc.rpartition("@")[2]
        # The query string may hold a key, so messages leave that out too.
        self.name = urlunsplit((parts.scheme, host, parts.path, "", ""))
        self._url = urlunsplit((parts.scheme, host, parts.path, parts.query, ""))
        self._timeout = timeout
        self._interval = 0.0 if rate is None and parts.hostname in _THIS_MACHINE else 1 / (rate or RATE)
        self._next_request = 0.0
        self._session = requests.Session()
        self._session.headers["Accept"] = "application/sparql-results+json"
        self._session.headers["User-Agent"] = f"kbprompt/{version('kbprompt')} (question generation; read-only)"
        if parts.username:
            self._session.auth = (unquote(parts.username), unquote(parts.password or ""))

    def query(self, query: str) -> dict[str, Any]:
        """The JSON of a query's results."""
        problem = ""
        for attempt in range(ATTEMPTS):
            time.sleep(max(0.0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + self._interval
            try:
                return self._send(query)
            except _TryAgain as failure:
                problem = str(failure)
                pause = FIRST_PAUSE * 2**attempt if failure.pause is None else failure.pause
            if pause > LONGEST_PAUSE:
                raise RunError(f"{self.name} {problem}, and asks to be left alone for {pause:.0f} seconds")
            self._next_request = max(self._next_request, time.monotonic() + pause)
        raise RunError(f"{self.name} {problem}, {ATTEMPTS} times in a row")

    def close(self) -> None:
        self._session.close()

    def _send(self, query: str) -> dict[str, Any]:
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with self._request(query) as response:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    body += chunk
                    if time.monotonic() > deadline:
                        raise self._timed_out()
        # These errors quote the address, so none of their words is passed on.
        except requests.exceptions.SSLError:
            raise RunError(f"{self.name} has no certificate that this machine trusts") from None
        except requests.ConnectTimeout:
            raise _TryAgain("could not be reached") from None
        except requests.RequestException:
            if time.monotonic() >= deadline:
                raise self._timed_out() from None
            raise _TryAgain("could not be reached, or broke off") from None
        self._check(response, bytes(body))
        try:
            results = json.loads(body)
        except ValueError:
            if body.lstrip().startswith(b"{"):
                raise _TryAgain("sent results that were cut short") from None
            results = None
        if not isinstance(results, dict):
            raise RunError(f"{self.name} did not answer in SPARQL's JSON; is it the address of an endpoint?")
        return results

    def _request(self, query: str) -> requests.Response:
        if len(query) <= _LONGEST_GET:
            return self._session.get(self._url, params={"query": query}, timeout=self._timeout, stream=True)
        return self._session.post(self._url, data={"query": query}, timeout=self._timeout, stream=True)

    def _check(self, response: requests.Response, body: bytes) -> None:
        status = response.status_code
        # When time runs out Virtuoso sends what it has, under this header, and Blazegraph appends a stack trace.
        is_partial = status == 206 or "X-SQL-State" in response.headers
        if is_partial or status in _TIMED_OUT or b"java.util.concurrent.TimeoutException\n" in body:
            raise self._timed_out()
        if status in _PASSING:
            raise _TryAgain(f"answered with HTTP {status}", _seconds(response.headers.get("Retry-After", "")))
        if status in (401, 403):
            raise RunError(f"{self.name} refused access (HTTP {status})")
        if status != 200:
            raise RunError(f"{self.name} answered a query with HTTP {status}")

    def _timed_out(self) -> QueryTimeout:
        return QueryTimeout(f"{self.name} did not finish a query in time")


def _seconds(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except TypeError, ValueError:
        return None
