"""Results go to stdout, and everything else to stderr."""

import sys
from collections.abc import Iterable, Sequence

LISTED = 10


def say(text: str) -> None:
    print(text, file=sys.stderr)


def say_some(heading: str, lines: Sequence[str], total: int | None = None) -> None:
    """A count with its first few cases."""
    if total := total or len(lines):
        more = [f"and {total - LISTED:,} more"] if total > LISTED else []
        say("\n  ".join([f"{heading}: {total:,}", *lines[:LISTED], *more]))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table that reads well as it is, and as Markdown."""
    cells = [list(headers), *(["-" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")


def shares(counts: dict[str, int]) -> str:
    total = sum(counts.values())
    return ", ".join(f"{name} {count / total:.1%}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))
