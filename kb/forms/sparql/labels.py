"""Taking out of a query what only fetches labels to show beside its answer."""

from dataclasses import replace

from ..ast import Edge, Named
from ..ids import canonical
from .filters import language
from .query import Element, Filter, Nested, Select, Triple, Variable, bound, unsupported, variables

_LABELS = ("rdfs:label", "skos:prefLabel", "skos:altLabel", "schema:name", "schema:description")
_SERVICE_SUFFIXES = ("AltLabel", "Label", "Description")
_SERVICE_SETTINGS = Named("bd:serviceParam", inline=True)


def without_labels(select: Select) -> Select:
    select = _without_service(select)
    needed = variables(*select.columns[:1], *select.having, *(key for key, _ in select.order if select.limit))
    needed += variables(*(column for column in select.columns if not isinstance(column, Variable)))
    for element in select.where:
        label = _label(element)
        if label is None or label in needed:
            continue
        uses = [each for each in select.where if each != element and label in variables(each)]
        languages = [each for each in uses if isinstance(each, Filter) and language(each.test) is not None]
        rest = tuple(each for each in select.where if each != element and each not in languages)
        is_shown = label in select.columns or languages
        # In `?x rdfs:label ?label` alone, the triple is all that binds ?x.
        if is_shown and uses == languages and set(variables(element)) - {label} <= set(bound(rest)):
            select = replace(select, where=rest)
            select = replace(select, group_by=tuple(key for key in select.group_by if key != label))
        select = _without_columns(select, [label])
    return select


def _label(element: Element) -> Variable | None:
    """The variable that an element binds to a label, if that is all it does."""
    match element:
        case Triple(_, ((Edge(id, False, ""),),), Variable() as label) if canonical(id) in _LABELS:
            return label
        case Nested("OPTIONAL", (Triple() as triple, *rest)):
            if all(isinstance(each, Filter) and language(each.test) is not None for each in rest):
                return _label(triple)
    return None


def _without_service(select: Select) -> Select:
    services = [each for each in select.where if isinstance(each, Nested) and each.keyword == "SERVICE"]
    if not services:
        return select
    where = [each for each in select.where if each not in services]
    for element in (each for service in services for each in service.pattern):
        if isinstance(element, Triple) and element.subject == _SERVICE_SETTINGS:
            continue
        if not isinstance(element, Triple) or _label(element) is None:
            raise unsupported("a label SERVICE that does more than fetch labels")
        where.append(element)

    # The service gives ?xLabel the label of ?x.
    known = variables(tuple(where))
    owners = {Variable(each + suffix): each for each in known for suffix in _SERVICE_SUFFIXES}
    owners = {label: owner for label, owner in owners.items() if label not in known}
    columns = list(select.columns)
    if columns and isinstance(columns[0], Variable) and columns[0] in owners:
        if columns[0] != owners[columns[0]] + "Label":
            raise unsupported("an answer that only the label SERVICE binds")
        columns[0] = owners[columns[0]]
    keys = [owners.get(key, key) if isinstance(key, Variable) else key for key in select.group_by]
    select = replace(select, columns=tuple(columns), where=tuple(where), group_by=tuple(dict.fromkeys(keys)))
    return _without_columns(select, list(owners))


def _without_columns(select: Select, dropped: list[Variable]) -> Select:
    kept = [index for index, column in enumerate(select.columns) if column not in dropped]
    return replace(
        select,
        columns=tuple(select.columns[index] for index in kept),
        names=tuple(select.names[index] for index in kept),
    )
