"""The shorter names under which a text may have an entity. Each is only a lead, which the caller must confirm."""

from .verbalize.words import FUNCTION_WORDS, POLITIES


def short_names(name: str) -> list[str]:
    """The Kingdom of Denmark is "Denmark" and Philip V of Spain "Philip V", but the Bank of England has none."""
    head, _, rest = name.partition(" of ")
    if not rest:
        return []
    if head.split()[-1].lower() in POLITIES:
        return [rest.removeprefix("the ")]
    return [head] if " " in head else []


def acronyms(name: str) -> list[str]:
    """The United States of America are "USA" and "US"."""
    initials = (
        "".join(word[0] for word in each.split() if word.lower() not in FUNCTION_WORDS)
        for each in (name, *short_names(name))
    )
    return [each for each in initials if len(each) > 1 and each.isupper()]
