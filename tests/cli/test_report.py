import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from kbprompt.data import starter_facts, starter_questions

from ..conftest import write

MARKUP = "<script>document.title='broken'</script><img src=x>"


@pytest.fixture
def opened():
    """Opens report.html in Chromium, and checks afterwards that it fetched nothing and raised nothing."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error))
        url = Path("report.html").resolve().as_uri()
        yield lambda: (page.goto(url), page)[1]
        assert events == [url] and page.title().startswith("kbprompt")


def report(cli, options, program, rows):
    program.save("program.json")
    write("gold.jsonl", [row.toDict() for row in rows])
    cli(f"predict program.json gold.jsonl --out p.jsonl {options}")
    cli("report program.json p.jsonl gold.jsonl")


def found(page, words):
    page.fill("#search", words)
    return page.locator("#rows tbody tr:visible").all_inner_texts()


def test_questions(cli, serve, writer, opened):
    rows = starter_questions()[::5]
    report(cli, serve().options, writer, [rows[0].copy(names={"e1": MARKUP}), *rows[1:]])
    page = opened()
    assert page.locator("#map circle[stroke]").count() == page.locator("#demonstrations tr").count() == 6
    assert page.locator("#structures tr").count() > 10
    [row] = found(page, "script broken")
    assert MARKUP in row and "Subgraph1" in row


def test_generated_questions_need_no_program(cli, opened):
    rows = [row.toDict() | {"split": "train", "status": "template"} for row in starter_questions()[:6]]
    rows[4] |= {"split": "test", "status": "unsure", "answers": ["urn:x"], "answer_labels": [MARKUP]}
    write("qa.jsonl", rows)
    cli("report qa.jsonl")
    page = opened()
    assert page.locator("h2").first.inner_text() == "To review"
    assert any(MARKUP in text and "unsure" in text for text in page.locator("#review tr").all_inner_texts())
    assert [text.split() for text in page.locator("#splits tr").all_inner_texts()] == [["test", "1"], ["train", "5"]]
    assert all(page.locator(f"#covered-{kind} tr").count() for kind in ("classes", "relations", "structures"))
    assert len(found(page, "script broken")) == 1


def test_facts_need_their_program(cli):
    write("p.jsonl", [starter_facts()[0].toDict()])
    assert "needs their program" in cli("report p.jsonl", 2).err


def test_facts(cli, serve, ensemble, opened):
    rows = starter_facts()[::4]
    report(cli, serve().options, ensemble, [*rows, rows[0].copy(subject=MARKUP, objects=["Something"])])
    page = opened()
    assert page.locator("#relations tr").count() == page.locator(".heat tr").count() == 7
    assert page.locator("#thresholds svg").count() == 12 and page.locator("#calibration circle").count() > 0
    assert any("Peru" in text and "known" in text for text in found(page, "chile"))
    assert MARKUP in (first := found(page, "script")[0]) and "right" in first


@pytest.mark.parametrize("command", ["compile kqg_cot --method template", "optimize lmkbc --method prior"])
def test_a_program_alone(cli, command):
    cli(f"{command} --out program.json")
    cli("report program.json")
    assert "No model" in Path("report.html").read_text()
