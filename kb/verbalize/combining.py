"""The intersection, union and complement of described sets."""

from dataclasses import replace

from .descriptions import Link, Things


def both(first: Things, second: Things) -> Things:
    """Links keep their scope: a ranking chooses among those before it, and not among those after it."""
    if second.is_ranked and not first.is_ranked:
        first, second = second, first
    if first.is_empty or second.is_empty:
        return second if first.is_empty else first
    if _is_whole(first) and not _is_whole(second):
        return replace(second, also=(first, *second.also))
    if _is_whole(second) or second.is_ranked:
        return replace(first, also=(*first.also, second)) if not _is_whole(first) else Things(also=(first, second))
    return Things(
        classes=tuple(dict.fromkeys((*first.classes, *second.classes))),
        links=_merged((*first.links, *second.links)),
        also=(*first.also, *second.also),
        choices=(*first.choices, *second.choices),
        excluded=(*first.excluded, *second.excluded),
    )


def either(first: Things, second: Things) -> Things:
    """As short as it can be said: "Ada or Byron", "film or book", "designed by Ada or Byron"."""
    if all(each.is_named and not each.is_several for each in (first, second)):
        return Things(mentions=(*first.mentions, *second.mentions), conjunction="or")
    if all(each.is_plain and len(each.classes) == 1 and not each.links for each in (first, second)):
        return Things(classes=(" or ".join(dict.fromkeys((*first.classes, *second.classes))),))
    links = [link for each in (first, second) if (link := _only_link(each))]
    if len(links) == 2 and _differ_in_name(*links) and not any(link.other.is_several for link in links):
        return Things(links=(replace(links[0], other=either(links[0].other, links[1].other)),))
    return Things(choices=((*_alternatives(first), *_alternatives(second)),))


def outside(things: Things) -> Things:
    link = _only_link(things)
    if link and not link.ranks and not link.is_negated and not link.other.is_several and link.truth is None:
        return Things(links=(replace(link, is_negated=True),))
    return Things(excluded=(things,))


def _is_whole(things: Things) -> bool:
    """Whether it cannot take further conditions into its own description."""
    return bool(things.mentions or things.is_count or things.aggregate)


def _only_link(things: Things) -> Link | None:
    return things.links[0] if things.is_plain and len(things.links) == 1 and not things.classes else None


def _alternatives(things: Things) -> tuple[Things, ...]:
    is_one_choice = len(things.choices) == 1 and replace(things, choices=()).is_empty
    return things.choices[0] if is_one_choice else (things,)


def _merged(links: tuple[Link, ...]) -> tuple[Link, ...]:
    """Links that differ only in a name become one: "was designed by Ada and Byron"."""
    merged: list[Link] = []
    for link in links:
        if (
            merged
            and _differ_in_name(merged[-1], link)
            and merged[-1].other.conjunction == link.other.conjunction == "and"
        ):
            mentions = (*merged[-1].other.mentions, *link.other.mentions)
            merged[-1] = replace(link, other=Things(mentions=mentions))
        else:
            merged.append(link)
    return tuple(merged)


def _differ_in_name(first: Link, second: Link) -> bool:
    is_same_relation = (first.id, first.end, first.is_repeated) == (second.id, second.end, second.is_repeated)
    return is_same_relation and all(
        link.other.is_named and link.is_plain and not link.value_type for link in (first, second)
    )
