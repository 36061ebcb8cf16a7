"""Searching Wikidata for labels, politely."""

import json
import sqlite3
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from ..errors import InputError, RunError
from ..paths import default_cache_dir
from .linking import Hit

API = "https://www.wikidata.org/w/api.php"
_ATTEMPTS = 5
_LONGEST_PAUSE = 120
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
        folder = Path(cache_dir or default_cache_dir())
        folder.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(folder / "wikidata.sqlite", 60, isolation_level=None, check_same_thread=False)
        self._db.execute("CREATE TABLE IF NOT EXISTS hits (api, label, hits, PRIMARY KEY (api, label))")

    def search(self, label: str) -> Sequence[Hit]:
        """Items whose English label or alias begins with `label`. An outage raises `RunError`."""
        if not label.strip() or len(label) > _LONGEST_LABEL:
            return []
        with self._lock:
            row = self._db.execute("SELECT hits FROM hits WHERE api = ? AND label = ?", (self._api, label)).fetchone()
            found = json.loads(row[0]) if row else self._request(label)
            if not row:
                self._db.execute("INSERT OR REPLACE INTO hits VALUES (?, ?, ?)", (self._api, label, json.dumps(found)))
        return [
            Hit(hit["id"], hit.get("label", ""), hit.get("description", ""), hit.get("match", {}).get("text", ""))
            for hit in found
        ]

    def _request(self, label: str) -> list[dict[str, Any]]:
        query = {"action": "wbsearchentities", "search": label, "language": "en", "limit": 20, "format": "json"}
        cause = "the reply holds no results"
        for _ in range(_ATTEMPTS):
            time.sleep(max(0.0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + self._interval
            try:
                response = self._session.get(self._api, params=query | {"maxlag": 5}, timeout=30)
                response.raise_for_status()
                reply = response.json()
            except requests.RequestException as error:
                cause = type(error).__name__
                break
            # Errors arrive with status 200.
            if "error" not in reply and isinstance(reply.get("search"), list):
                return reply["search"]
            if (cause := reply.get("error", {}).get("code", cause)) not in _PASSING_ERRORS:
                break
            pause = response.headers.get("Retry-After", "")
            self._next_request += min(int(pause) if pause.isdigit() else 5, _LONGEST_PAUSE)
        raise RunError(f"{self._api} failed to look up {label!r} ({cause}); run again to go on")

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # Copies of a program share one rate limit.
        return self
