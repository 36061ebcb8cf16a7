"""A loaded extractive reader."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from dspy.utils.exceptions import LMConfigurationError
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from ..reader import Span
from .devices import device_of, explaining_memory
from .hardware import Hardware

_MOST_TOKENS = 512
_MOST_QUESTION_CHARACTERS = 300
_LONGEST_SPAN = 40
_MOST_SPANS = 40
_LEAST_PROBABILITY = 1e-7
_BATCH = 8

Pair = tuple[str, str]


class SpanModel:
    def __init__(self, source: str, hardware: Hardware) -> None:
        self._source = source
        self._device = device_of(hardware)
        try:
            # A passage that happens to spell a special token stays text.
            self._tokenizer: Any = AutoTokenizer.from_pretrained(source, split_special_tokens=True)
            model, report = AutoModelForQuestionAnswering.from_pretrained(source, output_loading_info=True)
        except (OSError, ValueError) as error:
            raise LMConfigurationError(f"cannot load the reader {source!r}: {str(error).splitlines()[0]}") from None
        if report["missing_keys"]:
            raise LMConfigurationError(f"{source!r} is no reader: it was not trained to find answers in a passage")
        with explaining_memory(source, self._device):
            self._model = model.to(self._device).eval()

    def read(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, list[Span]]]:
        """Each question and passage with its spans, in any order."""
        by_length = iter(sorted(pairs, key=lambda pair: len(pair[1])))
        while batch := list(itertools.islice(by_length, _BATCH)):
            yield from zip(batch, self._read_batch(batch), strict=True)

    @torch.inference_mode()
    def _read_batch(self, batch: Sequence[Pair]) -> list[list[Span]]:
        encoded = self._tokenizer(
            [question[:_MOST_QUESTION_CHARACTERS] for question, _ in batch],
            [passage for _, passage in batch],
            truncation="longest_first",
            max_length=_MOST_TOKENS,
            padding=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = encoded.pop("offset_mapping").tolist()
        with explaining_memory(self._source, self._device):
            output = self._model(**encoded.to(self._device))
        starts = output.start_logits.float().cpu()
        ends = output.end_logits.float().cpu()
        return [_spans(starts[at], ends[at], encoded.sequence_ids(at), offsets[at]) for at in range(len(batch))]


def _spans(starts: torch.Tensor, ends: torch.Tensor, parts: list[int | None], offsets: list[list[int]]) -> list[Span]:
    """All spans of the passage compete with one another, and with the first token, which stands for no answer."""
    tokens = [at for at, part in enumerate(parts) if part == 1]
    if not tokens:
        return []
    scores = starts[tokens, None] + ends[None, tokens]
    is_span = torch.ones_like(scores, dtype=torch.bool).triu().tril(_LONGEST_SPAN)
    scores = scores.masked_fill(~is_span, -torch.inf).flatten()
    total = torch.logaddexp(scores.logsumexp(0), starts[0] + ends[0])
    best = scores.topk(min(_MOST_SPANS, len(scores)))
    spans = []
    for probability, place in zip((best.values - total).exp().tolist(), best.indices.tolist(), strict=True):
        first, last = divmod(place, len(tokens))
        if probability >= _LEAST_PROBABILITY:
            spans.append(Span(offsets[tokens[first]][0], offsets[tokens[last]][1], float(f"{probability:.3g}")))
    return spans
