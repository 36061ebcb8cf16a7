"""A loaded embedded model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from dspy.utils.exceptions import ContextWindowExceededError, LMConfigurationError
from transformers import AutoModelForCausalLM, AutoTokenizer

from ..jobs import Deliver, Job
from .decoding import Decoder, Generation
from .runners import GenerateRunner, PrefixTreeRunner, fits_prefix_trees


class LoadedModel:
    """A causal model from the hub or a folder: on the GPU if there is one, else on the CPU in 32 bits."""

    def __init__(self, source: str) -> None:
        on_gpu = torch.cuda.is_available()
        dtype = "auto" if on_gpu else torch.float32
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            model: Any = AutoModelForCausalLM.from_pretrained(source, dtype=dtype, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise LMConfigurationError(f"cannot load the model {source!r}: {str(error).splitlines()[0]}") from None
        model = model.to("cuda" if on_gpu else "cpu").eval()
        ends = model.generation_config.eos_token_id
        end_tokens = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        runner = PrefixTreeRunner if fits_prefix_trees(model.config) else GenerateRunner
        self._runner = runner(model, Decoder(self._tokenizer, end_tokens))
        self._context = getattr(model.config, "max_position_embeddings", self._tokenizer.model_max_length)

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        generations = []
        for position, job in enumerate(jobs):
            prompt = self._encode(job)
            if len(prompt) + job.max_tokens > self._context:
                needed = f"{len(prompt)} prompt tokens and {job.max_tokens} for the reply"
                deliver(position, ContextWindowExceededError(message=f"{needed} exceed the context, {self._context}"))
            else:
                generations.append(Generation(job, prompt, partial(deliver, position)))
        with torch.inference_mode():
            self._runner.run(generations)

    def _encode(self, job: Job) -> list[int]:
        if self._tokenizer.chat_template and not job.continue_text:
            return self._tokenizer.apply_chat_template(job.chat, add_generation_prompt=True, return_dict=False)
        # A name that happens to spell a special token stays text.
        return self._tokenizer.encode(job.text, split_special_tokens=True, verbose=False)
