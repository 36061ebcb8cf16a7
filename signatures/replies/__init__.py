"""Reading the objects in a model's reply: rightly, or not at all."""

from .listed import Expected, Listed, ReplyStatus, meaning, settle
from .reading import read_list

__all__ = ["Expected", "Listed", "ReplyStatus", "meaning", "read_list", "settle"]
