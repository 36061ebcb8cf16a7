"""The rows of a file of forms, however it holds them: as a table, in QALD's JSON, or as files of one query."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import InputError, describe
from ...kb.forms.sexpr import MAX_FORM_CHARACTERS
from ..rows import Row
from ..tables import MAX_ROW_CHARACTERS, read_rows
from .spreadsheet import is_exported, restored

DATA_SET_FORMS = ("sexpression", "sexpr", "normedsexpr")
FORM_FIELDS = ("logicalform", *DATA_SET_FORMS, "form")
SPARQL_FIELDS = ("sparql", "sparqlquery", "sparqlwikidata")
_QUERY_ENDINGS = (".rq", ".sparql")


class QueryFile(Row):
    """A file that is one query, and so has no rows to count."""

    @property
    def place(self) -> str:
        return self.file


def question_rows(path: str | Path, encoding: str) -> Iterator[Row]:
    if is_query_source(path):
        yield from _query_files(Path(path), encoding)
        return
    for row in _whole_forms(read_rows(path, FORM_FIELDS + SPARQL_FIELDS, encoding)):
        if _is_qald(row):
            yield from _qald_rows(row)
        elif is_exported(row):
            yield restored(row)
        else:
            yield row


def is_query_source(path: str | Path) -> bool:
    """Whether a path is a file of one query, or a folder, which can only be read for such files."""
    return Path(path).suffix.lower() in _QUERY_ENDINGS or Path(path).is_dir()


def has_form_field(row: Row) -> bool:
    return not row.fields.keys().isdisjoint(FORM_FIELDS + SPARQL_FIELDS) or _is_qald(row)


def _query_files(path: Path, encoding: str) -> Iterator[Row]:
    if not path.is_dir():
        yield _query_file(path, 1, path.stem, encoding)
        return
    found = sorted(file.relative_to(path) for file in path.rglob("*") if file.suffix.lower() in _QUERY_ENDINGS)
    # Hidden files are copies, or what macOS leaves beside each file in an archive.
    visible = [file for file in found if not any(part.startswith(".") for part in file.parts)]
    if not visible:
        raise InputError(f"{path} is a folder without .rq or .sparql files")
    for number, file in enumerate(visible, 1):
        yield _query_file(path / file, number, file.with_suffix("").as_posix(), encoding)


def _query_file(path: Path, number: int, id: str, encoding: str) -> Row:
    try:
        with path.open(encoding=encoding) as file:
            query = file.read(MAX_ROW_CHARACTERS).removeprefix("\ufeff")
        if "\0" in query:
            raise UnicodeError
    except UnicodeError:
        raise InputError(f"{path} is not {encoding} text; name its encoding with --encoding") from None
    except (OSError, LookupError) as error:
        raise InputError(f"{path}: {describe(error)}") from None
    return QueryFile.of_record(str(path), number, {"id": id, "sparql": query})


def _is_qald(row: Row) -> bool:
    return isinstance(row.fields.get("questions"), list) and row.fields.keys().isdisjoint(FORM_FIELDS + SPARQL_FIELDS)


def _qald_rows(wrapper: Row) -> Iterator[Row]:
    for number, record in enumerate(wrapper.fields["questions"], 1):
        if not isinstance(record, dict):
            raise InputError(f"{wrapper.file}, row {number}: expected a JSON object in `questions`")
        row = Row.of_record(wrapper.file, number, record)
        # A question that is out of the graph's scope has no query.
        if row.fields.keys().isdisjoint(SPARQL_FIELDS):
            row.fields["sparql"] = None
        yield row


def _whole_forms(rows: Iterable[Row]) -> Iterator[Row]:
    """Join the lines of a form that is spread over several."""
    pending: Row | None = None
    for row in rows:
        if pending and "line" in row.fields:
            pending.fields["line"] += row.fields["line"]
            row = pending
        line = row.fields.get("line") if len(row.fields) == 1 else None
        is_open = isinstance(line, str) and line.lstrip()[:1] == "(" and line.count("(") > line.count(")")
        pending = row if is_open and len(row.fields["line"]) <= MAX_FORM_CHARACTERS else None
        if not pending:
            yield row
    if pending:
        yield pending
