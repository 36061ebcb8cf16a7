"""The numbers in a file of facts, read strictly."""

import re
from decimal import Decimal

from ...errors import InputError
from ..rows import Row

_NUMBER = re.compile(
    r"""
    (?P<sign>[-+]?)
    (?P<whole> \d* | [1-9]\d{0,2} (?P<mark>[,'’ \u00a0\u2009\u202f]) \d{3} (?:(?P=mark)\d{3})* )
    (?P<fraction>\.\d+)?
    (?P<exponent>e[-+]?\d{1,3})?
    (?:\ (?P<scale>thousand|million|billion|trillion))?
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_POWERS = {"": 0, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")
_SPREADSHEET_NOTATION = re.compile(r"-?\d(\.\d+)?E[-+]\d\d")
_ROUNDED = re.compile(r"-?\d[.,]\d{4,5}E\+\d\d")


def plain_number(text: str) -> str | None:
    """A plain decimal for a text that is one number and nothing else, such as 1.2E+09 or 12,500."""
    found = _NUMBER.fullmatch(text.replace("−", "-"))
    if not found or not (found["whole"] or found["fraction"]):
        return None
    parts = found.groupdict("")
    digits = re.sub(r"\D", "", parts["whole"])
    value = Decimal(parts["sign"] + digits + parts["fraction"] + parts["exponent"])
    if parts["scale"]:
        value = value.scaleb(_POWERS[parts["scale"].lower()])
    plain = f"{value:f}"
    return plain.rstrip("0").removesuffix(".") if "." in plain else plain


def is_spreadsheet_notation(text: str) -> bool:
    """Whether a text is a number whatever its relation, as 1.2E+09 is."""
    return bool(_SPREADSHEET_NOTATION.fullmatch(text))


def not_a_number(text: str) -> str:
    return f"{text!r} is not a number such as 1234.5; write decimals with a point, and no unit"


def typed_number(row: Row, text: str) -> str:
    """A number in the user's table. Semicolons between cells come with decimal commas, so 1.234 is then in doubt."""
    group = _ONE_GROUP.fullmatch(text)
    if group and (row.delimiter == ";" or (group["mark"] == "," and row.delimiter != ",")):
        raise _in_doubt(row, text)
    number = plain_number(text)
    if number is None:
        raise row.error(not_a_number(text))
    return number


def resaved_number(row: Row, text: str) -> str:
    """A number in our own CSV. We write no thousands marks, but a spreadsheet may bring decimal commas."""
    if _ROUNDED.fullmatch(text):
        raise row.error(f"a spreadsheet has rounded a number to {text}; format the column as text, or export again")
    if "," not in text:
        return plain_number(text) or text
    scores = row.text("confidence") + row.text("precision")
    if "," in scores or row.delimiter == ";":
        return plain_number(text.replace(".", "").replace(",", ".")) or text
    if "." not in scores and _ONE_GROUP.fullmatch(text):
        raise _in_doubt(row, text)
    return plain_number(text) or plain_number(text.replace(",", ".")) or text


def _in_doubt(row: Row, text: str) -> InputError:
    whole = re.sub("[.,]", "", text)
    decimal = text.replace(",", ".")
    return row.error(f"{text!r} may be two different numbers; write {whole} or {decimal}0")
