"""Relations, and the TOML catalogues that describe them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, field_validator, model_validator

from ...errors import InputError, describe, unknown
from ...kb.literals import Dates, Kind, Numbers, Texts, check_language
from ...kb.units import check_unit
from ...kb.values import Found
from ...paths import replacing
from ..toml import read_toml
from .ids import plain_id

_FOLDER = Path(__file__).with_name("catalogues")
EDITIONS = ("2022", "2023", "2024", "2025", "2026")


class Relation(BaseModel):
    """How to ask for one relation's objects. docs/facts.md describes each field."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    question: str
    paraphrases: list[str] = []
    elicitation: str = ""
    context: str = ""
    answer: Literal["entity", "number", "date", "text"] = "entity"
    unit: str = ""
    language: str = ""
    object_types: list[str] = []
    choices: list[str] = []
    max_answers: PositiveInt = 20
    allow_empty: bool = True
    tolerance: float = Field(default=0, ge=0, lt=1)
    probe: str = ""
    gate: str = ""
    symmetric: bool = False
    wikidata_property: str = Field(default="", pattern=r"^(P\d+)?$")
    wikidata_unit: str = Field(default="", pattern=r"^(Q\d+)?$")
    inverse: bool = False

    @field_validator("wikidata_property", "wikidata_unit", mode="before")
    @classmethod
    def _plain_id(cls, value: object) -> object:
        return plain_id(value.strip()) if isinstance(value, str) else value

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, unit: str) -> str:
        return unit and check_unit(unit)

    @field_validator("language")
    @classmethod
    def _known_language(cls, tag: str) -> str:
        return tag and check_language(tag)

    @model_validator(mode="after")
    def _check_answer(self) -> Self:
        if self.unit and not self.is_number:
            raise ValueError('a `unit` needs answer = "number"')
        if self.language and self.answer != "text":
            raise ValueError('a `language` needs answer = "text"')
        if self.tolerance and self.answer in ("date", "text"):
            raise ValueError('a `tolerance` needs answer = "number"')
        return self

    @model_validator(mode="after")
    def _check_slots(self) -> Self:
        for text in (*self.prompts, *filter(None, (self.probe, self.gate))):
            if "{subject}" not in text:
                raise ValueError(f"{text!r} lacks {{subject}}")
        if self.probe and "{object}" not in self.probe:
            raise ValueError(f"the probe {self.probe!r} lacks {{object}}")
        return self

    @property
    def prompts(self) -> list[str]:
        return list(dict.fromkeys([self.question, *self.paraphrases]))

    @property
    def is_number(self) -> bool:
        return self.answer == "number"

    @property
    def is_literal(self) -> bool:
        """Whether its objects are values, which are not linked."""
        return self.answer != "entity"

    @property
    def most_answers(self) -> int:
        return 1 if self.answer in ("number", "date") else self.max_answers

    @property
    def kind(self) -> Kind:
        if self.is_number:
            return Numbers(self.unit, self.tolerance)
        return Dates() if self.answer == "date" else Texts(self.language)

    @property
    def format_hint(self) -> str:
        """A sentence that asks for the format, the unit or the language, if there is one."""
        return self.kind.hint

    @property
    def guidance(self) -> str:
        """What a prompt says about the answers: the context, and the hint unless the context holds it."""
        if self.format_hint in self.context:
            return self.context
        return f"{self.context} {self.format_hint}".strip()

    def read(self, label: str) -> str | None:
        """The canonical label of one value. None if it is not one, or is in doubt."""
        return self.kind.read(label)

    def find(self, text: str) -> list[Found]:
        """The dates or the numbers in running text."""
        return self.kind.find(text)

    def supports(self, found_label: str, label: str) -> bool:
        """Whether a value in a text bears out a stated one. Both labels are canonical."""
        return self.kind.supports(found_label, label)

    def ask(self, template: str, subject: str, object: str = "") -> str:
        """Fill a template's slots in one pass, so that braces in a name stay text."""
        values = {"subject": f"{self.elicitation} {subject}".strip(), "object": object}
        text = re.sub(r"\{(subject|object)\}", lambda slot: values[slot[1]], template)
        return text[0].upper() + text[1:] if self.elicitation else text

    def probe_question(self, subject: str, object: str) -> str:
        return self.ask(self.probe or f'Is {{object}} a right answer to "{self.question}"', subject, object)


class Catalogue:
    """Relations by name, in any letter case."""

    def __init__(self, relations: Iterable[Relation]) -> None:
        self._by_name = {relation.name: relation for relation in relations}
        self._by_folded = {name.casefold(): relation for name, relation in self._by_name.items()}

    def __iter__(self) -> Iterator[Relation]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> Relation:
        if relation := self.get(name):
            return relation
        raise unknown("relation", name, self._by_name)

    def get(self, name: str) -> Relation | None:
        return self._by_name.get(name) or self._by_folded.get(name.strip().casefold())


def read_catalogue(source: str | Path | None = None) -> Catalogue:
    """A TOML file's relations, an edition's such as "2023", or by default all the built-in ones."""
    if source is None:
        # Where editions share a name, the 2023 relation stands.
        return Catalogue(relation for edition in ("2022", "2024", "2025", "2023") for relation in _edition(edition))
    return _edition(str(source)) if str(source) in EDITIONS else _read(Path(source))


def add_paraphrases(path: Path, relation: Relation, wordings: list[str], note: str) -> None:
    """Append wordings to a relation in its file, and keep the file's comments and layout."""
    import tomlkit

    document: Any = tomlkit.parse(path.read_text("utf-8-sig"))
    table = next(table for table in document["relation"] if _inherited(table.unwrap())["name"] == relation.name)
    if "paraphrases" not in table:
        table["paraphrases"] = list(relation.paraphrases)
    for wording in wordings:
        table["paraphrases"].add_line(wording, comment=note)
    table["paraphrases"].multiline(True)
    with replacing(path) as draft:
        draft.write_text(tomlkit.dumps(document), "utf-8")


@cache
def _edition(edition: str) -> Catalogue:
    # The 2026 edition kept the relations of 2025.
    return _read(_FOLDER / f"lmkbc{min(edition, '2025')}.toml")


def _read(path: Path) -> Catalogue:
    tables = read_toml(path).get("relation")
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{path}: each relation must be a [[relation]] table with a name and a question")
    relations: dict[str, Relation] = {}
    for number, table in enumerate(tables, 1):
        try:
            relation = Relation.model_validate(_inherited(table))
        except (ValidationError, InputError) as error:
            raise InputError(f"{path}, relation {table.get('name', number)}: {describe(error)}") from None
        if relations.setdefault(relation.name.casefold(), relation) is not relation:
            raise InputError(f"{path}: two relations are named {relation.name!r}")
    return Catalogue(relations.values())


def _inherited(table: dict[str, Any]) -> dict[str, Any]:
    """A table over the built-in relation that its `like = "2023/BandHasMember"` names."""
    if "like" not in table:
        return table
    edition, _, name = str(table["like"]).partition("/")
    if edition not in EDITIONS:
        raise unknown("edition", edition, EDITIONS)
    return _edition(edition)[name].model_dump() | {key: value for key, value in table.items() if key != "like"}
