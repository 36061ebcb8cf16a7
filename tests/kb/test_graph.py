import gzip
import json
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pyoxigraph
import pytest
import requests

from kbprompt.errors import InputError, RunError
from kbprompt.kb.forms.sampling import sample
from kbprompt.kb.graph import QueryTimeout, client, embedded, endpoint, learn_schema, names_in, open_graph

from ..conftest import write
from .test_sampling import EX, HEAD, company

TRIPLE = '<http://ex.org/a> <http://ex.org/p> "é"'
XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:ex="http://ex.org/">\n'
DESCRIPTION = '<rdf:Description rdf:about="http://ex.org/a"><ex:p>é</ex:p></rdf:Description>\n'
FILES = {
    "g.ttl": HEAD + ':a :p "é" .',
    "g.nt": TRIPLE + " .\n",
    "g.nq": f"{TRIPLE} <http://ex.org/one> .\n{TRIPLE} <http://ex.org/two> .\n",
    "g.trig": HEAD + ':one { :a :p "é" } :two { :a :p "é" }',
    "g.rdf": XML + DESCRIPTION + "</rdf:RDF>",
    "g.owl": HEAD + ':a :p "é" .',
    "g.jsonld": '{"@context": {"@vocab": "http://ex.org/"}, "@id": "http://ex.org/a", "p": "é"}',
}
EVERYTHING = "SELECT ?s ?p ?o WHERE { ?s ?p ?o }"
PEOPLE = "SELECT DISTINCT ?s WHERE { ?s a <http://ex.org/Person> }"


class Server(ThreadingHTTPServer):
    """An endpoint over `company()`. Each of its `faults` is a reply that it sends once, before any true one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/sparql"
        self.store = pyoxigraph.Store()
        self.store.load(company(), pyoxigraph.RdfFormat.TURTLE)
        self.faults = []
        self.requests = []
        self.cap = None
        self.ignores_offsets_unless_sorted = False
        self.is_stalled = False
        self.closing = threading.Event()

    def reply(self, query):
        if self.is_stalled:
            self.closing.wait()
        if self.faults:
            return self.faults.pop(0)
        if self.ignores_offsets_unless_sorted and "ORDER BY" not in query:
            query = query.replace(f"OFFSET {self.cap}", "OFFSET 0")
        results = json.loads(self.store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON))
        if "results" in results:
            results["results"]["bindings"] = results["results"]["bindings"][: self.cap]
        return 200, {}, json.dumps(results)

    def handle_error(self, request, client_address):
        """A client that has timed out is gone."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(urlsplit(self.path).query)

    def do_POST(self):
        self.answer(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def answer(self, encoded):
        fields = parse_qs(encoded)
        self.server.requests.append((fields, self.headers))
        status, headers, body = self.server.reply(fields["query"][0])
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.001)
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client would have waited."""
    waited = []
    monkeypatch.setattr(client, "time", type("Clock", (), {"sleep": waited.append, "monotonic": lambda: 0.0}))
    return waited


@contextmanager
def oxigraph_server(file):
    program = shutil.which("oxigraph") or shutil.which("oxigraph", path=Path(sys.executable).parent)
    if not program:
        pytest.skip("Oxigraph's server is not installed")
    subprocess.run([program, "load", "--location", "store", "--file", file], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with subprocess.Popen([program, "serve-read-only", "--location", "store", "--bind", address]) as process:
        try:
            while process.poll() is None:
                try:
                    requests.get(f"http://{address}/", timeout=5)
                    break
                except requests.ConnectionError:
                    time.sleep(0.05)
            yield f"http://{address}/query"
        finally:
            process.terminate()


def rows(sources, query=EVERYTHING, **options):
    with open_graph(sources, **options) as graph:
        return graph.select(query, 1000)


def drawn(sources, count=60):
    with open_graph(sources) as graph:
        return [(row.sparql, row.answers, row.split) for row in sample(graph, learn_schema(graph), count).rows]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("ending", ["", ".gz"])
def test_reads_each_format_with_a_bom_and_merges_named_graphs(name, ending):
    content = FILES[name].encode("utf-8-sig")
    path = write(name + ending, gzip.compress(content) if ending else content)
    assert rows([path]) == [("<http://ex.org/a>", "<http://ex.org/p>", '"é"')]


def test_blank_nodes_of_two_files_stay_apart():
    assert len(rows([write(name, HEAD + "_:b :p 1 .") for name in ("a.ttl", "b.ttl")])) == 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.ttl", f"{TRIPLE} .\n\n<http://ex.org/a> <http://ex.org/p> .", r"g\.ttl, line 3: \. is not"),
        ("g.nt", f"{TRIPLE} .\n".encode() + f"{TRIPLE} .\n".encode("latin-1"), r"g\.nt, line 2: "),
        ("g.rdf", XML + DESCRIPTION, r"g\.rdf, line 3: no element found"),
        ("g.rdf", XML + DESCRIPTION + '<ex:T rdf:about="http://a b"/>\n\n</rdf:RDF>', r"g\.rdf, line 3: "),
        ("g.jsonld", '{\n"a": }', r"g\.jsonld, line 2: "),
        ("g.ttl.gz", gzip.compress(company().encode())[:300], r"g\.ttl\.gz: Compressed file ended"),
        ("g.ttl", "", r"g\.ttl: there are no triples"),
        ("g.csv", "a,b", r"g\.csv: a graph's name must end in \.ttl"),
    ],
    ids=range(8),
)
def test_a_malformed_file_is_named_with_its_line(name, content, message):
    with pytest.raises(InputError, match=message):
        rows([write(name, content)])


@pytest.mark.parametrize("sources", [["absent.ttl"], ["."], [], ["g.ttl", "http://127.0.0.1/sparql"], ["http://"]])
def test_bad_sources_are_input_errors(sources):
    with pytest.raises(InputError):
        rows(sources)


def test_nothing_that_a_file_points_to_is_fetched(server):
    with pytest.raises(InputError, match=r"line 2: its @context lies in another document"):
        rows([write("g.jsonld", f'{{\n"@context": "{server.url}", "@id": "http://ex.org/a", "p": 1}}')])
    with pytest.raises(InputError, match=r"line 1: the entity e lies in another file"):
        rows([write("g.rdf", f'<!DOCTYPE r [<!ENTITY e SYSTEM "{server.url}">]>\n{XML}{DESCRIPTION}</rdf:RDF>')])
    assert len(rows([write("g.ttl", HEAD + f":o owl:imports <{server.url}> .")])) == 1
    assert not server.requests


def test_a_large_graph_lies_on_disk_until_it_is_closed(monkeypatch, tmp_path):
    monkeypatch.setattr(embedded, "IN_MEMORY", 200)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with open_graph([write("g.ttl", company())]) as graph:
        assert len(graph.select(PEOPLE, 1000)) == 48
        assert list(tmp_path.glob("kbprompt-graph-*"))
    assert not list(tmp_path.glob("kbprompt-graph-*"))


def test_names_follow_the_language_and_then_the_vocabulary():
    text = """@prefix wd: <http://www.wikidata.org/entity/> . @prefix ex: <http://ex.org/> .
        :a rdfs:label "Munich"@en-GB, "München"@de, "Minga" .
        :b <https://schema.org/name> "Bee"; <http://www.w3.org/2004/02/skos/core#prefLabel> "B" .
        :c rdfs:label "Zeh"@de . :d <http://xmlns.com/foaf/0.1/name> "S\\\\u00E3o\\n Paulo" .
        wd:P17 rdfs:label "country"@en . wd:Q5 rdfs:label "human"@en ."""
    ids = ["<http://ex.org/a>", "ex:b", "ex:c", "http://ex.org/d", "wdt:P17", "P17", "Q5", "m.01", "<a> b>"]
    with open_graph([write("g.ttl", HEAD + text)]) as graph:
        assert names_in(graph, ids) == {
            "<http://ex.org/a>": "Munich",
            "ex:b": "B",
            "http://ex.org/d": "São Paulo",
            "wdt:P17": "country",
            "P17": "country",
            "Q5": "human",
        }
    with open_graph(["g.ttl"], language="de") as graph:
        assert names_in(graph, ids[:3]) == {"<http://ex.org/a>": "München", "ex:b": "B", "ex:c": "Zeh"}


@pytest.mark.parametrize("in_memory", [10_000, 200])
def test_the_schema_is_learned_from_the_data(monkeypatch, in_memory):
    monkeypatch.setattr(embedded, "IN_MEMORY", in_memory)
    with open_graph([write("g.ttl", company())]) as graph:
        schema = learn_schema(graph)
    entries = {id.removeprefix(f"<{EX}")[:-1]: entry for id, entry in schema.entries().items()}
    assert (entries["worksFor"].subject_type, entries["worksFor"].object_type) == ("person", "firm")
    assert (entries["worksFor"].label, entries["worksFor"].description) == ("works for", "Their employer.")
    assert [entries[id].object_type for id in ("born", "salary", "mood", "remote")] == [
        "date",
        "number",
        "text",
        "boolean",
    ]
    assert [id for id, entry in entries.items() if entry.symmetric] == ["marriedTo"]
    assert [id for id, entry in entries.items() if entry.noun] == ["Company"]
    assert not any(entry.sentence or entry.source != "rule" for entry in entries.values())
    assert not {"portrait", "version"} & entries.keys()
    assert all(id.startswith(f"<{EX}") for id in schema.entries())
    assert schema.families[f"<{EX}worksFor>"] == schema.families[f"<{EX}employs>"]


def test_forms_can_be_imported_without_oxigraph():
    code = "import sys, kbprompt.kb.forms.sampling; sys.exit('pyoxigraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_real_server_gives_the_same_rows_as_the_file(monkeypatch):
    path = write("g.ttl", company(plain=True))
    with oxigraph_server(path) as url:
        monkeypatch.setattr(endpoint, "PAGE", 100)
        assert drawn([url]) == drawn([path])
        monkeypatch.setattr(endpoint, "SCAN_LIMIT", 200)
        asked = drawn([url], 40)
    assert len(asked) == 40
    with open_graph([path]) as graph:
        for query, answers, _ in asked:
            if answers[0].startswith(EX):
                assert {row[0][1:-1] for row in graph.select(query, 1000)} == set(answers)


def test_a_silent_cap_on_rows_changes_nothing(server):
    whole = drawn([server.url], 30)
    server.cap = 7
    assert drawn([server.url], 30) == whole
    assert all(fields.keys() == {"query"} for fields, _ in server.requests)
    assert all(headers["User-Agent"].startswith("kbprompt/") for _, headers in server.requests)


def test_pages_that_overlap_are_read_again_in_order(server):
    server.cap = 10
    server.ignores_offsets_unless_sorted = True
    assert len(set(rows([server.url], PEOPLE))) == 48


def test_passing_faults_are_waited_out(server, pauses):
    server.faults = [(429, {"Retry-After": "7"}, ""), (503, {}, ""), (200, {}, '{"head": {"vars": ["s"]}, "res')]
    assert len(rows([server.url], PEOPLE)) == 48
    assert pauses[1] == 7


def test_requests_keep_to_the_rate(server, pauses):
    rows([server.url], PEOPLE, rate=4)
    assert pauses == [0, 0.25]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((500, {}, "secret"), "HTTP 500, 5 times in a row"),
        ((401, {}, "secret"), "refused access"),
        ((404, {}, ""), "HTTP 404"),
        ((429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, ""), "asks to be left alone"),
        ((200, {}, "<html>"), "is it the address of an endpoint"),
        ((200, {}, "{}"), "not a query's results"),
        ((200, {"X-SQL-State": "S1TAT"}, '{"head": {"vars": []}, "results": {"bindings": []}}'), "did not finish"),
    ],
)
def test_a_failure_is_a_run_error_without_the_password(server, fault, message):
    server.faults = [fault] * client.ATTEMPTS
    with pytest.raises(RunError, match=message) as raised:
        rows([server.url.replace("//", "//ann:secret@") + "?key=secret"])
    assert "secret" not in str(raised.value)
    assert server.requests[0][1]["Authorization"] == "Basic YW5uOnNlY3JldA=="


def test_a_stalled_server_times_out(server):
    server.is_stalled = True
    with pytest.raises(QueryTimeout):
        rows([server.url], timeout=0.05)


def test_sampling_outlasts_a_time_out_but_not_many(server):
    with open_graph([server.url]) as graph:
        schema = learn_schema(graph)
        server.faults = [(504, {}, "")]
        assert len(sample(graph, schema, 5).rows) == 5
        server.faults = [(504, {}, "")] * 5
        with pytest.raises(RunError, match="5 times with no new question"):
            sample(graph, schema, 5)
