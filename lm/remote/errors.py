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
_NO_MODEL = re.compile(r"provider not provided|model.{0,80}(not exist|not found)|invalid model|pinned to", re.I)
_TOO_LONG = re.compile(r"context (length|window|size)|maximum model length|prompt is too long", re.I)


def redact(text: str, key_variable: str | None = None) -> str:
    """`text` without keys from the environment, bearer tokens, or the credentials and query of an address."""
    for name, value in os.environ.items():
        if value and (name == key_variable or (_SECRET_NAME.search(name) and len(value) >= 6)):
            text = text.replace(value, "***")
    return _SECRET_TEXT.sub("***", text)


def classify(error: Exception, where: str, key_variable: str | None) -> LMError:
    """The DSPy error for what litellm raised. Its message begins with `where`."""
    kinds = {type(cause).__name__ for cause in _causes(error)}
    status = getattr(error, "status_code", None)
    detail = re.sub(r"^(litellm\.\w+: |\w+(Error|Exception)(:| -) )+", "", redact(str(error), key_variable))
    detail = detail.strip().partition("\n")[0][:300]
    if status in (401, 403) or "AuthenticationError" in kinds or "Missing credentials" in detail:
        return LMAuthError(f"{where}: the key is missing or was refused; keys are read from the environment")
    if status == 402 or "insufficient_quota" in detail or "exceeded your current quota" in detail:
        return LMBillingError(f"{where}: the account has no credit left")
    if status == 404 or _NO_MODEL.search(detail):
        return LMUnsupportedModelError(f"{where}: no such model or path ({detail})")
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
    return None
