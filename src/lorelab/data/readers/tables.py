"""The rows of delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from lorelab.data.datasets import Data, suffix_of
from lorelab.data.readers.limits import MAX_LINE
from lorelab.data.readers.lines import peek, read_lines
from lorelab.data.readers.opening import Source, listing

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

DELIMITERS = "\t,;|"
BARS, HEAD = "|||", 200


def read_delimited(source: Source, dataset: Data, tally: Counter[str]) -> Iterator[Row]:
    """Yield all rows, the empty ones too."""
    head, lines = peek(read_lines(source, dataset.encoding, tally), HEAD)
    delimiter = dataset.delimiter or find_delimiter(source, head)
    quoted = dataset.quoted if delimiter != BARS else False
    if quoted is None:
        quoted = delimiter not in "\t|" or _is_quoted(source, dataset, delimiter)
    if not quoted:
        yield from enumerate((line.split(delimiter) for line in lines), 1)
        return
    yield from quoted_rows(source, lines, delimiter, tally)


def quoted_rows(
    source: Source, lines: Iterable[str], delimiter: str, tally: Counter[str], skipped: int = 0
) -> Iterator[Row]:
    """Read CSV from lines that come after `skipped` others."""
    reader, start = _csv_reader(lines, delimiter), skipped + 1
    try:
        for cells in reader:
            if skipped + reader.line_num > start:
                tally["rows with line breaks inside quotes"] += 1
            yield start, cells
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        raise source.fault(
            start,
            f"a quoted cell does not close properly ({error}). Mend it, "
            "or set quoted: false if quotation marks are ordinary text in this file.",
        ) from None


def _csv_reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> Any:
    csv.field_size_limit(MAX_LINE)
    # The csv module would end a row at a lone CR.
    lines = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=delimiter in ",;")


def find_delimiter(source: Source, head: list[str]) -> str:
    """Return the delimiter that gives the most rows the same number of cells."""
    if head and (declared := re.fullmatch(r'"?sep=(.)"?', head[0])):  # Excel's own hint
        return declared[1]
    head = [line for line in head if line.strip()]
    if has_bars(head):
        return BARS
    usual = "," if suffix_of(source.name) == ".csv" else "\t"
    shares = {}
    for delimiter in DELIMITERS:
        rows = list(_csv_reader(head, delimiter, strict=False))
        shares[delimiter] = _regular_share([len(cells) for cells in rows])
    # Stray quotation marks in unquoted TSV upset the reading above.
    shares["\t"] = max(shares["\t"], _regular_share([line.count("\t") + 1 for line in head]))
    best = [delimiter for delimiter in DELIMITERS if shares[delimiter] == max(shares.values())]
    if shares[best[0]] < 0.5:
        return usual
    if shares["\t"] >= (0.5 if usual == "\t" else 0.9) or best[0] == "\t":
        return "\t"
    if len(best) > 1:
        raise source.fault(1, f"{listing(best)} could each separate the cells. Set delimiter.")
    return best[0]


def has_bars(lines: list[str]) -> bool:
    """Tell whether three bars part the sides, as word aligners want it."""
    filled = [line for line in lines if line.strip()]
    return sum(bool(re.search(r"(?<!\|)\|\|\|(?!\|)", line)) for line in filled) > 0.7 * len(filled)


def _regular_share(widths: list[int]) -> float:
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0.0


def _is_quoted(source: Source, dataset: Data, delimiter: str) -> bool:
    """Whether a CSV writer made this file. In most TSV files `"` is ordinary text."""
    mark = re.escape(delimiter)
    cell = rf'(?:"(?:[^"]++|"")*+"|[^"{mark}]*+)'
    well_formed = re.compile(rf"{cell}(?:{mark}{cell})*+")
    rows = with_quotes = stray = needing = for_commas = 0
    broken, bare_comma = None, False
    for line, raw, cells in _trial_rows(source, dataset, delimiter):
        rows += 1
        bare_comma = bare_comma or "," in re.sub(r'"[^"]*"', "", raw)
        if '"' not in raw:
            continue
        with_quotes += 1
        if cells is None or not well_formed.fullmatch(raw):
            stray += 1
            broken = broken or (line if cells is None else None)
        else:
            needing += any(re.search(rf'["\n{mark}]', text) for text in cells)
            for_commas += "," in raw
    if broken and needing > stray:
        cause = "has a stray quotation mark, though other cells are quoted as in CSV"
        raise source.fault(broken, f"{cause}. Mend it, or set quoted: false.")
    if needing or stray:
        return needing > stray
    # No cell needs its quotes, but some programs quote all text, and Excel all text with a comma.
    return with_quotes == rows > 1 or (for_commas == with_quotes > 0 and not bare_comma)


def _trial_rows(
    source: Source, dataset: Data, delimiter: str
) -> Iterator[tuple[int, str, list[str] | None]]:
    """Yield each row's line, raw text and cells when read as CSV; None where that goes wrong."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in read_lines(source, dataset.encoding, Counter()):
            taken.append(line)
            yield line

    reader = _csv_reader(lines(), delimiter)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        # Two complete rows, of which one opens a quotation and the other closes it.
        ends = min(taken[0].count(delimiter), taken[-1].count(delimiter))
        if cells and len(taken) > 1 and ends >= len(cells) - 1:
            cells = None
        if (raw := "\n".join(taken)).strip():
            yield reader.line_num - len(taken) + 1, raw, cells
