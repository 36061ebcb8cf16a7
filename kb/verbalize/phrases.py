"""Noun phrases for sets: "the capital of Peru", "a film directed by Ozu"."""

import re
from dataclasses import replace

from . import values, words
from .descriptions import Link, Things
from .english import countable, indefinite, is_among, is_participle, is_person, plural, with_article
from .predicates import predicate_of, with_noun
from .roles import has_gap, in_reading_order, is_one_of_many, naming_role, role_noun
from .sentences import Sentence, joined
from .styles import Style

_REDUCIBLE = re.compile(r"(?:is|are|was|were) ((\w+) .+)")


class Wording:
    """Words sets and links in one style. Where a method takes `many`, that makes the described things plural."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def phrase(self, things: Things, kind: str = "", *, definite: bool = False, as_owner: bool = False) -> str:
        """As in "Peru", "the capital of Peru" and "a film directed by Ozu".

        Args:
            things: The set.
            kind: Its noun, where only the link that leads to it tells that.
            definite: Whether it takes "the" even if it may have several members.
            as_owner: Whether it follows "of", where a second "of" reads badly.
        """
        if things.is_named:
            names = (mention.name if mention.value else with_article(mention.name) for mention in things.mentions)
            both = "both" if things.is_several and len(things.mentions) == 2 else ""
            return joined(both, f" {things.conjunction} ".join(names))
        if things.is_count:
            return f"the number of {self.counted(things, kind)}"
        if things.is_statement:
            return f"the fact that {self.clause(things)}"
        if things.aggregate:
            return self._aggregate(things)
        role = naming_role(things)
        if role:
            return self._by_role(things, role, as_owner=as_owner, many=definite and things.is_many)
        noun = things.noun or kind
        if things.top or (definite and things.is_many):
            return joined("the", things.top, self.counted(things, kind))
        relative = self.relative(things, noun)
        if relative and (definite or things.is_ranked or _is_known_by_its_links(things, noun)):
            return joined("the", noun or "one", relative)
        if noun in ("", "person"):
            return joined("someone" if noun else "something", relative)
        return joined(indefinite(noun), relative)

    def counted(self, things: Things, kind: str = "") -> str:
        """As in "films directed by Ozu"."""
        noun = countable(things.noun or kind or "thing")
        return joined(plural(noun), self.relative(things, noun, many=True))

    def other(self, link: Link, *, definite: bool = False, as_owner: bool = False) -> str:
        """The other end of a link, after its type if the entry says that: "the engine Unreal"."""
        other = link.other
        if link.counts:
            noun = other.noun or link.other_type or link.other_role or "thing"
            return joined(values.quantity(link), values.counted_noun(link, noun), self.relative(other, noun, many=True))
        if link.ranking:
            return "the largest value" if link.ranking == "ARGMAX" else "the smallest value"
        if link.comparison == "ne" and not link.value_type:
            return f"{self.phrase(Things(), link.other_type)} other than {self.phrase(other)}"
        if link.comparison:
            return joined("a value", values.bound(link, self.style), self.phrase(other))
        if link.leads and link.sentence.apposition and other.is_named:
            return with_noun(link.sentence.apposition, other, self)
        if link.leads and link.sentence.preposition == "as" and len(other.mentions) == 1 and other.names.islower():
            # "Works as a writer".
            return indefinite(other.names)
        return self.phrase(other, link.other_type, definite=definite, as_owner=as_owner)

    def role_phrase(self, link: Link, noun: str) -> str:
        """As in "the capital of Peru", for the noun "the capital"."""
        owner = self.other(link, definite=True, as_owner=True)
        if link.other.is_named and link.sentence.apposition and link.sentence.apposition in noun:
            # "The episode type of [the episode] Pilot".
            owner = self.phrase(link.other)
        elif not link.other.is_named and link.other.noun:
            # "The [website] status of the website".
            noun = noun.replace(f" {link.other.noun} ", " ", 1) if " of " not in noun else noun
        return joined(noun, "of", owner, self.qualifiers(link))

    def relative(self, things: Things, noun: str, *, many: bool = False) -> str:
        """All that is said of a set after its noun: "directed by Ozu", "that Lima is in and that has a port"."""
        that = "who" if is_among(noun, words.PEOPLE) and noun not in words.DOERS else "that"
        links = in_reading_order([link for link in things.links if link.comparison != "during"])
        extras = self.memberships(things, noun, many=many)
        is_only = len(links) == 1 and not extras
        parts: list[str] = []
        for link in links:
            clause = self._relative_clause(link, noun, that, many=many, may_shorten=is_only or link.ranks)
            if link.ranks:
                # A ranking chooses among the things so far, and "and" would make it one more condition.
                parts += [*self._listed(extras, that, parts), clause]
                extras = []
            else:
                parts.append(f"and {clause}" if parts else clause)
        return joined(*parts, *self._listed(extras, that, parts), *self.periods(things))

    def memberships(self, things: Things, noun: str, *, many: bool) -> list[str]:
        """Predicates for what is no link: "is also a singer", "is not Oslo", "either sings or dances"."""
        be = "are" if many else "is"
        said = [f"{be} also {plural(each) if many else indefinite(each)}" for each in things.classes[1:]]
        named = [Things(mentions=things.mentions, conjunction=things.conjunction)] if things.mentions else []
        said += [f"{be} {self.phrase(each, noun, definite=not each.is_many)}" for each in (*named, *things.also)]
        said += [f"{be} not {self.phrase(each, noun)}" for each in things.excluded]
        for alternatives in things.choices:
            said.append("either " + " or ".join(self._membership(each, noun, many) for each in alternatives))
        return said

    def periods(self, things: Things) -> list[str]:
        return [values.period(link) for link in things.links if link.comparison == "during"]

    def predicate(self, link: Link, noun: str, *, many: bool = False) -> str:
        """The link with the described things as its subject: "reports to Bob". Empty if English has no such wording."""
        predicate = predicate_of(link, noun, self, many=many)
        return predicate and joined(predicate, self.qualifiers(link))

    def inverted(self, link: Link, sentence: Sentence | None = None, second: str = "") -> str:
        """The link as a question for its gap goes on: "does Alice report to". `second` fills the gap."""
        subject = self.other(link, definite=True)
        inverted = (sentence or link.sentence).inverted(subject, second, many=link.is_plural, negated=link.is_negated)
        return joined(inverted, self.qualifiers(link))

    def clause(self, things: Things) -> str:
        """What a set's links say of the one in its `also`: "Ran was directed by Ozu"."""
        subject = self.phrase(things.also[0], things.noun, definite=True)
        many = things.also[0].is_several or things.also[0].is_many
        rest = replace(things, also=things.also[1:], classes=("", *things.classes))
        said = [
            f"{subject} {each.replace(' also ', ' ', 1)}" for each in self.memberships(rest, things.noun, many=many)
        ]
        for link in things.links:
            predicate = self.predicate(link, things.noun, many=many)
            if link.sentence.role and not link.leads and link.is_plain and not link.value_type:
                predicate = ""
            if predicate and not has_gap(link):
                said.append(f"{subject} {predicate}")
            else:
                turned = link.sentence.predicate(subject, many=link.is_plural, negated=link.is_negated)
                said.append(joined(self.other(link, definite=True), turned, self.qualifiers(link)))
        if all(each.startswith(f"{subject} ") for each in said):
            said[1:] = [each.removeprefix(f"{subject} ") for each in said[1:]]
        return " and ".join(said)

    def qualifiers(self, link: Link) -> str:
        """As in "as Hamlet", "with a start date before 1990" and "directly or indirectly"."""
        parts = ["directly or indirectly"] if link.is_repeated and not link.entry.transitive else []
        for qualifier in sorted(link.qualifiers, key=lambda each: not each.entry.qualifier):
            said = self._qualifier(qualifier)
            is_further = said.startswith("with ") and any(part.startswith("with ") for part in parts)
            parts.append(f"and {said.removeprefix('with ')}" if is_further else said)
        return joined(*parts)

    def _qualifier(self, link: Link) -> str:
        if link.comparison == "during":
            return values.period(link)
        if link.entry.qualifier and link.end == "s" and link.is_plain and not link.other.is_empty:
            return values.qualifier(link, self.phrase(link.other, link.other_type))
        if link.ranking and link.entry.qualifier.startswith(("from ", "on ")):
            return "most recently" if link.ranking == "ARGMAX" else "first"
        if is_among(link.role, words.RECORDS):
            return f"in {indefinite(link.role)} of {self.other(link)}"
        if link.end == "s" and link.other_role:
            # A verb would seem to be about the nearest name.
            link = replace(
                link, entry=link.entry.model_copy(update={"sentence": f"{{o}} is the {link.other_role} of {{s}}"})
            )
            if link.other.is_named and link.is_plain and not link.value_type:
                return f"with {self.other(link)} as the {link.other_role}"
        clause = self._bare()._relative_clause(link, "", "that", many=False, may_shorten=True)
        if link.id.startswith("pq:") and link.other.is_named and link.is_plain and not clause.startswith("with "):
            return f'with {self.other(link)} as the value of "{link.entry.label}"'
        return clause if clause.startswith("with ") else f"in {indefinite(link.own_type or 'case')} {clause}"

    def _bare(self) -> Wording:
        return Wording(replace(self.style, having="bare"))

    def _listed(self, predicates: list[str], that: str, before: list[str]) -> list[str]:
        return [f"{'and ' if at or before else ''}{that} {each}" for at, each in enumerate(predicates)]

    def _membership(self, things: Things, noun: str, many: bool) -> str:
        """That things are in this set, as a predicate."""
        if things.is_plain and not things.classes and len(things.links) == 1:
            predicate = self.predicate(things.links[0], noun, many=many)
            if predicate:
                return predicate
        return (
            f"are {self.counted(things, noun)}" if many and not things.is_named else f"is {self.phrase(things, noun)}"
        )

    def _relative_clause(self, link: Link, noun: str, that: str, *, many: bool, may_shorten: bool) -> str:
        predicate = "" if has_gap(link) else self.predicate(link, noun, many=many)
        if not predicate:
            turned = link.sentence.predicate(many=link.is_plural, negated=link.is_negated)
            return joined("that", self.other(link, definite=True), turned, self.qualifiers(link))
        verb, _, rest = predicate.partition(" ")
        role = link.other_role.removeprefix(f"{noun} ")
        is_single = role != link.other_role or re.search(" as (its|their) ", rest)
        is_one_name = link.other.is_named and not link.other.is_several and link.is_plain and not link.value_type
        if verb in ("has", "have") and is_single and is_one_name:
            return joined("whose", role, "is", self.other(link), self.qualifiers(link))
        if not may_shorten:
            return f"{that} {predicate}"
        if verb in ("has", "have") and not is_participle(rest.partition(" ")[0]) and not rest.startswith("not "):
            return "with " + self._bare().predicate(link, noun, many=many).partition(" ")[2]
        return shortened(predicate) or f"{that} {predicate}"

    def _by_role(self, things: Things, role: Link, *, as_owner: bool, many: bool) -> str:
        """As in "the capital of Peru", "a child of Ada" and "Peru's capital"."""
        noun = role_noun(things, role)
        rest = replace(things, links=tuple(link for link in things.links if link is not role))
        relative = self.relative(rest, noun, many=many)
        if many or (as_owner and is_one_of_many(role) and not relative):
            noun = plural(noun)
        may_be_possessive = len(role.other.mentions) == 1 and not (relative or self.qualifiers(role))
        is_personal = is_person(noun) and noun not in words.DOERS and not is_one_of_many(role)
        prefers_possessive = (as_owner or is_personal) and is_person(role.other_type or "person")
        if role.other.is_named and may_be_possessive and prefers_possessive and self.style.owners != "of":
            return f"{self.phrase(role.other)}'s {noun}"
        is_definite = many or as_owner or not (is_one_of_many(role) or things.is_many)
        return joined(self.role_phrase(role, f"the {noun}" if is_definite else indefinite(noun)), relative)

    def _aggregate(self, things: Things) -> str:
        """As in "the average price of the products supplied by Acme"."""
        [link] = things.links
        members = link.other
        if members.is_named:
            owners = self.phrase(members)
        else:
            owners = (
                f"{'the' if members.links or not members.is_plain else 'all'} {self.counted(members, link.other_type)}"
            )
        unit = f"in {link.entry.unit}" if link.entry.unit else ""
        return joined("the", values.aggregated(things.aggregate, link), unit, "of", owners, self.qualifiers(link))


def _is_known_by_its_links(things: Things, noun: str) -> bool:
    """As "the team that Ada is in" is."""
    return bool(noun and things.links) and all(map(has_gap, things.links)) and not things.is_many


def shortened(predicate: str) -> str:
    """A predicate that can follow its noun without "that is": "in France", "directed by Ozu". Else empty."""
    found = _REDUCIBLE.fullmatch(predicate)
    if found and (found[2] in words.PREPOSITIONS or is_participle(found[2])):
        return found[1]
    return ""
