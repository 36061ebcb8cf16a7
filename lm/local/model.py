"""A loaded embedded model."""

from collections.abc import Sequence
from functools import partial

import torch
from dspy.utils.exceptions import ContextWindowExceededError

from ..jobs import Deliver, Job
from .decoding import Decoder, Generation
from .loading import context_length, encode_prompt, load
from .runners import GenerateRunner, PrefixTreeRunner, fits_prefix_trees


class LoadedModel:
    """A causal model from the hub or a folder: on the GPU if there is one, else on the CPU in 32 bits."""

    def __init__(self, source: str) -> None:
        dtype = "auto" if torch.cuda.is_available() else torch.float32
        self._tokenizer, model = load(source, dtype)
        ends = model.generation_config.eos_token_id
        end_tokens = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        runner = PrefixTreeRunner if fits_prefix_trees(model.config) else GenerateRunner
        self._runner = runner(model, Decoder(self._tokenizer, end_tokens))
        self._context = context_length(self._tokenizer, model)

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        generations = []
        for position, job in enumerate(jobs):
            prompt = encode_prompt(self._tokenizer, job)
            if len(prompt) + job.max_tokens > self._context:
                needed = f"{len(prompt)} prompt tokens and {job.max_tokens} for the reply"
                deliver(position, ContextWindowExceededError(message=f"{needed} exceed the context, {self._context}"))
            else:
                generations.append(Generation(job, prompt, partial(deliver, position)))
        with torch.inference_mode():
            self._runner.run(generations)
