"""Ids, however they are written."""

import re

_WIKIDATA = re.compile(
    r"""
    (?: wdt?: | (?:https?://)? (?:www\.|m\.)? wikidata\.org/ (?:entity|wiki|prop/direct)/
        (?:Special:Entity(?:Page|Data)/ | Property: | Lexeme:)? )
    ([QPL]\d+) (?:\.[a-z]+)? /? (?:[?\#].*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


def plain_id(text: str) -> str:
    """`Q1` for any of Wikidata's ways to write it. Another id only loses its angle brackets."""
    return wikidata_id(text) or _unbracketed(text)


def wikidata_id(text: str) -> str:
    """The id in one of Wikidata's addresses or prefixed names, or nothing."""
    found = _WIKIDATA.fullmatch(_unbracketed(text))
    return found[1].upper() if found else ""


def _unbracketed(text: str) -> str:
    return text[1:-1].strip() if text.startswith("<") and text.endswith(">") else text
