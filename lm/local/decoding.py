"""Turning logits into replies, for every kind of embedded model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import torch

from ..jobs import Completion, Job


@dataclass(eq=False)
class Generation:
    """One reply in the making."""

    job: Job
    prompt: list[int]
    on_done: Callable[[Completion], None]
    predicted: list[int] = field(default_factory=list)
    """The tokens of the job's `prediction`."""
    guess: list[int] = field(default_factory=list)
    """The tokens that the current step tries after the last known one."""
    guessed_right: int = 0
    random: torch.Generator | None = None
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    alternatives: list[tuple[str, float]] = field(default_factory=list)
    done: bool = False

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)


class Decoder:
    """Picks each generation's next token and notices when its answer is whole."""

    def __init__(self, tokenizer: Any, end_tokens: set[int]) -> None:
        self._tokenizer = tokenizer
        self.end_tokens = end_tokens
        self._spell = cache(self._spelling)

    def advance(self, generations: Sequence[Generation], logits: torch.Tensor) -> None:
        """Extend each generation by a token, and by one more for each that it guessed right.

        `logits` has a row for each generation's last token, followed by one for each token of its guess.
        """
        best = logits.argmax(-1).tolist()
        first = 0
        for generation in generations:
            generation.guessed_right = 0
            for row, guessed in enumerate([*generation.guess, None], first):
                self._extend(generation, logits[row], best[row])
                if generation.done or generation.tokens[-1] != guessed:
                    break
                generation.guessed_right += 1
            first += len(generation.guess) + 1

    def _extend(self, generation: Generation, logits: torch.Tensor, best: int) -> None:
        job = generation.job
        token = _sample(generation, logits.float().cpu()) if job.temperature > 0 else best
        if job.logprobs is not None:
            logprobs = logits.float().log_softmax(-1)
            generation.logprobs.append(logprobs[token].item())
            if job.logprobs and not generation.tokens:
                values, ids = logprobs.topk(job.logprobs)
                generation.alternatives = self._named(ids.tolist(), values.tolist())
        generation.tokens.append(token)
        self._finish_if_whole(generation)

    def _finish_if_whole(self, generation: Generation) -> None:
        tokens = generation.tokens
        text = self._decode(generation)
        answer = text if tokens[-1] in self.end_tokens else generation.job.finished(text)
        if answer is None and len(tokens) < generation.job.max_tokens:
            return
        generation.done = True
        generation.on_done(
            Completion(
                text=text if answer is None else answer,
                truncated=answer is None,
                input_tokens=len(generation.prompt),
                output_tokens=len(tokens),
                tokens=self._named(tokens, generation.logprobs) if generation.logprobs else (),
                alternatives=generation.alternatives,
            )
        )

    def _decode(self, generation: Generation) -> str:
        return self._tokenizer.decode(generation.tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)

    def _named(self, tokens: list[int], logprobs: list[float]) -> list[tuple[str, float]]:
        return [(self._spell(token), round(p, 4)) for token, p in zip(tokens, logprobs, strict=True)]

    def _spelling(self, token: int) -> str:
        # Some tokenizers drop the space that a text's first token begins with.
        lead = self._tokenizer.encode("a", add_special_tokens=False)
        return self._tokenizer.decode([*lead, token], clean_up_tokenization_spaces=False).lstrip()[1:]


def _sample(generation: Generation, logits: torch.Tensor) -> int:
    job = generation.job
    if generation.random is None and job.seed is not None:
        # A generator of its own keeps a seeded reply the same in any batch.
        generation.random = torch.Generator().manual_seed(job.seed)
    probabilities = (logits / job.temperature).softmax(-1)
    if job.top_p is not None:
        ranked, order = probabilities.sort(descending=True)
        probabilities[order[ranked.cumsum(0) - ranked > job.top_p]] = 0
    return int(torch.multinomial(probabilities, 1, generator=generation.random))
