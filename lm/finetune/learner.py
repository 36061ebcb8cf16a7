"""A base model with a LoRA adapter in training."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy
from transformers.pytorch_utils import Conv1D

from ...errors import RunError
from ..local.lora import WEIGHTS_FILE
from ..local.transformer import is_llama_style
from .attention import PACK_ATTENTION
from .frozen import pack_frozen_layers
from .packing import NO_TARGET, Pack, Segment, TokenRow, shared_packs, single_packs
from .settings import ADAM_BETAS, ALPHA_PER_RANK, MAX_GRADIENT_NORM, Settings


class Learner:
    """Takes optimizer steps. The adapter stays in 32 bits, whatever the base's precision.

    Args:
        model: The base, which is changed in place.
        settings: The adapter's shape and seed.
    """

    def __init__(self, model: Any, settings: Settings) -> None:
        self._dtype: torch.dtype = model.dtype
        self._device: torch.device = model.device
        self._shares_packs = is_llama_style(model.config)
        if self._shares_packs:
            model.set_attn_implementation(PACK_ATTENTION)
        self._model: Any = get_peft_model(model, _lora_config(model, settings))
        pack_frozen_layers(self._model)
        self.weights: dict[str, torch.nn.Parameter] = {
            name: weight for name, weight in self._model.named_parameters() if weight.requires_grad
        }
        self._initialise(settings.seed)
        self.optimizer = torch.optim.Adam(self.weights.values(), betas=ADAM_BETAS, fused=True)

    def step(self, rows: Sequence[TokenRow], learning_rate: float) -> None:
        """Lower the mean loss on the tokens of the rows' completions."""
        targets = sum(len(row.completion) for row in rows)
        for loss in self.losses(rows):
            (loss / targets).backward()
        norm = torch.nn.utils.clip_grad_norm_(self.weights.values(), MAX_GRADIENT_NORM, foreach=True)
        if not norm.isfinite():
            raise RunError("fine-tuning diverged; try a lower learning_rate")
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()

    def losses(self, rows: Sequence[TokenRow]) -> Iterator[torch.Tensor]:
        """The summed loss of each pack. Only one is in memory at a time."""
        packs = shared_packs(rows) if self._shares_packs else single_packs(rows)
        for pack in packs:
            logits = self._logits(pack).float()
            yield cross_entropy(logits, self._tensor(pack.targets), ignore_index=NO_TARGET, reduction="sum")

    def save(self, folder: Path) -> None:
        """Write PEFT's two files. Its `save_pretrained` would add a model card and consult the hub."""
        config = self._model.peft_config["default"]
        config.inference_mode = True
        config.save_pretrained(str(folder))
        weights = get_peft_model_state_dict(self._model, save_embedding_layers=False)
        save_file(weights, folder / WEIGHTS_FILE, metadata={"format": "pt"})

    def _logits(self, pack: Pack) -> torch.Tensor:
        """The logits of the pack's replies.

        The contexts go through the adapter too, so the loss is exact. The gradient leaves out how the adapter
        shapes their keys and values: that costs little in held-out loss, and saves most of the backward pass.
        """
        past = None
        if pack.contexts.tokens:
            with torch.no_grad():
                past = self._forward(pack.contexts, pack.contexts.visible(), logits_to_keep=1).cache
        return self._forward(pack.replies, pack.visible_to_replies(), cache=past).logits[0]

    def _forward(self, segment: Segment, visible: torch.Tensor, **options: Any) -> Any:
        if self._shares_packs:
            mask = torch.where(visible, 0.0, -torch.inf).to(self._device, self._dtype)
            options["attention_mask"] = mask[None, None]
        autocast = torch.autocast(self._device.type, torch.bfloat16, enabled=self._dtype == torch.bfloat16)
        # PEFT would widen each input to 32 bits, only for autocast to narrow it again.
        with autocast, disable_input_dtype_casting(self._model):
            return self._model(
                input_ids=self._tensor(segment.tokens)[None],
                position_ids=self._tensor(segment.positions)[None],
                use_cache=True,
                **options,
            )

    def _tensor(self, numbers: list[int]) -> torch.Tensor:
        return torch.tensor(numbers, device=self._device)

    @torch.no_grad()
    def _initialise(self, seed: int) -> None:
        """PEFT's own distribution, from a generator that no other thread draws on."""
        generator = torch.Generator().manual_seed(seed)
        for name, weight in self.weights.items():
            if "lora_A" in name:
                bound = 1 / math.sqrt(weight.shape[1])
                weight.copy_(torch.empty(weight.shape).uniform_(-bound, bound, generator=generator))


def _lora_config(model: Any, settings: Settings) -> LoraConfig:
    layers = model.config.num_hidden_layers
    adapted = math.ceil(layers * settings.layer_share)
    return LoraConfig(
        task_type="CAUSAL_LM",
        r=settings.rank,
        lora_alpha=ALPHA_PER_RANK * settings.rank,
        target_modules=_linear_names(model),
        layers_to_transform=list(range(layers - adapted, layers)),
    )


def _linear_names(model: Any) -> list[str]:
    """Such as `q_proj`. PEFT's "all-linear" cannot be limited to some layers."""
    head = model.get_output_embeddings()
    names = set()
    for name, module in model.named_modules():
        if isinstance(module, torch.nn.Linear | Conv1D) and module is not head:
            names.add(name.rpartition(".")[2])
    return sorted(names)
