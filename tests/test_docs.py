"""Runs each page's `sh` and `python` blocks in order, against a fake model. `<!-- NAME -->` saves a block as a file."""

import re
import shutil

import dspy
import pytest

from kbprompt.data import STARTER

from .conftest import ROOT, write

PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ["generate", "questions", "facts", "documents", "reuse", "models"]),
]
BLOCK = re.compile(r"(?:<!-- (\S+) -->\n)?```(\w+)\n(.*?)```", re.S)


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, cli, serve, monkeypatch):
    url = serve().url
    write(
        "presets.toml",
        "".join(
            f'["{name}"]\nmodel = "hosted_vllm/{name}"\napi_base = ["{url}"]\n'
            for name in ("fake", "gpt-4", "gpt-6.1-sol", "llama2-70b")
        ),
    )
    monkeypatch.setenv("KBPROMPT_LM", "fake")
    shutil.copytree(STARTER, "data/starter")
    if page in ("docs/reuse.md", "docs/models.md"):
        cli("compile kqg_cot"), cli("optimize lmkbc --relations CountryBordersCountry")
    ran, scope = 0, {"__name__": "example"}
    try:
        for file, language, text in BLOCK.findall((ROOT / page).read_text("utf-8")):
            if file:
                write(file, text)
            elif language == "python":
                exec(text, scope)
                ran += 1
            elif language == "sh":
                for command in re.findall(r"^(?:python run.py|kbprompt) ([^#\n]*)", text.replace("\\\n", " "), re.M):
                    cli(command)
                    ran += 1
    finally:
        dspy.configure(lm=None)
    assert ran >= 2


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
