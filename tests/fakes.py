"""Models and servers for tests. Every server listens on loopback."""

import json
import random
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import dspy
from dspy.lm15 import Message, Response, TextPart, Usage

from kbprompt.data import read_catalogue, starter_facts

_KNOWN = {
    relation.ask(prompt, row.subject): row.objects
    for row in starter_facts()
    for relation in [read_catalogue("2023")[row.relation]]
    for prompt in relation.prompts
}


def last_line(prompt, label):
    return re.findall(rf"^{label}: (.*)", prompt, re.M)[-1]


def sensible(prompt):
    """A model that knows the starter facts but errs now and then, and that rewrites a draft a little."""
    if "\nDraft:" in prompt:
        return " " + last_line(prompt, "Draft").replace("Which", "What")
    if prompt.endswith(("Exact:", "Sentence:")):
        return " no"
    if prompt.endswith("Subgraph1:"):
        return f" (JOIN r e)\nSubquestion1: What is {last_line(prompt, 'Input')}?"
    if "\nInput:" in prompt:
        return f" First we find it.\nQuestion: What is {last_line(prompt, 'Input')}?"
    question = last_line(prompt, "Question")
    if "yes or no" in prompt:
        return " no" if "never" in question else " yes"
    rng = random.Random(question)
    objects = [label for label in _KNOWN.get(question, ["Something"]) if rng.random() > 0.2]
    return " " + json.dumps(objects + ([f"Wrong {rng.randrange(99)}"] if rng.random() < 0.3 else []))


class PlainEngine:
    """Somebody else's DSPy engine: one request at a time, and none of our hints."""

    def __init__(self, reply):
        self.reply, self.prompts = reply, []

    def complete(self, request):
        prompt = request.messages[-1].parts[0].text
        self.prompts.append(prompt)
        text, reason = reply if isinstance(reply := self.reply(prompt), tuple) else (reply, "stop")
        message = Message.assistant([TextPart(text)])
        return Response(id=None, model=request.model, message=message, finish_reason=reason, usage=Usage(1, 1))

    def __deepcopy__(self, memo):
        return self


class AsyncPlainEngine:
    def __init__(self, engine):
        self.engine = engine

    async def complete(self, request):
        return self.engine.complete(request)


def fake_lm(reply=sensible, name="fake/model"):
    engine = PlainEngine(reply)
    return dspy.LM(name, "chat", engine=engine, async_engine=AsyncPlainEngine(engine), cache=False, num_retries=0)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


@contextmanager
def serving(respond):
    """The address of a server that answers with `respond(handler, body)`: status, body, headers; or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if not (answer := respond(self, json.loads(raw) if raw else None)):
                self.close_connection = True
                return
            status, body, headers = answer
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def refusal(status, message, **headers):
    return status, {"error": {"message": message, "type": "error", "code": status}}, headers


class FakeModel:
    """The OpenAI-style API of a model, with faults on a share of the requests. `before` may answer in its place."""

    def __init__(self, reply=sensible, *, faults=0.0, delay=0.0, before=lambda body: False):
        self.reply, self.faults, self.delay, self.before = reply, faults, delay, before
        self.requests, self.keys, self.answered = [], set(), Counter()
        self._rng = random.Random(0)

    def __call__(self, handler, body):
        self.requests.append(body)
        self.keys.add(handler.headers.get("Authorization"))
        time.sleep(self.delay)
        if (special := self.before(body)) is not False:
            return special
        if self._rng.random() < self.faults:
            refusals = [refusal(429, "slow down", **{"Retry-After": "0"}), refusal(500, "oops"), refusal(503, "busy")]
            return self._rng.choice([*refusals, None, (200, b'{"choi', {}), (200, {}, {})])
        is_chat = "messages" in body
        prompts = [body["messages"][-1]["content"]] if is_chat else body["prompt"]
        prompts = [prompts] if isinstance(prompts, str) else prompts
        self.answered.update(prompts)
        choices = [self._choice(at, prompt, is_chat) for at, prompt in enumerate(prompts)]
        tokens = {"prompt_tokens": sum(len(prompt) // 4 for prompt in prompts), "completion_tokens": 8 * len(prompts)}
        head = {
            "id": "1",
            "object": "chat.completion" if is_chat else "text_completion",
            "created": 1,
            "model": body["model"],
        }
        # Choices may come in any order.
        return 200, head | {"choices": choices[::-1], "usage": tokens | {"total_tokens": sum(tokens.values())}}, {}

    def _choice(self, index, prompt, is_chat):
        reply = self.reply(prompt)
        text, extra = reply if isinstance(reply, tuple) else (reply, {})
        content = {"message": {"role": "assistant", "content": text}} if is_chat else {"text": text}
        return {"index": index, "finish_reason": "stop", **content, **extra}
