"""Documents from each kind of file, and their passages."""

import itertools
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.data import Document, DocumentIndex, read_documents
from kbprompt.data.documents.html import read_html
from kbprompt.data.documents.markdown import read_markdown
from kbprompt.data.documents.splitting import MAX_PASSAGE, split
from kbprompt.errors import InputError

from .pdfs import write_pdf


def read(name, content, encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (document,) = read_documents(name, encoding)
    return document


def texts(document):
    return [passage.text for passage in split(document)]


def test_text_is_as_python_reads_it():
    document = read("a.txt", "\ufeffAmber Tern\r\n\r\nBuilt in Málaga.\r\n")
    assert (document.name, document.title) == ("a.txt", "Amber Tern")
    assert document.text == "Amber Tern\n\nBuilt in Málaga.\n"
    assert read("b.txt", "Málaga.".encode("cp1252"), "cp1252").text == "Málaga."


def test_a_wrapped_first_line_is_no_title():
    assert read("amber_tern-2.txt", "She was built by a yard that\nhas since closed.").title == "amber tern 2"


def test_markdown():
    text = '---\nurl: "https://example.org/a"\n---\n# The *Tern*\n'
    text += "## Engines\n\nTwo.\n\n```\n# code\n```\n\nHull\n----\nSteel."
    document = read("a.md", text)
    assert (document.text, document.address) == (text, "https://example.org/a")
    assert [(passage.heading, passage.text) for passage in split(document)] == [
        ("The Tern > Engines", "# The *Tern*\n## Engines\n\nTwo.\n\n```\n# code\n```"),
        ("The Tern > Hull", "Hull\n----\nSteel."),
    ]


def test_html_gives_what_a_reader_sees():
    page = """<title>Tern &amp; Co</title><meta property="og:url" content="https://example.org/t">
    <style>p {}</style><nav>Home</nav><h1>Tern</h1><script>no()</script><!-- no -->
    <p>She <b>is</b>
       a fer<i>ry</i>.<span hidden>no</span><span style="color: red; display: none">no</span></p>
    <h2>Facts</h2><table><tr><th>Length<td><p>84 m</p><tr><th>Yards<td>One<br>Two</table>
    <ul><li>Cars<li><a href=x>Bikes</a></ul><dl><dt>Flag</dt> <dd>Vey</dd><dt>Port<dd>Ellery</dl>"""
    document = read("a.html", page)
    assert document.text == (
        "Tern\n\nShe is a ferry.\n\nFacts\n\nLength | 84 m\nYards | One; Two"
        "\n\n- Cars\n- Bikes\n\nFlag | Vey\nPort | Ellery"
    )
    assert document.address == "https://example.org/t"
    assert [passage.heading for passage in split(document)] == ["Tern & Co", "Tern & Co > Facts"]


@pytest.mark.parametrize(
    "meta", ['<meta charset="iso-8859-1">', '<meta http-equiv="Content-Type" content="text/html; charset=cp1252">']
)
def test_html_declares_its_charset(meta):
    assert read("a.html", f"{meta}<p>“Málaga”".encode("cp1252")).text == "“Málaga”"


def test_deep_html():
    assert read("a.html", "<div>" * 3000 + "Deep.").text == "Deep."


def test_pdf_passages_keep_to_their_pages():
    first = ["The ferry was built at a yard on the coast and was then", "launched in 1987.", "It has a ramp and"]
    write_pdf("a.pdf", [first, [], ["two decks."]], title="Amber Tern")
    (document,) = read_documents("a.pdf")
    assert [(passage.page, passage.heading, passage.text) for passage in split(document)] == [
        (1, "Amber Tern", "\n".join(first)),
        (3, "Amber Tern", "two decks."),
    ]
    assert DocumentIndex("a.pdf").problems == ["a.pdf: no text on page 2 (scanned or blank); the other pages are read"]


def test_a_pdf_that_opens_without_a_password_is_read():
    write_pdf("Amber_Tern.pdf", [["Built in 1987."]], title="Microsoft Word - x.doc", password="")
    assert read_documents("Amber_Tern.pdf")[0][1:3] == ("Built in 1987.", "Amber Tern")


def test_json_lines():
    line = json.dumps({"Title": 1984, "text": "A novel.\r\n", "url": "https://example.org/n"})
    assert read("a.jsonl", f"\ufeff{line}\r\n\r\n", "cp1252")[:4] == (
        "1984",
        "A novel.\r\n",
        "1984",
        "https://example.org/n",
    )


def test_each_problem_is_named_on_every_run():
    Path("d").mkdir()
    files = {
        "bad.jsonl": b'{"title": "A", "text": "Fine."}\n{"title"\n[]\n{"title": "B"}\n{"title": "\xe9"}\n',
        "broken.pdf": b"%PDF-1.4 nothing",
        "empty.md": b"\n",
        "latin.txt": b"M\xe1laga",
        "scripts.html": b"<script>1</script>",
        "sheet.docx": b"PK",
        "wide.txt": "Wide".encode("utf-16-le"),
    }
    for name, content in files.items():
        Path("d", name).write_bytes(content)
    write_pdf("d/locked.pdf", [["Secret."]], password="key")
    write_pdf("d/scan.pdf", [[]])
    os.mkfifo("d/pipe.txt")
    Path("d/link.txt").symlink_to("nowhere")
    expected = [
        "d/bad.jsonl: line 2: not valid JSON",
        "d/bad.jsonl: line 3: expected an object",
        "d/bad.jsonl: line 4: `text` is missing",
        "d/bad.jsonl: line 5: not UTF-8",
        "d/broken.pdf: not a readable PDF",
        "d/empty.md: the file is empty",
        "d/latin.txt: not utf-8 text",
        "d/locked.pdf: the PDF is encrypted",
        "d/pipe.txt: not a regular file",
        "d/scan.pdf: the PDF has no text",
        "d/scripts.html: the file has no text",
        "d/sheet.docx: unsupported",
        "d/wide.txt: holds NUL",
        "d/link.txt: No such file",
    ]
    for changed in (1, 0):
        index = DocumentIndex("d")
        assert (index.documents, index.changed) == (1, changed)
        assert [problem[: len(start)] for problem, start in zip(index.problems, expected, strict=True)] == expected


def test_folders_are_walked_once_without_hidden_files():
    for name in ("d/a.txt", "d/in/b.md", "d/.c.txt", "d/.git/e.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("Text.")
    Path("d/in/loop").symlink_to("..")
    assert [document.name for document in read_documents(["d", "d/a.txt"])] == ["d/a.txt", "d/in/b.md"]


@pytest.mark.parametrize("reader", [read_documents, DocumentIndex])
def test_nothing_to_read_is_an_error(reader):
    Path("a.txt").touch()
    for paths, message in [
        ("b.txt", "No such file"),
        ("", "No such file"),
        ([], "no documents"),
        ("a.txt", "is empty"),
    ]:
        with pytest.raises(InputError, match=message):
            reader(paths)
    with pytest.raises(InputError, match="unknown encoding"):
        reader("a.txt", encoding="klingon")


def test_short_paragraphs_stand_alone_and_fragments_do_not():
    text = (
        "Geography\n\nCoastline: 853 km.\n\nLand boundaries: Chad 1,403 km.\n\nIts ports are:\n\n- Suakin.\n\n- Osaif."
    )
    assert texts(Document("d", text)) == [
        "Geography\n\nCoastline: 853 km.",
        "Land boundaries: Chad 1,403 km.\n\nIts ports are:\n\n- Suakin.\n\n- Osaif.",
    ]


def test_a_long_paragraph_is_split_with_a_sentence_of_overlap():
    sentences = [f"Ship {number} of J. Smith left St. Ives for the U.S. Navy at dawn." for number in range(70)]
    pieces = texts(Document("d", " ".join(sentences)))
    assert len(pieces) == 3
    assert all(piece.startswith("Ship") and piece.endswith("dawn.") for piece in pieces)
    for first, second in itertools.pairwise(pieces):
        assert second.startswith(first[first.rindex("Ship") :])


PARTS = [
    "\n",
    "\n\n",
    "\r\n",
    " ",
    ". ",
    "。",
    "# ",
    "- ",
    ":",
    "<p>",
    "<h2>",
    "<td>",
    "---\n",
    "Word " * 90,
    "x" * 900,
]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=8), max_size=40).map("".join), st.integers(0, 3000))
def test_passages_are_at_their_offsets_and_cover_the_text(text, page_break):
    paged = Document("d", text, pages=(0, min(page_break, len(text))))
    for document in (Document("d", text), paged, read_markdown("d", text), read_html("d", text)):
        covered = set(range(document.body))
        for passage in split(document):
            end = passage.start + len(passage.text)
            assert document.text[passage.start : end] == passage.text
            assert 0 < len(passage.text) <= MAX_PASSAGE
            assert not any(passage.start < start < end for start in document.pages)
            covered.update(range(passage.start, end))
        assert all(letter.isspace() or at in covered for at, letter in enumerate(document.text))
