"""Finding the wanted columns of a table, or the wanted keys of JSON objects."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lorelab.data.datasets import Data
from lorelab.data.readers.anki import read_anki
from lorelab.data.readers.cleaning import clean
from lorelab.data.readers.formats import OBJECTS
from lorelab.data.readers.lines import peek
from lorelab.data.readers.objects import read_objects
from lorelab.data.readers.opening import Source, listing
from lorelab.data.readers.parquet import read_parquet
from lorelab.data.readers.spans import label_studio_task
from lorelab.data.readers.tables import HEAD, Row, read_delimited
from lorelab.data.readers.workbooks import in_column, read_workbook
from lorelab.data.tally import LONG_HEADER

MAX_TITLE_ROWS = 10

# Given the first rows of a table without a header, the positions of the columns, if it is clear.
Guess = Callable[[list[list[str]]], list[int] | None]


@dataclass(frozen=True)
class Column:
    setting: str
    """The key of the config that chooses it."""
    given: str | None
    """That key's value."""
    usual: tuple[str, str]
    """Patterns for its best name and for other usual names, spelled as `key` does."""
    language: str = ""
    """A pattern for the names of its language, which a header may hold among other words."""

    @property
    def position(self) -> int | None:
        return int(self.given) - 1 if self.given and self.given.isdecimal() else None

    def has_name(self, name: str, ranks: tuple[int, ...] = (0, 1)) -> bool:
        if self.given and self.position is None:
            return key(name) == key(self.given)
        return any(re.fullmatch(self.usual[rank], key(name)) for rank in ranks)


def key(name: str) -> str:
    """Return a column's name without its case and punctuation: `Text (EN)` is `text_en`."""
    return re.sub(r"[\s!-/:-@\[-`{-~]+", " ", clean(name).casefold()).strip().replace(" ", "_")


def read_rows(
    source: Source, form: str, dataset: Data, columns: list[Column], tally: Counter[str]
) -> Iterator[Row]:
    if form == "anki":
        return read_anki(source, dataset, tally)
    if form == "table":
        return read_delimited(source, dataset, tally)
    return read_workbook(
        source, dataset.sheet, lambda cells: _named(cells, columns) == len(columns), tally
    )


def _named(cells: list[str], columns: list[Column]) -> int:
    """Return how many of the columns have their name among the cells."""
    short = [cell for cell in cells if len(cell) < 200]
    return sum(any(map(column.has_name, short)) for column in columns)


def read_columns(
    source: Source,
    form: str,
    dataset: Data,
    columns: list[Column],
    guess: Guess,
    tally: Counter[str],
) -> Iterator[tuple[int, list[Any]]]:
    """Yield, for each record, its line and the values of `columns`."""
    if form in OBJECTS:
        yield from _object_values(source, form, dataset, columns, tally)
        return
    own, positions = Counter[str](), list[int]()
    try:
        yield from _row_values(source, form, dataset, columns, guess, own, positions)
    finally:
        # What happened to the cells of other columns does not matter.
        used = tuple(map(in_column, positions))
        tally.update({r: n for r, n in own.items() if " in column " not in r or r.endswith(used)})


def _row_values(
    source: Source,
    form: str,
    dataset: Data,
    columns: list[Column],
    guess: Guess,
    tally: Counter[str],
    positions: list[int],
) -> Iterator[tuple[int, list[Any]]]:
    """Return a row's values. It fills in `positions` once it has found the columns."""
    head, rows = peek(_filled(read_rows(source, form, dataset, columns, tally), tally), HEAD)
    if not head:
        return
    if dataset.header is None and (spelled_out := _header_of_languages(source, head, columns)):
        tally[LONG_HEADER] += 1
        dataset = dataset.model_copy(update={"header": spelled_out[0]})
        columns = [
            replace(c, given=str(i + 1)) for c, i in zip(columns, spelled_out[1], strict=True)
        ]
    header = find_header(source, head, dataset, columns)
    body = [row for row in head if not header or row[0] > header[0]]
    widths = Counter(len(cells) if form != "xlsx" else _used(cells) for _, cells in body)
    width = len(header[1]) if header else max(widths, key=lambda n: (widths[n], n))
    if not header and form == "xlsx":
        width = max(widths)
    # Without a header, titles are the rows at the top that have only a first cell.
    start = next((row[0] for row in body if header or width == 1 or _used(row[1]) > 1), 0)
    body = [row for row in body if row[0] >= start]
    if not header and dataset.header is None and form != "anki":
        _refuse_unknown_header(source, body, columns, tally)
    positions += _positions(source, header, body, width, columns, guess)

    for line, cells in rows:
        if line < start or (header and line <= header[0]):
            tally["header rows" if header and line == header[0] else "title rows skipped"] += 1
        elif header and cells == header[1]:
            tally["header rows"] += 1
        elif form != "xlsx" and (_used(cells) > width or len(cells) <= max(positions)):
            raise source.fault(
                line,
                f"has {len(cells)} cells, and the table has {width} columns. "
                "Mend the row, or set delimiter or quoted.",
            )
        else:
            if form == "table" and len(cells) < width:
                tally["short rows read as ending in empty cells"] += 1
            yield line, [cells[i] if i < len(cells) else "" for i in positions]


def _filled(rows: Iterator[Row], tally: Counter[str]) -> Iterator[Row]:
    for row in rows:
        if _used(row[1]):
            yield row
        else:
            tally["empty rows skipped"] += 1


def _used(cells: list[str]) -> int:
    """Return the number of cells without the empty ones at the end."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def find_header(
    source: Source, head: list[Row], dataset: Data, columns: list[Column]
) -> Row | None:
    """Return the row that names the columns, if there is one."""
    if dataset.header is not None:
        header = next((row for row in head if row[0] == dataset.header), None)
        if dataset.header and not header:
            raise source.fault(dataset.header, "is empty, or too far down. Correct header.")
        return header

    def named(cells: list[str]) -> int:
        # A value that recurs in its column is a label such as `review`, not a name.
        others = [other for _, other in head if other != cells]
        once = [c for i, c in enumerate(cells) if all(o[i : i + 1] != [c] for o in others)]
        return _named(once, columns)

    def filled(cells: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in cells)

    top = head[: MAX_TITLE_ROWS + 1]
    for index, (line, cells) in enumerate(top):
        if named(cells) == len(columns) and filled(cells) >= len(columns):
            above = [row for row in top[:index] if filled(row[1]) >= max(filled(cells), 2)]
            if above:
                raise source.fault(
                    line,
                    f"looks like a header, but line {above[0][0]} above it looks like data. "
                    f"Set header: {line}, or header: 0 if there is none.",
                )
            return line, cells
    # The first full row is a header too if it names some columns, or numbers all as pandas does.
    line, cells = next((row for row in top if filled(row[1]) > 1), top[0])
    numbers = [cell for cell in cells if cell]
    if len(numbers) > 1 and numbers == [str(number) for number in range(len(numbers))]:
        return line, cells
    return (line, cells) if named(cells) and _names_only(cells, 4) else None


def _names_only(cells: list[str], words: int = 2) -> bool:
    name = rf"[^\W\d][^\s.,!?]*( [^\s.,!?]+){{0,{words - 1}}}"
    return all(re.fullmatch(name, cell.strip()) for cell in cells if cell.strip())


def _header_of_languages(
    source: Source, head: list[Row], columns: list[Column]
) -> tuple[int, list[int]] | None:
    """Find a header such as `Text in Swahili, Text in English`: its line, and the two places."""
    if not all(column.language and not column.given for column in columns):
        return None
    top = head[: MAX_TITLE_ROWS + 1]
    line, cells = next((row for row in top if sum(bool(c.strip()) for c in row[1]) > 1), top[0])
    if _named(cells, columns) == len(columns) or not _names_only(cells, 6):
        return None
    found = [
        [
            i
            for i, cell in enumerate(cells)
            if re.search(f"(^|_)({column.language})(_|$)", key(cell))
        ]
        for column in columns
    ]
    places = [own[0] for own in found if len(own) == 1]
    if len(set(places)) == len(columns):
        return line, places
    if any(found) and not _named(cells, columns):
        raise _may_be_header(source, line, cells, columns)
    return None


def _refuse_unknown_header(
    source: Source, body: list[Row], columns: list[Column], tally: Counter[str]
) -> None:
    """Refuse a first row of short names that nothing below resembles, as it may be a header or a
    record. Warn if few rows resemble it."""
    (line, first), others = body[0], [cells for _, cells in body[1:]]
    if len(others) < 3 or not _names_only(first, 4):
        return
    if any(a == b for cells in others for a, b in zip(first, cells, strict=False) if a):
        return
    if _names_only(first) and not any(map(_names_only, others)):
        raise _may_be_header(source, line, first, columns)
    if 2 * sum(_names_only(cells, 4) for cells in others) < len(others):
        remedy = f"Set header: {line} if it is, or header: 0 if it is not."
        tally[
            f"The first row, {listing(first)}, was read as a record, but may be a header. {remedy}"
        ] += 1


def _may_be_header(source: Source, line: int, cells: list[str], columns: list[Column]) -> Exception:
    settings = " and ".join(dict.fromkeys(column.setting for column in columns))
    remedy = f"Set {settings} to names from it, or header: 0 if it is a record."
    return source.fault(line, f"{listing(cells)} may be a header or a record. {remedy}")


def _positions(
    source: Source,
    header: Row | None,
    body: list[Row],
    width: int,
    columns: list[Column],
    guess: Guess,
) -> list[int]:
    line, names = header or (body[0][0], [])
    found = match_names(source, line, names, columns)
    unnamed = not any(name.strip() and not name.isdecimal() for name in names)
    if found == [None] * len(columns) and not any(column.given for column in columns):
        # Order says nothing once the columns have names, unless there is no choice.
        rows = [(cells + [""] * width)[:width] for _, cells in body]
        used = [i for i in range(width) if any(cells[i].strip() for cells in rows)]
        guessed = guess([[cells[i] for i in used] for cells in rows]) if rows else None
        if guessed and (unnamed or len(used) == 1):
            return [used[i] for i in guessed]
    has = f"the columns {listing(names)}" if header else f"{width} columns and no header"
    return require(
        source, line, columns, [i if i is None or i < width else None for i in found], has
    )


def match_names(
    source: Source, line: int, names: list[str], columns: list[Column]
) -> list[int | None]:
    """Return where each column is among `names`; None where it is not."""

    def find(column: Column, rank: int) -> list[int]:
        if column.position is not None:
            return [column.position]
        exact = [i for i, name in enumerate(names) if name == column.given]
        return exact or [i for i, name in enumerate(names) if column.has_name(name, (rank,))]

    best, other = ([find(column, rank) for column in columns] for rank in (0, 1))
    # Names of one sort go together: in `id, source, target`, `id` is not Indonesian.
    by_language = columns[0].setting == "columns" and all(other) and not all(best)
    choices = other if by_language else [a or b for a, b in zip(best, other, strict=True)]
    for column, choice in zip(columns, choices, strict=True):
        if len(choice) > 1:
            rivals = listing([names[i] for i in choice])
            raise source.fault(
                line, f"the columns {rivals} could each be meant. Set {column.setting}."
            )
    return [choice[0] if choice else None for choice in choices]


def require(
    source: Source, line: int, columns: list[Column], found: list[int | None], has: str
) -> list[int]:
    """Refuse unless every column has a place of its own."""
    for column, position in zip(columns, found, strict=True):
        if position is None or position < 0 or found.count(position) > 1:
            cause = f"{column.given!r} does not pick one" if column.given else "it is unclear which"
            raise source.fault(line, f"has {has}, and {cause} to read. Set {column.setting}.")
    return [position for position in found if position is not None]


def _object_values(
    source: Source, form: str, dataset: Data, columns: list[Column], tally: Counter[str]
) -> Iterator[tuple[int, list[Any]]]:
    head, records = peek(read_flat(source, form, dataset, tally), HEAD)
    if not head:
        return
    first = head[0][0]
    for column in columns:
        if column.position is not None:
            raise source.fault(first, f"has keys, not columns. Set {column.setting} to a key.")
    names = list(head[0][1])
    known = set(map(key, names))
    names += dict.fromkeys(name for _, record in head for name in record if key(name) not in known)
    found = match_names(source, first, names, columns)
    keys = [names[i] for i in require(source, first, columns, found, f"the keys {listing(names)}")]
    for line, record in records:
        if not all(name in record for name in keys):
            respelled = {key(name): value for name, value in record.items()}
            record = {name: record.get(name, respelled.get(key(name))) for name in keys}
        yield line, [record[name] for name in keys]


def read_flat(
    source: Source, form: str, dataset: Data, tally: Counter[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield objects without the nesting that Hugging Face and Label Studio give them."""
    objects = read_parquet(source) if form == "parquet" else read_objects(source, dataset, tally)
    for line, record in objects:
        annotations = record.get("annotations", record.get("completions"))
        if isinstance(record.get("translation"), dict):
            yield line, record["translation"]
        elif isinstance(record.get("data"), dict) and isinstance(annotations, list):
            yield line, label_studio_task(record)
        elif isinstance(record.get("data"), str) and "label" in record:
            yield line, {"text": record["data"]} | record  # older versions of doccano
        else:
            yield line, record
