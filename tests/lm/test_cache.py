import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from dspy.utils.exceptions import LMServerError

from kbprompt.errors import RunError
from kbprompt.lm import connect, database
from kbprompt.lm.cache import ReplyCache
from kbprompt.lm.jobs import Job

from ..conftest import write
from ..fakes import FakeModel
from .asking import LIST, ask, paris


def execute(statement, *values):
    with closing(sqlite3.connect("cache/replies.sqlite", isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


def old_row(text):
    return json.dumps({"text": text, "truncated": False, "tokens": [], "alternatives": []})


def test_keys_are_those_of_earlier_versions():
    identity = connect("llama2-70b").engine.backend.identity
    key = ReplyCache(Path("cache"), identity)._key(Job((("user", "a"),), list_limit=3))
    assert key.hex() == "aa44c04b39bf138642ffdc6dcfb1f4f66b0aab8d07e2f20d6e0b7717a813026e"


@pytest.mark.parametrize(
    "row", ['{"text": "Par', b"\xff\x00", "[]", "null", '{"text": 3}', old_row(" \n"), old_row(' ["Par')]
)
def test_a_damaged_blank_or_aborted_row_is_replaced(serve, row):
    server = serve(FakeModel(paris))
    lm = connect("hosted_vllm/x", api_base=server.url)
    ask(lm, **LIST)
    execute("UPDATE replies SET reply = CAST(? AS TEXT)", row)
    assert ask(lm, **LIST).text == ask(lm, **LIST).text == ' ["Paris"]'
    assert len(server.requests) == 2


def test_a_sound_old_row_is_reused(serve):
    server = serve(FakeModel(paris))
    ask(connect("hosted_vllm/x", api_base=server.url), **LIST)
    execute("UPDATE replies SET reply = ?", old_row(' ["Old"]'))
    lm = connect("hosted_vllm/x", api_base=server.url)
    assert (ask(lm, **LIST).text, lm.engine.dropped) == (' ["Old"]', {"logprobs"})


@pytest.mark.parametrize("name", ["hosted_vllm/x", "openai/x"])
@pytest.mark.parametrize("replicas", [1, 2])
def test_an_aborted_reply_is_retried_and_never_kept(serve, name, replicas):
    replies = iter([(' ["Par', {"finish_reason": "abort"})] * 2 * replicas + [("x", {"finish_reason": "error"}), "ok"])
    write("presets.toml", f'[twice]\nmodel = "{name}"\nattempts = 2')
    lm = connect("twice", api_base=[serve(FakeModel(lambda _: next(replies))).url for _ in range(replicas)])
    with pytest.raises(LMServerError, match="broke off"):
        ask(lm)
    assert execute("SELECT * FROM replies") == []
    assert ask(lm).text == "ok"


@pytest.mark.parametrize("blank", ["", "  ", "<think>Hm</think>"])
def test_a_blank_reply_is_not_kept(serve, blank):
    replies = iter([blank, "Paris"])
    lm = connect("openai/x", api_base=serve(FakeModel(lambda _: next(replies))).url)
    ask(lm)
    assert execute("SELECT * FROM replies") == []
    assert ask(lm).text == "Paris"


def test_a_read_only_cache_is_still_read(serve, monkeypatch, caplog):
    server = serve(FakeModel(paris))
    ask(connect("hosted_vllm/x", api_base=server.url))
    execute("PRAGMA wal_checkpoint")
    # File modes would not stop root.
    opened = database._connect
    monkeypatch.setattr(database, "_connect", lambda uri: opened(uri if "?" in uri else f"{uri}?mode=ro"))
    lm = connect("hosted_vllm/x", api_base=server.url)
    assert [ask(lm).text, ask(lm, "New").text, ask(lm, "Newer").text] == [' ["Paris"]'] * 3
    assert (lm.engine.meter.used.cache_hits, caplog.text.count("new replies are not kept")) == (1, 1)


def test_a_cache_that_cannot_be_opened_is_done_without(serve, caplog):
    Path("cache/replies.sqlite").mkdir(parents=True)
    assert ask(connect("hosted_vllm/x", api_base=serve(FakeModel(paris)).url)).text == ' ["Paris"]'
    assert "new replies are not kept" in caplog.text


def test_a_file_that_is_no_cache_is_named_and_left_alone():
    Path("cache").mkdir()
    file = write("cache/replies.sqlite", "something else" * 100)
    with pytest.raises(RunError, match=r"replies\.sqlite.*--cache-dir"):
        connect("llama2-70b")
    assert file.read_text() == "something else" * 100
