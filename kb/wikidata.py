"""Searching Wikidata for labels, politely."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from ..errors import InputError, RunError
from ..lm.database import CacheFile
from ..paths import default_cache_dir
from .linking import Hit

_log = logging.getLogger("kbprompt")

API = "https://www.wikidata.org/w/api.php"
_ATTEMPTS = 5
_LONGEST_PAUSE = 120
_LONGEST_WAIT = 900
"""Seconds that one look-up waits for a busy Wikidata."""
_LONGEST_LABEL = 250
_PASSING_ERRORS = {"maxlag", "ratelimited", "readonly"}


class Wikidata:
    """`wbsearchentities`, one request at a time and within the rate limit. Answers are cached; failures are not.

    Args:
        contact: The e-mail address or web page of whoever runs the program, which Wikidata requires.
        api: Another Wikibase's `api.php`.
    """

    def __init__(
        self, contact: str, *, api: str = API, cache_dir: str | Path | None = None, per_minute: float = 180
    ) -> None:
        if not (contact.isascii() and contact.isprintable() and ("@" in contact or contact.startswith("http"))):
            raise InputError(f"Wikidata asks for your e-mail address or web page as a contact, not {contact!r}")
        self._api, self._interval, self._next_request = api, 60 / per_minute, 0.0
        self._lock = threading.Lock()
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"kbprompt/0.1 ({contact}) {requests.utils.default_user_agent()}"
        retry = Retry(total=_ATTEMPTS - 1, backoff_factor=self._interval, status_forcelist=(429, 500, 502, 503, 504))
        self._session.mount(api, HTTPAdapter(max_retries=retry))
        self._heeds_lag = True
        path = Path(cache_dir or default_cache_dir()) / "wikidata.sqlite"
        self._cache = CacheFile(path, "hits (api, label, hits, PRIMARY KEY (api, label))")

    def search(self, label: str) -> Sequence[Hit]:
        """Items whose English label or alias begins with `label`. An outage raises `RunError`."""
        if not label.strip() or len(label) > _LONGEST_LABEL:
            return []
        with self._lock:
            hits = self._cached(label)
            if hits is None:
                found = self._request(label)
                hits = _hits(found)
                self._cache.write("INSERT OR REPLACE INTO hits VALUES (?, ?, ?)", self._api, label, json.dumps(found))
        return hits

    def _cached(self, label: str) -> list[Hit] | None:
        """None if the row is missing or damaged."""
        row = self._cache.read("SELECT hits FROM hits WHERE api = ? AND label = ?", self._api, label)
        try:
            return _hits(json.loads(row))
        except AttributeError, KeyError, TypeError, ValueError:
            return None

    def _request(self, label: str) -> list[dict[str, Any]]:
        waited = 0
        while True:
            reply, pause = self._get(label)
            # Errors arrive with status 200.
            if "error" not in reply and isinstance(reply.get("search"), list):
                return reply["search"]
            error = reply.get("error", {})
            cause = error.get("code", "the reply holds no results")
            if cause not in _PASSING_ERRORS or waited >= _LONGEST_WAIT:
                raise self._failure(label, cause)
            if error.get("type") == "wikibase-queryservice":
                # That lag is counted to slow down edits. It can last for hours, and a search adds nothing to it.
                self._heeds_lag = False
            elif not waited:
                _log.warning("%s is busy (%s); waiting up to %d minutes", self._api, cause, _LONGEST_WAIT // 60)
            self._next_request = time.monotonic() + pause
            waited += pause

    def _get(self, label: str) -> tuple[dict[str, Any], int]:
        """The reply, and the seconds to pause if it says that the server is busy."""
        query = {"action": "wbsearchentities", "search": label, "language": "en", "limit": 20, "format": "json"}
        if self._heeds_lag:
            query["maxlag"] = 5
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self._interval
        try:
            response = self._session.get(self._api, params=query, timeout=30)
            response.raise_for_status()
            reply = response.json()
        except requests.RequestException as error:
            raise self._failure(label, type(error).__name__) from None
        asked = response.headers.get("Retry-After", "")
        pause = int(asked) if asked.isdigit() else 5
        return reply, min(max(pause, 1), _LONGEST_PAUSE)

    def _failure(self, label: str, cause: str) -> RunError:
        return RunError(f"{self._api} failed to look up {label!r} ({cause}); run again to go on")

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # Copies of a program share one rate limit.
        return self


def _hits(found: list[dict[str, Any]]) -> list[Hit]:
    return [
        Hit(hit["id"], hit.get("label", ""), hit.get("description", ""), hit.get("match", {}).get("text", ""))
        for hit in found
    ]
