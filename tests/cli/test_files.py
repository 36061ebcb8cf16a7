"""Pipes, encodings, and what a command may write over."""

import io
import json
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from ..conftest import read, write

FORMS = "(JOIN geo.town.mayor Ann Lee)\n(JOIN geo.town.mayor Bo Ek)\n"
GOLD = "subject,relation,object\nAndorra,CountryHasOfficialLanguage,Català\n"
PREDICTED = '{"SubjectEntity": "Andorra", "Relation": "CountryHasOfficialLanguage", "ObjectEntities": ["Català"]}\n'
COMPILE = "compile kqg_cot --method template"
OPTIMIZE = "optimize lmkbc --method prior"


@pytest.fixture(params=["-", "descriptor"])
def piped(request, monkeypatch):
    @contextmanager
    def pipe(text):
        reading, writing = os.pipe()
        os.write(writing, text.encode())
        os.close(writing)
        with io.TextIOWrapper(os.fdopen(reading, "rb")) as stream:
            monkeypatch.setattr("sys.stdin", stream)
            yield "-" if request.param == "-" else f"/dev/fd/{reading}"

    return pipe


def test_predict_reads_a_pipe_and_resumes_only_the_same_rows(cli, piped):
    cli(f"{COMPILE} --out program.json")
    with piped(FORMS) as name:
        cli(f"predict program.json {name} --out out.jsonl --limit 1")
    with piped(FORMS.replace("Bo", "Cy")) as name:
        assert "another program, input" in cli(f"predict program.json {name} --out out.jsonl", 2).err
    with piped(FORMS + "(JOIN") as name:
        assert f"{name}, row 3" in cli(f"predict program.json {name} --out out.jsonl", 2).err
    with piped(FORMS) as name:
        cli(f"predict program.json {name} --out out.jsonl")
    assert len(read("out.jsonl")) == 2


@pytest.mark.parametrize(
    "command", ["evaluate {} gold.csv", "export {} --out out.csv", "report program.json {} gold.csv --out out.csv"]
)
def test_other_commands_read_a_pipe_as_a_file(cli, piped, command):
    write("gold.csv", GOLD)
    cli(f"{OPTIMIZE} --out program.json")
    write("out.csv", "")
    expected = cli(command.format(write("p.jsonl", PREDICTED))).out, Path("out.csv").read_bytes()
    with piped(PREDICTED) as name:
        assert (cli(command.format(name)).out, Path("out.csv").read_bytes()) == expected


def test_encoding_is_not_applied_to_our_own_files(cli):
    write("gold.csv", GOLD.encode("cp1252"))
    cli(f"export {write('p.jsonl', PREDICTED)} --out p.csv")
    for name in ("p.jsonl", "p.csv"):
        assert json.loads(cli(f"evaluate {name} gold.csv --encoding cp1252 --json").out)["f1"] == 1
    write("old.jsonl", PREDICTED.encode("cp1252"))
    assert "save it as UTF-8" in cli("evaluate old.jsonl gold.csv --encoding cp1252", 2).err


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("export p.jsonl --out", "gold.jsonl"),
        ("report program.json --out", "index.html"),
        ("compare kqg_cot --methods template --limit 2 --no-meteor --plot", "figure.svg"),
    ],
)
def test_only_a_commands_own_output_is_replaced(cli, command, name):
    write("p.jsonl", PREDICTED)
    cli(f"{OPTIMIZE} --out program.json")
    write(name, PREDICTED)
    assert "pass --overwrite" in cli(f"{command} {name}", 2).err
    assert Path(name).read_text("utf-8") == PREDICTED
    cli(f"{command} {name} --overwrite")
    cli(f"{command} {name}")
    write(name, Path(name).read_bytes() + b"my edit")
    assert "has changed" in cli(f"{command} {name}", 2).err


def test_a_replaced_program_is_kept(cli):
    versions = []
    for command in (OPTIMIZE, f"{OPTIMIZE} --relations CompoundHasParts", COMPILE, OPTIMIZE):
        cli(f"{command} --out program.json")
        versions.append(Path("program.json").read_bytes())
    assert [Path(f"program.backup{number}.json").read_bytes() for number in (1, 2, 3)] == versions[:3]


@pytest.mark.parametrize("command", [COMPILE, OPTIMIZE])
def test_what_is_no_program_is_not_replaced_by_one(cli, command):
    assert "not a compiled program" in cli(f"{command} --out {write('notes.json', '[1]')}", 2).err
    assert Path("notes.json").read_text() == "[1]"


@pytest.mark.parametrize("out", ["forms.txt/sub/out.json", "x" * 250, "pipe", "-"], ids=["file", "long", "pipe", "-"])
@pytest.mark.parametrize("command", ["compile kqg_cot", "optimize lmkbc", "predict program.json forms.txt"])
def test_an_unwritable_output_is_found_before_any_call(cli, serve, writer, command, out):
    writer.save("program.json")
    write("forms.txt", FORMS)
    os.mkfifo("pipe")
    server = serve()
    assert out in cli(f"{command} --out {out} {server.options}", 2).err
    assert not server.requests
