"""Reading DSPy's two formats of training data."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from dspy.clients.utils_finetune import TrainDataFormat
from pydantic import BaseModel, Field, ValidationError

from ...errors import InputError, describe
from ..jobs import Job


class Row(NamedTuple):
    """A prompt as the engine would get it, and the reply to learn."""

    job: Job
    reply: str


class _CompletionRow(BaseModel):
    prompt: str = Field(min_length=1)
    completion: str = Field(min_length=1)

    def to_row(self) -> Row:
        return Row(Job((("user", self.prompt),), continue_text=True), self.completion)


class _Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str = Field(min_length=1)


class _ChatRow(BaseModel):
    messages: list[_Message] = Field(min_length=2)

    def to_row(self) -> Row:
        """Earlier turns of the assistant are demonstrations, and so belong to the prompt."""
        reply = self.messages[-1]
        if reply.role != "assistant":
            raise InputError("the last message must be the assistant's")
        turns = tuple((message.role, message.content) for message in self.messages[:-1])
        return Row(Job(turns), reply.content)


def read_rows(train_data: Sequence[Any], data_format: TrainDataFormat | str | None) -> list[Row]:
    """Raises `InputError` at the first bad row. Without a format, the first row decides."""
    if not train_data:
        raise InputError("there are no rows to fine-tune on")
    schema = _schema(data_format, train_data[0])
    rows = []
    for number, fields in enumerate(train_data, start=1):
        try:
            rows.append(schema.model_validate(fields).to_row())
        except (ValidationError, InputError) as error:
            raise InputError(f"training row {number}: {describe(error)}") from None
    return rows


def _schema(data_format: TrainDataFormat | str | None, first: Any) -> type[_ChatRow | _CompletionRow]:
    if data_format is None and isinstance(first, dict) and "messages" in first:
        return _ChatRow
    if data_format == TrainDataFormat.CHAT:
        return _ChatRow
    if data_format in (TrainDataFormat.COMPLETION, None):
        return _CompletionRow
    raise InputError(f"cannot fine-tune on the format {data_format!r}; use chat or completion")
