import json
import os
import signal
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import dspy
import pytest
from hypothesis import settings

from kbprompt.cli import main
from kbprompt.data import starter_facts, starter_questions
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble

from .fakes import FakeModel, fake_lm, serving

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

# A shell starts background jobs with Ctrl-C ignored, and the tests that press it would wait in vain.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own folder, cache and presets, and no key or address of the user's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KBPROMPT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KBPROMPT_PRESETS", str(write("presets.toml", "").resolve()))
    monkeypatch.setattr("kbprompt.lm.remote.backend._FIRST_PAUSE", 0.001)
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "KBPROMPT_LM")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def data():
    if "KBPROMPT_DATA" not in os.environ:
        pytest.skip("KBPROMPT_DATA does not name the folder of public data")
    return Path(ROOT, os.environ["KBPROMPT_DATA"])


@pytest.fixture
def lm():
    with dspy.context(lm=(model := fake_lm())):
        yield model


@pytest.fixture
def serve():
    """Starts a server for a `FakeModel`, and returns the model with its `url` and command-line `options`."""
    with ExitStack() as stack:

        def start(model=None):
            model = model or FakeModel()
            model.url = stack.enter_context(serving(model)) + "/v1"
            model.options = f"--lm hosted_vllm/fake --api-base {model.url}"
            return model

        yield start


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and checks its exit code."""

    def run(command, code=0):
        with pytest.raises(SystemExit) as ended:
            main(command.split())
        out, err = capsys.readouterr()
        assert (ended.value.code or 0) == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def writer():
    with dspy.context(lm=fake_lm()):
        return StructureClusteredFewShot(k=6).compile(KQGCoT(), trainset=starter_questions())


@pytest.fixture(scope="session")
def ensemble():
    with dspy.context(lm=fake_lm()):
        return EnsembleSearch(prompts=5).compile(PromptEnsemble(), trainset=starter_facts())


def write(name, content):
    """A file from text, bytes, or a list of JSON Lines."""
    text = "".join(json.dumps(row) + "\n" for row in content) if isinstance(content, list) else content
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name)


def read(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]
