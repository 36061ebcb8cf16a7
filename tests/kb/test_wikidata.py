import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from kbprompt.errors import RunError
from kbprompt.kb.wikidata import Wikidata

from ..fakes import serving

CONTACT = "someone@example.org"
FOUND = (200, {"search": [{"id": "Q585", "label": "Oslo"}]}, {})


def lagged(kind):
    return 200, {"error": {"code": "maxlag", "lag": 21, "type": kind}}, {"Retry-After": "5"}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Time passes only while the client sleeps."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr("kbprompt.kb.wikidata.time", clock)
    return clock


def test_a_lagging_database_is_waited_for(clock, caplog):
    with serving(lambda *_: lagged("db") if clock.now < 21 else FOUND) as url:
        assert Wikidata(CONTACT, api=url).search("Oslo")[0].id == "Q585"
    assert clock.now == 25
    assert caplog.text.count("is busy") == 1


def test_the_query_services_lag_does_not_hold_up_a_search(clock):
    with serving(lambda handler, _: lagged("wikibase-queryservice") if "maxlag" in handler.path else FOUND) as url:
        client = Wikidata(CONTACT, api=url)
        assert client.search("Oslo")[0].id == client.search("Christiania")[0].id == "Q585"
    assert clock.now == pytest.approx(5 + 1 / 3)


def test_the_wait_has_an_end(clock):
    with serving(lambda *_: lagged("db")) as url, pytest.raises(RunError, match="maxlag"):
        Wikidata(CONTACT, api=url).search("Oslo")
    assert clock.now == 900


@pytest.mark.parametrize("row", ['[{"id', "[3]", "[{}]"])
def test_a_damaged_row_is_looked_up_again(row):
    with serving(lambda *_: FOUND) as url:
        client = Wikidata(CONTACT, api=url)
        client.search("Oslo")
        with closing(sqlite3.connect("cache/wikidata.sqlite", isolation_level=None)) as db:
            db.execute("UPDATE hits SET hits = ?", (row,))
        assert client.search("Oslo")[0].id == "Q585"


def test_a_cache_that_cannot_be_written_is_done_without():
    Path("cache/wikidata.sqlite").mkdir(parents=True)
    with serving(lambda *_: FOUND) as url:
        assert Wikidata(CONTACT, api=url).search("Oslo")[0].id == "Q585"
