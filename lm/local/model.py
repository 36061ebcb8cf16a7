"""A loaded embedded model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from dspy.utils.exceptions import ContextWindowExceededError, LMConfigurationError

from ..jobs import Deliver, Job
from .decoding import Decoder, Generation
from .devices import check_room, device_of, explaining_memory, has_onednn
from .hardware import Hardware
from .loading import context_length, encode_prompt, load
from .lora import is_lora_folder, read_lora
from .runners import GenerateRunner, PrefixTreeRunner
from .transformer import Transformer, is_llama_style

_HOLD_IN_INT8 = {"HuggingFaceTB/SmolLM2-360M-Instruct"}
"""The models whose scores were measured in int8, and held."""
_CALIBRATION_TEXT = (
    "The river rises in the hills north of the town, and reaches the sea after 120 km.\n\n"
    'Question: Who wrote Hamlet, and in which year?\nAnswer: ["William Shakespeare", "1600"]\n'
)


class LoadedModel:
    """A causal model from the hub or a folder, on its device."""

    def __init__(self, source: str, hardware: Hardware) -> None:
        self._source = source
        self._device = device_of(hardware)
        with explaining_memory(source, self._device):
            self._tokenizer, model = load(source, "auto")
            self._context = context_length(self._tokenizer, model)
            self._runner = self._runner_for(model, self._dtype_for(model, hardware.dtype))

    def run(self, jobs: Sequence[Job], deliver: Deliver) -> None:
        generations = []
        for position, job in enumerate(jobs):
            prompt = encode_prompt(self._tokenizer, job)
            if len(prompt) + job.max_tokens > self._context:
                needed = f"{len(prompt)} prompt tokens and {job.max_tokens} for the reply"
                deliver(position, ContextWindowExceededError(message=f"{needed} exceed the context, {self._context}"))
            else:
                predicted = self._tokenizer.encode(job.prediction, add_special_tokens=False)
                generations.append(Generation(job, prompt, partial(deliver, position), predicted))
        with torch.inference_mode(), explaining_memory(self._source, self._device):
            self._runner.run(generations)

    def _dtype_for(self, model: Any, chosen: str) -> torch.dtype:
        has_int8 = has_onednn(self._device) and is_llama_style(model.config)
        if chosen == "int8" and not has_int8:
            raise LMConfigurationError("int8 needs an x86 processor and a Llama, Mistral or Qwen model")
        if chosen != "auto":
            return getattr(torch, chosen)
        if self._device.type == "cuda":
            return model.dtype
        base = read_lora(self._source).base if is_lora_folder(self._source) else self._source
        return torch.int8 if has_int8 and base in _HOLD_IN_INT8 else torch.float32

    def _runner_for(self, model: Any, dtype: torch.dtype) -> PrefixTreeRunner | GenerateRunner:
        ends = model.generation_config.eos_token_id
        end_tokens = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        decoder = Decoder(self._tokenizer, end_tokens)
        if getattr(model, "is_quantized", False):
            return GenerateRunner(model.to(self._device), decoder)
        check_room(self._source, model.num_parameters() * dtype.itemsize, self._device)
        if not is_llama_style(model.config):
            # Not the buffers: positions need their 32 bits.
            for parameter in model.parameters() if model.dtype != dtype else ():
                parameter.data = parameter.data.to(dtype)
            return GenerateRunner(model.to(self._device), decoder)
        transformer = Transformer(model, self._device, dtype)
        if dtype == torch.int8:
            with torch.inference_mode():
                transformer.calibrate(self._tokenizer.encode(_CALIBRATION_TEXT))
        return PrefixTreeRunner(transformer, decoder)
