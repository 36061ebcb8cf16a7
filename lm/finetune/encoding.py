"""Turning training rows into tokens."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ..local.loading import encode_prompt
from .packing import TokenRow
from .rows import Row

_log = logging.getLogger("kbprompt")


def encode_rows(tokenizer: Any, rows: Sequence[Row], max_tokens: int) -> list[TokenRow]:
    """The rows that fit in `max_tokens`. The rest are counted in a warning: half a row would teach the wrong thing."""
    encoded = [_encode(tokenizer, row) for row in rows]
    fitting = [row for row in encoded if len(row.prompt) + len(row.completion) <= max_tokens]
    if not fitting:
        raise InputError(f"every training row is longer than {max_tokens} tokens")
    skipped = len(rows) - len(fitting)
    if skipped:
        _log.warning(
            "%d of %d training rows are longer than %d tokens, and are skipped", skipped, len(rows), max_tokens
        )
    return fitting


def _encode(tokenizer: Any, row: Row) -> TokenRow:
    prompt = encode_prompt(tokenizer, row.job)
    completion = _encode_reply(tokenizer, row, prompt)
    # The model learns to stop by itself, whether or not a call names a stop string.
    if tokenizer.eos_token_id is not None:
        completion.append(tokenizer.eos_token_id)
    return TokenRow(prompt, completion)


def _encode_reply(tokenizer: Any, row: Row, prompt: list[int]) -> list[int]:
    if row.job.continue_text:
        # Some tokenizers put a space before a text that stands alone.
        document = replace(row.job, messages=(("user", row.job.text + row.reply),))
        whole = encode_prompt(tokenizer, document)
        if whole[: len(prompt)] == prompt:
            return whole[len(prompt) :]
    return tokenizer.encode(row.reply, add_special_tokens=False, split_special_tokens=True, verbose=False)
