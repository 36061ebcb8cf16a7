"""Loading weights and encoding prompts, in the same way for inference and for training."""

from pathlib import Path
from typing import Any

import torch
from dspy.utils.exceptions import LMConfigurationError
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer

from ..jobs import Job
from .lora import is_lora_folder, read_lora


def load(source: str, dtype: torch.dtype | str) -> tuple[Any, Any]:
    """The tokenizer and the model, on the CPU. A LoRA adapter is merged into its base."""
    try:
        if is_lora_folder(source):
            tokenizer, model = _load_merged(source)
        else:
            tokenizer, model = _load_plain(source, dtype)
    except (OSError, ValueError, SafetensorError) as error:
        raise LMConfigurationError(f"cannot load the model {source!r}: {str(error).splitlines()[0]}") from None
    return tokenizer, model.eval()


def _load_plain(source: str, dtype: torch.dtype | str) -> tuple[Any, Any]:
    tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    model = AutoModelForCausalLM.from_pretrained(source, dtype=dtype, trust_remote_code=False)
    return tokenizer, model


def _load_merged(folder: str) -> tuple[Any, Any]:
    from peft import PeftModel

    base = read_lora(folder).base
    # In fewer bits, rounding would swallow much of what the adapter adds.
    tokenizer, model = _load_plain(base, torch.float32)
    try:
        adapted: Any = PeftModel.from_pretrained(model, Path(folder).resolve(), torch_device="cpu")
    except RuntimeError:
        raise ValueError(f"its weights do not fit {base}") from None
    return tokenizer, adapted.merge_and_unload()


def context_length(tokenizer: Any, model: Any) -> int:
    return getattr(model.config, "max_position_embeddings", tokenizer.model_max_length)


def encode_prompt(tokenizer: Any, job: Job) -> list[int]:
    if tokenizer.chat_template and not job.continue_text:
        return tokenizer.apply_chat_template(job.chat, add_generation_prompt=True, return_dict=False)
    # A name that happens to spell a special token stays text.
    return tokenizer.encode(job.text, split_special_tokens=True, verbose=False)
