import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ..conftest import read, write
from ..fakes import FakeModel, refusal

KBPROMPT = str(Path(sys.executable).with_name("kbprompt"))
PREDICT = "predict program.json forms.txt --out"


def forms(count):
    return write("forms.txt", "".join(f"(AND geo.town (JOIN geo.town.mayor Mayor {at}x))\n" for at in range(count)))


@pytest.fixture(autouse=True)
def program(isolated, writer):
    writer.save("program.json")


def interrupt(command, ready, how):
    with subprocess.Popen([KBPROMPT, *command.split()], stderr=subprocess.PIPE, text=True) as process:
        deadline = time.monotonic() + 90
        while not ready():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.005)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]


def test_faults_and_three_kills_give_the_clean_output(cli, serve):
    forms(1500)
    cli(f"{PREDICT} clean.jsonl {serve().options}")
    server = serve(FakeModel(faults=0.2, delay=0.03))
    write(
        "presets.toml", '[small]\nmodel = "hosted_vllm/fake"\nprompts_per_request = 4\nconcurrency = 2\nattempts = 12'
    )
    command = f"{PREDICT} out.jsonl --lm small --api-base {server.url}"
    for done, how in ((200, signal.SIGKILL), (600, signal.SIGKILL), (900, signal.SIGINT), (1200, signal.SIGKILL)):
        interrupt(command, lambda done=done: len(server.answered) >= done, how)
    assert "were there already" in cli(command).out
    assert Path("out.jsonl").read_bytes() == Path("clean.jsonl").read_bytes()
    # Only the requests that were on the wire at a kill are made twice.
    assert server.answered.total() - 1500 <= 3 * 2 * 4


def test_optimize_repeats_no_finished_call(cli, serve):
    server = serve(FakeModel(delay=0.05))
    command = f"optimize lmkbc --lm openai/fake --api-base {server.url} --relations CompoundHasParts"
    interrupt(command, lambda: len(server.answered) >= 30, signal.SIGINT)
    cli(command)
    assert set(server.answered.values()) == {1}


def test_a_full_disk_loses_nothing(cli):
    forms(300)
    cli("compile kqg_cot --method template --out program.json")
    cli(f"{PREDICT} clean.jsonl")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    full = subprocess.run(
        [KBPROMPT, *f"{PREDICT} out.jsonl".split()], preexec_fn=small_disk, capture_output=True, text=True
    )
    assert full.returncode == 1 and "cannot write out.jsonl" in full.stderr and "Traceback" not in full.stderr
    cli(f"{PREDICT} out.jsonl")
    assert Path("out.jsonl").read_bytes() == Path("clean.jsonl").read_bytes()


def test_failed_rows_are_listed_and_retried_into_their_places(cli, serve):
    forms(20)
    server = serve(FakeModel(before=lambda body: "Mayor 7x" in str(body) and refusal(500, "oops")))
    assert "Row 8 failed" in cli(f"{PREDICT} out.jsonl {server.options}", 1).err
    assert len(read("out.jsonl")) == 19
    server.before = lambda body: False
    assert "Used 1 calls" in cli(f"{PREDICT} out.jsonl {server.options}").err
    assert [row["id"] for row in read("out.jsonl")] == [str(number) for number in range(1, 21)]


def test_a_row_with_a_missing_vote_is_retried(cli, serve, ensemble):
    ensemble.save("facts.json")
    write("in.csv", "subject,relation\nChile,CountryBordersCountry\nwater,CompoundHasParts")
    config = ensemble.resources("CountryBordersCountry").config
    first = config.relation.ask(config.relation.prompts[config.members[1].prompt], "Chile") + "\\nAnswer:"
    server = serve(FakeModel(before=lambda body: first in str(body) and refusal(500, "oops")))
    assert "1 lack a vote" in cli(f"predict facts.json in.csv --out out.jsonl {server.options}", 1).err
    server.before = lambda body: False
    cli(f"predict facts.json in.csv --out out.jsonl {server.options}")
    assert [(row["row"], "Missing" in row) for row in read("out.jsonl")] == [(1, False), (2, False)]


def test_nothing_of_the_users_is_overwritten(cli, serve):
    options = serve().options
    forms(5)
    cli(f"{PREDICT} out.jsonl --limit 2 {options}")
    assert "2 were there already" in cli(f"{PREDICT} out.jsonl {options}").out
    assert "also an input" in cli(f"{PREDICT} forms.txt --overwrite {options}", 2).err
    assert "another program" in cli(f"{PREDICT} {write('mine.txt', 'notes')} {options}", 2).err
    forms(6)
    assert "another program" in cli(f"{PREDICT} out.jsonl {options}", 2).err
    assert (len(read("out.jsonl")), Path("mine.txt").read_text()) == (5, "notes")


@pytest.mark.parametrize("where", ["option", "preset", "environment"])
def test_two_servers_rows_are_never_mixed(cli, serve, monkeypatch, where):
    def pointing_at(server):
        if where == "option":
            return server.options
        if where == "preset":
            write("presets.toml", f'[mine]\nmodel = "hosted_vllm/fake"\napi_base = ["{server.url}"]')
            return "--lm mine"
        monkeypatch.setenv("HOSTED_VLLM_API_BASE", server.url)
        return "--lm hosted_vllm/fake"

    forms(5)
    first, second = serve(), serve()
    cli(f"{PREDICT} out.jsonl --limit 2 {pointing_at(first)}")
    assert "server" in cli(f"{PREDICT} out.jsonl {pointing_at(second)}", 2).err
    assert not second.requests
    assert "2 were there already" in cli(f"{PREDICT} out.jsonl {pointing_at(first)}").out
    written = [path for path in Path().rglob("*") if path.is_file() and path.name != "presets.toml"]
    assert not any(b"127.0.0.1" in path.read_bytes() for path in written)


def test_bad_input_is_found_before_any_call(cli, serve, ensemble):
    server = serve()
    write("forms.txt", forms(3).read_text() + "(JOIN a.b.c)\n")
    assert "forms.txt, row 4: malformed form" in cli(f"{PREDICT} out.jsonl {server.options}", 2).err
    ensemble.save("facts.json")
    write("in.csv", "subject,relation\nChile,CountryBordersCountry\nPeru,CountryBorders")
    assert (
        "in.csv, row 3: unknown relation" in cli(f"predict facts.json in.csv --out out.jsonl {server.options}", 2).err
    )
    assert not server.requests and not Path("out.jsonl").exists()


def test_dry_run_cost_limit_and_keys(cli, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    forms(30)
    server = serve()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    command = f"{PREDICT} out.jsonl --lm gpt-4 --api-base {server.url}"
    assert "Estimate: 30 calls" in cli(f"{command} --dry-run").out
    assert not server.requests and not Path("out.jsonl").exists()
    assert "limit of $0.10" in cli(f"{command} --max-cost 0.1", 1).err
    cli(command)
    assert (len(read("out.jsonl")), server.answered.total(), server.keys) == (30, 30, {"Bearer sk-very-secret"})
    assert not any(b"very-secret" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_a_self_hosted_models_name_is_not_sent_to_its_provider(cli, serve):
    cli(f"compile kqg_cot --method standard --lm openai/mine --api-base {serve().url} --out program.json")
    forms(1)
    assert "pass --api-base" in cli(f"{PREDICT} out.jsonl", 2).err


def test_ray_with_two_servers_of_which_one_dies(cli, serve, monkeypatch):
    ray = pytest.importorskip("ray")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    forms(400)
    cli(f"{PREDICT} clean.jsonl {serve().options}")
    dying = serve(FakeModel(before=lambda _: None if len(dying.requests) > 2 else False))
    cluster = ray.init(
        num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=100 * 2**20
    )
    try:
        command = (
            f"{PREDICT} out.jsonl {serve().options} --api-base {dying.url} --ray {cluster.address_info['address']}"
        )
        done = subprocess.run([KBPROMPT, *command.split()], capture_output=True, text=True, timeout=200)
    finally:
        ray.shutdown()
    assert done.returncode == 0 and "Used 400 calls" in done.stderr, done.stderr
    assert len(dying.requests) > 2
    assert json.dumps(read("out.jsonl")) == json.dumps(read("clean.jsonl"))
