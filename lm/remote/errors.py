"""Sorting litellm's failures into DSPy's errors, with nothing secret in their messages."""

import os
import re
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime

from dspy.utils.exceptions import (
    ContextWindowExceededError,
    LMAuthError,
    LMBillingError,
    LMError,
    LMInvalidRequestError,
    LMRateLimitError,
    LMServerError,
    LMTimeoutError,
    LMTransportError,
    LMUnsupportedModelError,
)

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_SECRET_TEXT = re.compile(r"(?<=://)[^/\s]+@|(?<=\?)\S+=\S+|(?i:bearer)\s+\S+|\bsk-[\w*.-]+")
_MESSAGE = re.compile(r'"message":\s*"((?:[^"\\]|\\.)*)"')
_NO_MODEL = re.compile(
    r"provider not provided|invalid model|pinned to|access to model"
    r"|model.{0,80}(not exist|not found|has been (deprecated|retired|shut down))",
    re.I,
)
_TOO_LONG = re.compile(
    r"context (length|window|size)|maximum model length|max_model_len|prompt is too long"
    r"|tokens'? is too large|max_new_tokens` must be",
    re.I,
)
_CONTEXT_LENGTH = re.compile(r"(?:context (?:length|window|size)|max_model_len)\D{1,20}(\d{3,})", re.I)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_PARAMETERS = {
    "temperature": r"\btemperature\b",
    "top_p": r"\btop_?p\b",
    "seed": r"\bseed\b",
    "stop": r"\bstop(_?sequences)?\b",
    "logprobs": r"logprobs\b",
    "structured_output": r"response_?(format|mime)|schema|json mode|structured.outputs?|grammar|output_format",
    "max_tokens": r"\bmax_completion_tokens\b",
}
"""How servers name each parameter when they refuse it."""


def redact(text: str, key_variable: str | None = None) -> str:
    """`text` without keys from the environment, bearer tokens, or the credentials and query of an address."""
    for name, value in os.environ.items():
        if value and (name == key_variable or (_SECRET_NAME.search(name) and len(value) >= 6)):
            text = text.replace(value, "***")
    return _SECRET_TEXT.sub("***", text)


def classify(error: Exception, where: str, key_variable: str | None) -> LMError:
    """The DSPy error for what litellm raised. Its message begins with `where`."""
    kinds = _kinds(error)
    status = getattr(error, "status_code", None)
    text = redact(str(error), key_variable)
    detail = _detail(text)
    named = parameters_named(detail)
    if (status == 403 and "logprobs" in named) or (status in (500, 501) and "structured_output" in named):
        return LMInvalidRequestError(f"{where}: {detail}")
    if status in (404, 410) or (status != 401 and _NO_MODEL.search(detail)):
        return LMUnsupportedModelError(f"{where}: no such model or path ({detail})")
    if status in (401, 403) or "AuthenticationError" in kinds or "Missing credentials" in detail:
        return LMAuthError(f"{where}: the key is missing or was refused; keys are read from the environment")
    # Google words a rate limit as OpenAI words an empty account.
    if "RESOURCE_EXHAUSTED" in text:
        if "PerDay" in text:
            return LMBillingError(f"{where}: the day's quota is used up; run again when it is renewed")
    elif status == 402 or "insufficient_quota" in text or "exceeded your current quota" in detail:
        return LMBillingError(f"{where}: the account has no credit left")
    if status == 429:
        return LMRateLimitError(f"{where}: too many requests", retry_after=_retry_after(error))
    if kinds & {"ConnectError", "ConnectTimeout", "UnsupportedProtocol"}:
        return LMTransportError(f"{where}: cannot connect; check the address and that the server is running")
    if status == 408 or "Timeout" in kinds:
        return LMTimeoutError(f"{where}: timed out")
    if _TOO_LONG.search(detail) or "ContextWindowExceededError" in kinds:
        return ContextWindowExceededError(message=f"{where}: {detail}")
    if status in (400, 413, 422) and not kinds & {"JSONDecodeError", "APIResponseValidationError"}:
        return LMInvalidRequestError(f"{where}: {detail}")
    return LMServerError(f"{where}: {detail}", retry_after=_retry_after(error))


def may_be_billed(error: Exception, classified: LMError) -> bool:
    """Whether the model may have answered: the reply was late, lost or garbled, rather than an error status."""
    return isinstance(classified, LMServerError | LMTimeoutError) and "HTTPStatusError" not in _kinds(error)


def parameters_named(message: str) -> set[str]:
    return {name for name, pattern in _PARAMETERS.items() if re.search(pattern, message, re.I)}


def context_length(message: str) -> int | None:
    """The tokens that a model can hold, if an error tells."""
    found = _CONTEXT_LENGTH.search(message)
    return int(found[1]) if found else None


def _detail(text: str) -> str:
    """The server's own words, on one line. litellm passes some providers' JSON on as it is."""
    quoted = _MESSAGE.search(text)
    if quoted:
        return quoted[1][:300]
    bare = re.sub(r"^(litellm\.\w+: |\w+(Error|Exception)(:| -) )+", "", text)
    return bare.strip().partition("\n")[0][:300]


def _kinds(error: Exception) -> set[str]:
    return {type(cause).__name__ for cause in _causes(error)}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(error: Exception) -> float | None:
    # litellm keeps the server's headers in different places, depending on the provider.
    for cause in _causes(error):
        holders = (getattr(cause, "litellm_response_headers", None), getattr(cause, "headers", None))
        for headers in (*holders, getattr(getattr(cause, "response", None), "headers", None)):
            if headers and (value := headers.get("retry-after")):
                try:
                    return (
                        float(value) if value[0].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
                    )
                except ValueError:
                    return None
    # Google gives the pause in the body.
    delay = _RETRY_DELAY.search(str(error))
    return float(delay[1]) if delay else None
