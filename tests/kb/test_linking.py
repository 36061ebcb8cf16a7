import json
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest

from kbprompt.errors import InputError, RunError
from kbprompt.kb.linking import Entity, Hit, Linker
from kbprompt.kb.wikidata import Wikidata

from ..conftest import read, write
from ..fakes import FakeModel, serving

CONTACT = "me@example.org"
FOUND = (200, {"search": [{"id": "Q1", "label": "Oslo"}]}, {})


@contextmanager
def wikidata(*replies, per_minute=60_000):
    """A client of a server that gives these replies in turn, and the last one from then on."""
    seen = []

    def respond(handler, _):
        seen.append((parse_qs(urlsplit(handler.path).query), handler.headers["User-Agent"], time.monotonic()))
        return replies[min(len(seen), len(replies)) - 1]

    with serving(respond) as url:
        yield Wikidata(CONTACT, api=url, per_minute=per_minute), seen


def real(data, name, **headers):
    return 200, (data / "wikidata" / name).read_bytes(), headers


def test_real_replies_are_read_and_cached(data):
    with wikidata(real(data, "wbsearchentities-abc.json"), real(data, "wbsearchentities-empty.json")) as (client, seen):
        assert client.search("abc")[0] == Hit(
            "Q169889", "American Broadcasting Company", "American broadcast television network", "ABC"
        )
        assert client.search("nothing") == client.search("nothing") == []
        linker = Linker([], own={}, elsewhere={}, object_types=["television network"], search=client)
        assert linker.link("abc").id == "Q169889"
    [(query, agent, _), _] = seen
    assert query["search"] == ["abc"] and query["language"] == ["en"] and CONTACT in agent


def test_lag_and_rate_limits_are_waited_out(data):
    busy = (429, b"<html>", {"Retry-After": "1", "Content-Type": "text/html"})
    with wikidata(real(data, "error-maxlag-full.json", **{"Retry-After": "1"}), busy, FOUND) as (client, seen):
        assert client.search("Oslo")[0].id == "Q1"
    assert seen[1][2] - seen[0][2] >= 0.95 and seen[2][2] - seen[1][2] >= 0.95


def test_an_outage_is_an_error_and_is_not_cached(data):
    with wikidata(real(data, "error.json"), (200, b"<html>", {}), *[(503, {}, {})] * 5, FOUND) as (client, _):
        for _ in range(3):
            with pytest.raises(RunError, match="failed to look up 'Oslo'"):
                client.search("Oslo")
        assert client.search("Oslo")[0].id == "Q1"


def test_requests_are_spaced_and_need_a_contact():
    with wikidata(FOUND, per_minute=300) as (client, seen):
        client.search("a"), client.search("b")
    assert seen[1][2] - seen[0][2] >= 0.15
    with pytest.raises(InputError, match="contact"):
        Wikidata("nobody")


class Hits(list):
    def search(self, label):
        return self


RIVER = "river in Asia"


@pytest.mark.parametrize(
    ("hits", "id"),
    [
        ([Hit("Q1", "Jordan Henderson"), Hit("Q2", "Jordan")], "Q2"),
        ([Hit("Q1", "Jordan", "country"), Hit("Q2", "Jordan River", RIVER)], "Q2"),
        ([Hit("Q1", "Jordan", "Wikimedia disambiguation page"), Hit("Q2", "Jordan")], "Q2"),
        ([Hit("Q1", "Jordan", "river in Utah"), Hit("Q7", "Jordan", "river")], "Q7"),
        ([Hit("Q40", "Jordan", RIVER), Hit("Q400000", "Jordan", "river in Utah")], "Q40"),
        ([Hit("Q40", "Jordan", RIVER), Hit("Q50", "Jordan", "river in Utah")], ""),
        ([Hit("Q810", "Jordan", "country in Asia")], ""),
        ([Hit("Q810", "Jordan", "country on the river of that name")], ""),
        ([Hit("Q1", "Jordan Creek", "river in Iowa")], ""),
        ([Hit("Q1", "Jordanian dinar")], ""),
    ],
)
def test_a_search_gives_the_right_id_or_none(hits, id):
    linker = Linker([Entity("Yarden", "Q7")], own={}, elsewhere={}, object_types=["river"], search=Hits(hits))
    assert linker.link("Jordan").id == id


@pytest.mark.parametrize(
    ("label", "id"), [("Paris, Texas", "Q830149"), ("Paris (France)", "Q90"), ("Paris, Ontario", ""), ("Paris", "Q90")]
)
def test_a_qualifier_must_be_in_the_description(label, id):
    hits = Hits([Hit("Q90", "Paris", "capital of France"), Hit("Q830149", "Paris", "city in Texas")])
    assert Linker([Entity("Paris", "Q90")], own={}, elsewhere={}, search=hits).link(label).id == id


@pytest.mark.parametrize(
    ("known", "label"),
    [
        ("Paris", "Paris, Texas"),
        ("Cambridge", "Cambridge (Massachusetts)"),
        ("Type 1 diabetes", "Type 2 diabetes"),
        ("Type 1 diabetes", "diabetes"),
        ("South Sudan", "Sudan"),
        ("Hepatitis A", "Hepatitis"),
        ("Henry VIII of England", "Henry VII of England"),
        ("Slovenia", "Slovakia"),
    ],
)
def test_a_similar_name_is_another_thing(known, label):
    linker = Linker([Entity(known, "Q1")], own={}, elsewhere={}, question="Which one is {subject} known for?")
    assert linker.link(label) == Entity(label)


def test_known_namesakes_give_no_id():
    linker = Linker([Entity("Springfield", "Q1"), Entity("Springfield", "Q2")], own={}, elsewhere={})
    assert (linker.link("Springfield").id, linker.link("Springfield", "Q2").id) == ("", "Q2")


def test_own_links_go_first_and_the_questions_words_may_be_left_out():
    prizes = [Entity("Nobel Prize in Physics", "Q1"), Entity("Nobel Peace Prize", "Q2")]
    question = "Which Nobel Prize did {subject} win?"
    linker = Linker(prizes, own={"nobel peace prize": "mine"}, elsewhere={}, question=question)
    labels = ("physics", "Nobel Prize for Physics", "The Nobel Peace Prize", "Nobel", "Oscar")
    assert [linker.link(label).id for label in labels] == ["Q1", "Q1", "mine", "", ""]


def test_linking_through_the_command_line(cli, serve):
    options = serve(FakeModel(lambda prompt: json.dumps(["Oslo", "Bergen", "None", "Nowhere"]))).options
    write("own.toml", '[[relation]]\nname = "Towns"\nquestion = "Which towns are in {subject}?"')
    cli(f"optimize lmkbc --catalogue own.toml --links {write('ids.csv', 'label,id' + chr(10) + 'bergen,B7')} {options}")
    searched = []
    with serving(lambda handler, _: searched.append(handler.path) or FOUND) as url:
        command = (
            f"predict compiled/lmkbc.json {write('in.csv', 'subject' + chr(10) + 'Norway')} --out p.jsonl {options}"
        )
        assert "33.3% unlinked" in cli(f"{command} --wikidata {CONTACT} --wikidata-api {url}").out
    assert {fact["label"]: fact["id"] for fact in read("p.jsonl")[0]["Facts"]} == {
        "Oslo": "Q1",
        "Bergen": "B7",
        "Nowhere": None,
    }
    assert len(searched) == 2


@pytest.mark.parametrize(
    ("known", "label"), [("Mexico City", "Mexico"), ("Quebec", "Quebec City"), ("Washington", "Washington State")]
)
def test_a_settlement_is_not_the_region_of_its_name(known, label):
    hits = Hits([Hit("Q1", known, "city")])
    linker = Linker([Entity(known, "Q1")], own={}, elsewhere={}, object_types=["city", "state"], search=hits)
    assert linker.link(label) == Entity(label)


def test_a_qualifier_is_a_whole_phrase():
    linker = Linker([], own={}, elsewhere={}, search=Hits([Hit("Q1", "Charleston", "capital of West Virginia, USA")]))
    assert [linker.link(f"Charleston, {state}").id for state in ("Virginia", "West Virginia")] == ["", "Q1"]
