import json
import pickle
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from pathlib import Path

import dspy
import pytest
import torch
from dspy.clients.utils_finetune import TrainDataFormat, TrainingStatus
from peft import PeftModel
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, GPT2Config

from kbprompt.errors import InputError
from kbprompt.lm import Meter, connect, finetuned_dir
from kbprompt.lm.finetune import training
from kbprompt.lm.finetune.learner import Learner
from kbprompt.lm.finetune.packing import TokenRow
from kbprompt.lm.finetune.settings import Settings

from ..conftest import SMALL_MODEL
from .asking import ask

CODES = {"red": "17", "green": "42", "blue": "93", "black": "65"}
ROWS = [{"prompt": f"Colour: {colour}\nCode:", "completion": f" {code}\n"} for colour, code in CODES.items()]
FILES = ["adapter_config.json", "adapter_model.safetensors"]
TINY = {"num_hidden_layers": 2, "hidden_size": 32, "intermediate_size": 64, "head_dim": 8}


def start(lm, rows=ROWS, data_format=TrainDataFormat.COMPLETION, **settings):
    return lm.finetune(rows, data_format, {"batch_size": 2, **settings})


def folder_of(lm):
    return Path(lm.model.removeprefix("local/"))


def weights(lm):
    return (folder_of(lm) / FILES[1]).read_bytes()


def random_model(folder, config):
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config, dtype=torch.float32).save_pretrained(folder)
    AutoTokenizer.from_pretrained(SMALL_MODEL).save_pretrained(folder)
    return f"local/{folder}"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The small model's architecture and tokenizer with few, random weights, for what needs no learning."""
    config = AutoConfig.from_pretrained(SMALL_MODEL, num_attention_heads=4, num_key_value_heads=2, **TINY)
    return random_model(tmp_path_factory.mktemp("tiny"), config)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """The small model, with its replies already cached, and its tuned self."""
    base = connect(f"local/{SMALL_MODEL}", cache_dir=tmp_path_factory.mktemp("cache"), meter=Meter())
    for row in ROWS:
        assert ask(base, row["prompt"], max_tokens=4).text != row["completion"].rstrip()
    return base, start(base, batch_size=4, epochs=24).result()


def test_it_learns_a_mapping_and_leaves_the_base_alone(pair):
    base, tuned = pair
    assert [ask(tuned, row["prompt"], max_tokens=4).text.strip() for row in ROWS] == list(CODES.values())
    assert ask(base, ROWS[0]["prompt"], max_tokens=5).text.strip() != CODES["red"]
    assert tuned.engine.meter is base.engine.meter
    assert tuned.async_engine.dump_state()["name"] == tuned.model


def test_a_copied_adapter_gives_what_peft_gives(pair):
    copy = shutil.copytree(folder_of(pair[1]), "elsewhere")
    assert sorted(file.name for file in Path(copy).iterdir()) == FILES
    assert json.loads(Path(copy, FILES[0]).read_text())["base_model_name_or_path"] == SMALL_MODEL
    prompt = "Colour: purple\nCode:"
    reply = ask(connect("local/elsewhere"), prompt, max_tokens=3, logprobs=0)

    model = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype=torch.float32), copy)
    inputs = AutoTokenizer.from_pretrained(SMALL_MODEL)(prompt, return_tensors="pt")
    output = model.generate(**inputs, max_new_tokens=3, output_logits=True, return_dict_in_generate=True)
    wanted = [logits.log_softmax(-1).max().item() for logits in output.logits]
    assert [token.logprob for token in reply.logprobs] == pytest.approx(wanted, abs=2e-3)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.05)])
def test_packs_give_the_gradient_of_plain_rows(tiny, dtype, tolerance):
    source = tiny.removeprefix("local/")
    rows = [TokenRow([5, 6, 7], [8, 9]), TokenRow([5, 6, 7], [8, 10, 11]), TokenRow([5, 12], [13])]
    rows += [TokenRow([14] * 600, [15]), TokenRow([16], [17])]
    learner = Learner(AutoModelForCausalLM.from_pretrained(source, dtype=dtype), Settings(layer_share=1))
    learner.save(Path("start"))
    sum(learner.losses(rows)).backward()

    plain = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(source), "start", is_trainable=True)
    for prompt, completion in rows:
        with torch.no_grad():
            past = plain(torch.tensor([prompt[:-1]])).cache if prompt[:-1] else None
        logits = plain(torch.tensor([prompt[-1:] + completion[:-1]]), cache=past).logits[0]
        torch.nn.functional.cross_entropy(logits, torch.tensor(completion), reduction="sum").backward()
    wanted = torch.cat([plain.get_parameter(name).grad.flatten() for name in learner.weights])
    found = torch.cat([weight.grad.flatten() for weight in learner.weights.values()])
    assert (found - wanted).norm() < tolerance * wanted.norm()


def test_cancelled_and_crashed_runs_resume_to_the_same_weights(tiny, monkeypatch):
    clean = start(connect(tiny, cache_dir="clean")).result()
    started = threading.Event()

    def cancel_at_two(done, _total):
        started.wait()
        if done == 2:
            job.cancel()

    job = start(connect(tiny), on_progress=cancel_at_two)
    assert job.status() == TrainingStatus.running
    started.set()
    with pytest.raises(CancelledError):
        job.result()
    job.thread.join()
    assert job.status() == TrainingStatus.cancelled

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    crashed = start(connect(tiny), on_progress=lambda done, _: 1 / (4 - done))
    assert isinstance(crashed.exception(), ZeroDivisionError)

    steps = []
    resumed = start(connect(tiny), on_progress=lambda *step: steps.append(step)).result()
    assert steps == [(3, 4), (4, 4)]
    assert weights(resumed) == weights(clean)
    assert not list(finetuned_dir().rglob("*checkpoint*"))


def test_ctrl_c_stops_the_training(tiny):
    def interrupt(done, _total):
        if done == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    job = start(connect(tiny), epochs=10_000, on_progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        job.result()
    job.thread.join()
    assert job.cancelled()


def test_equal_runs_train_once_unless_the_cache_is_off(tiny):
    steps = []

    def run(**options):
        return start(connect(tiny, **options), epochs=1, on_progress=lambda done, _: steps.append(done))

    together = [run(), run()]
    names = {job.result().model for job in together} | {run().result().model}
    assert len(names) == 1 and steps == [0, 1, 2]
    assert run(cache=False).result().model in names and steps == [0, 1, 2] * 2


def test_a_dry_run_names_the_adapter_and_writes_nothing(tiny):
    lm = connect(tiny, dry_run=True)
    tuned = start(lm).result()
    ask(tuned)
    assert folder_of(tuned).parent == finetuned_dir() and not finetuned_dir().exists()
    others = [start(lm, seed=1), start(lm, ROWS[1:]), start(connect(f"local/{SMALL_MODEL}", dry_run=True))]
    assert len({tuned.model, *(job.result().model for job in others)}) == 4


def test_bootstrap_finetune_trains_on_the_prompts_of_inference(tiny, monkeypatch):
    seen = []
    monkeypatch.setattr(Learner, "step", lambda _self, rows, _rate: seen.extend(rows))
    student = dspy.Predict("colour -> code")
    student.set_lm(connect(tiny))
    teacher = student.deepcopy()
    teacher.set_lm(dspy.utils.DummyLM([{"code": "17"}]))
    trainset = [dspy.Example(colour="red").with_inputs("colour")]
    tuned = dspy.BootstrapFinetune().compile(student, trainset=trainset, teacher=teacher)

    assert tuned.lm.engine.name == tuned.lm.model != tiny
    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)
    assert tokenizer.decode(seen[0].prompt).endswith("<|im_end|>\n<|im_start|>assistant\n")
    completion = tokenizer.decode(seen[0].completion)
    assert "17" in completion and "red" not in completion and completion.endswith("<|im_end|>")


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_other_architectures_train_and_long_rows_are_counted(caplog):
    config = GPT2Config(vocab_size=49152, n_positions=32, n_embd=16, n_layer=2, n_head=2, eos_token_id=2)
    lm = connect(random_model("gpt2", config))
    long_row = {"prompt": "word " * 40, "completion": " 1"}
    tuned = start(lm, [*ROWS, long_row], epochs=1).result()
    assert "1 of 5 training rows are longer than 32 tokens" in caplog.text
    assert ask(tuned, "Code:", max_tokens=2).usage.output_tokens
    with pytest.raises(InputError, match="every training row"):
        start(lm, [long_row]).result()
    with pytest.raises(InputError, match="already fine-tuned"):
        start(tuned).result()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": []}, "no rows"),
        ({"rows": [ROWS[0], {"prompt": "a"}]}, "row 2: completion"),
        ({"rows": [{"messages": [{"role": "user", "content": "a"}] * 2}], "data_format": None}, "assistant's"),
        ({"data_format": TrainDataFormat.GRPO_CHAT}, "use chat or completion"),
        ({"epoch": 2}, "train_kwargs: epoch"),
    ],
)
def test_bad_input_is_raised_by_the_job(arguments, message):
    job = start(connect("local/never-loaded"), **arguments)
    with pytest.raises(InputError, match=message):
        job.result()
    assert job.status() == TrainingStatus.failed


def test_a_pickle_holds_no_cache_folder():
    pickled = pickle.dumps(connect(f"local/{SMALL_MODEL}", cache_dir="private"))
    assert b"private" not in pickled and pickle.loads(pickled).provider.finetunable


def test_connecting_an_adapter_imports_no_torch(pair):
    code = (
        f"import sys, kbprompt.lm as lm; lm.connect({pair[1].model!r}); print({{'torch', 'peft'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_serve_an_adapter(cli, pair, monkeypatch):
    monkeypatch.setenv("PATH", "")
    folder = folder_of(pair[1])
    command = cli(f"serve {folder} --dry-run").out
    assert command.startswith(f"vllm serve {SMALL_MODEL} --served-model-name {SMALL_MODEL} ")
    assert f"--enable-lora --lora-modules {folder.name}={folder} --max-lora-rank 16 --host 127.0.0.1" in command
    cli(f"serve {folder} --dry-run --host 0.0.0.0", 2)

    odd = Path(shutil.copytree(folder, "a,b")).resolve()
    assert json.dumps({"name": "a,b", "path": str(odd)}) in shlex.split(cli("serve a,b --dry-run").out)
    (odd / FILES[1]).unlink()
    assert f"has no {FILES[1]}" in cli("serve a,b --dry-run", 2).err
