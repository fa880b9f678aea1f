"""Telling what a file holds, where the user has not said."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from lorelab.data.datasets import Data, Kind
from lorelab.data.readers.anki import read_anki
from lorelab.data.readers.ces import is_ces
from lorelab.data.readers.columns import MAX_TITLE_ROWS, Column, read_flat
from lorelab.data.readers.conll import SPAN_TAG
from lorelab.data.readers.documents import NAMES
from lorelab.data.readers.examples import FIRST, LABEL, SECOND
from lorelab.data.readers.formats import OBJECTS, format_of
from lorelab.data.readers.languages import language_named, native_names
from lorelab.data.readers.lines import read_lines
from lorelab.data.readers.opening import Source, files_in
from lorelab.data.readers.pairs import SIDES
from lorelab.data.readers.questions import holds_questions
from lorelab.data.readers.spans import is_span_list
from lorelab.data.readers.tables import HEAD, has_bars, read_delimited
from lorelab.data.readers.tagging import TAGS, TOKENS
from lorelab.data.readers.workbooks import read_workbook

BY_FORMAT: dict[str, Kind] = {
    **dict.fromkeys(["po", "mo", "xml", "sgml"], "parallel"),
    **dict.fromkeys(["conll", "conllu", "webanno"], "tagging"),
    "fasttext": "classification",
    "anki": "parallel",
}
Rows = list[list[str]]


def guess_kind(locations: Sequence[str], reading: Data, bilingual: bool) -> Kind | None:
    """Guess the kind from the first rows alone, so that a later fault changes no guess."""
    if len(locations) == 2:
        return "parallel"
    sources = list(islice(files_in(locations[0], Counter()), 2))
    if len(sources) != 1:
        return "text"
    form = format_of(sources[0], reading, "table" if reading.delimiter else "text")
    if form == "xml" and is_ces(sources[0]):
        return "text"
    if form in BY_FORMAT:
        return BY_FORMAT[form]
    if form == "json" and holds_questions(sources[0], reading):
        return "pairs"
    if form == "text":
        lines = list(islice(read_lines(sources[0], reading.encoding, Counter()), HEAD))
        if has_bars(lines):
            return "parallel"
        if _a_word_a_row([line.split() for line in lines]):
            return "tagging"
        if 2 * sum("\t" in line.strip() for line in lines) <= sum(map(bool, lines)):
            return "text"
    rows = first_rows(sources[0], reading)
    if any(is_span_list(cell) for cells in rows for cell in cells):
        return "tagging"
    kind = _by_names(rows) or _by_content(rows)
    return "parallel" if bilingual and kind in ("text", None) else kind


def first_rows(source: Source, reading: Data) -> Rows:
    """Return a table's first rows, or those of JSON objects under a row of their keys."""
    form = format_of(source, reading, "table")
    if form not in OBJECTS:
        if form == "anki":
            rows = read_anki(source, reading, Counter())
        elif form == "xlsx":
            rows = read_workbook(source, reading.sheet, lambda c: bool(_by_names([c])), Counter())
        else:
            rows = read_delimited(source, reading, Counter())
        return [cells for _, cells in islice(rows, HEAD)]
    records = [record for _, record in islice(read_flat(source, form, reading, Counter()), HEAD)]
    keys = list(dict.fromkeys(key for record in records for key in record))
    return [keys] + [[_as_cell(record.get(key) or "") for key in keys] for record in records]


def _as_cell(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    return json.dumps(value) if is_span_list(value) else " ".join(map(str, value))


def _by_names(rows: Rows) -> Kind | None:
    for index, cells in enumerate([cells for cells in rows if any(cells)][: MAX_TITLE_ROWS + 1]):

        def named(*patterns: str, cells: list[str] = cells) -> set[int]:
            column = Column("", None, (patterns[0], patterns[-1]))
            return {i for i, cell in enumerate(cells) if len(cell) < 40 and column.has_name(cell)}

        if len(languages_among(cells)) >= 2 or (named(SIDES[0]) and named(SIDES[1])):
            return "parallel"
        if named(*TOKENS) and (tags := named(*TAGS)):
            below = [row for row in rows[rows.index(cells) + 1 :] if len(row) > max(tags)]
            if named(TOKENS[0]) or not named(*LABEL) or _are_span_tags(below, max(tags)):
                return "tagging"
        if named(*LABEL) and len(cells) > 1 and (index == 0 or named(*NAMES, *FIRST)):
            two = named(*FIRST) and named(*SECOND) and len(named(*FIRST) | named(*SECOND)) > 1
            return "pairs" if two else "classification"
        if named(*NAMES) and (index == 0 or len(cells) > 1):
            return "text"
    return None


def languages_among(cells: list[str]) -> list[str]:
    """Find the languages that a header names. `id` and `no` number the rows more often than they
    mean Indonesian and Norwegian."""
    found = {cell: code for cell in cells if len(cell) < 40 and (code := language_named(cell))}
    if len(set(found) - {"id", "no"}) == 1:
        named = (
            (cell, found.get(cell) or native_names().get(cell.strip().casefold())) for cell in cells
        )
        found = {cell: code for cell, code in named if code}
    likely = [code for cell, code in found.items() if cell.lower() not in ("id", "no", "nr")]
    sure = len(likely) >= 2 or len(cells) > 2
    return likely if sure else list(found.values())


def _by_content(rows: Rows) -> Kind | None:
    if _a_word_a_row([[cell for cell in cells if cell] for cells in rows]):
        return "tagging"
    filled = [cells for cells in rows if any(cells)]
    if not filled:
        return None
    width = Counter(map(len, filled)).most_common(1)[0][0]
    columns = list(zip(*(cells for cells in filled if len(cells) == width), strict=True))
    columns = [column for column in columns if any(column)]
    labels = [column for column in columns if 2 * len(set(column)) <= len(column)]
    labels = [column for column in labels if all(value.count(" ") < 3 for value in column)]
    texts = [c for c in columns if c not in labels and not re.fullmatch(r"[\d.-]*", "".join(c[1:]))]
    if len(texts) == 2 and any(_are_span_tags([[v] for v in c], 0) for c in texts):
        return "tagging"
    kinds: dict[tuple[int, int], Kind] = {
        (1, 0): "text",
        (2, 0): "parallel",
        (1, 1): "classification",
        (2, 1): "pairs",
    }
    return kinds.get((len(texts), len(labels)))


def _are_span_tags(rows: Rows, column: int) -> bool:
    tags = [tag for cells in rows for tag in re.findall(r"[\w-]+", cells[column])]
    return "O" in tags and all(map(SPAN_TAG.fullmatch, tags))


def _a_word_a_row(rows: Rows) -> bool:
    """Tell whether rows hold single words and a column of tags: of entities, or recurring ones."""
    filled = [cells for cells in rows if cells and not cells[0].startswith("#")]
    if not filled:
        return False
    width, count = Counter(map(len, filled)).most_common(1)[0]
    regular = [cells for cells in filled if len(cells) == width]
    spaced = sum(" " in cell for cells in regular for cell in cells)
    if width == 1 or count <= 0.7 * len(filled) or spaced > 0.1 * count:
        return False
    columns = list(zip(*regular[1:], strict=True))[1:]
    spans = any(all(map(SPAN_TAG.fullmatch, column)) for column in columns)
    recurring = any(3 * len(set(column)) < count for column in columns)
    return spans or (recurring and [] in rows[:-1] and rows.count([]) < count / 2)
