"""Reading the objects in a model's reply: rightly, or not at all."""

from .listed import Listed, ReplyStatus, meaning, settle
from .reading import read_list

__all__ = ["Listed", "ReplyStatus", "meaning", "read_list", "settle"]
