"""The rows of delimited text and of workbooks, with every cell as text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from typing import Any

from lorelab.data.readers.lines import MAX_LINE, peek, read_lines
from lorelab.data.readers.sources import DAMAGE, Source, listing
from lorelab.experiment.datasets import Data, suffix_of

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

DELIMITERS = "\t,;|"
HEAD = 200


def read_rows(source: Source, form: str, dataset: Data, tally: Counter[str]) -> Iterator[Row]:
    """All rows, the empty ones too."""
    if form == "xlsx":
        return _workbook_rows(source, dataset, tally)
    return _delimited_rows(source, dataset, tally)


def _delimited_rows(source: Source, dataset: Data, tally: Counter[str]) -> Iterator[Row]:
    head, lines = peek(read_lines(source, dataset.encoding, tally), HEAD)
    delimiter = dataset.delimiter or _find_delimiter(source, head)
    quoted = dataset.quoted
    if quoted is None:
        quoted = delimiter not in "\t|" or _is_quoted(source, dataset, delimiter)
    if not quoted:
        yield from enumerate((line.split(delimiter) for line in lines), 1)
        return
    reader, start = _csv_reader(lines, delimiter), 1
    try:
        for cells in reader:
            if reader.line_num > start:
                tally["rows with line breaks inside quotes"] += 1
            yield start, cells
            start = reader.line_num + 1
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


def _find_delimiter(source: Source, head: list[str]) -> str:
    """The delimiter that gives the most rows the same number of cells."""
    if head and (declared := re.fullmatch(r'"?sep=(.)"?', head[0])):  # Excel's own hint
        return declared[1]
    head = [line for line in head if line.strip()]
    usual = "," if suffix_of(source.name) == ".csv" else "\t"
    shares = {}
    for delimiter in DELIMITERS:
        rows = list(_csv_reader(head, delimiter, strict=False))
        shares[delimiter] = _regular_share([len(cells) for cells in rows])
    if usual == "\t" or '"' not in "".join(line.partition("\t")[0][:1] for line in head):
        # Stray quotation marks in unquoted text upset the reading above.
        plain = _regular_share([line.count("\t") + 1 for line in head])
        shares["\t"] = max(shares["\t"], plain)
    best = [delimiter for delimiter in DELIMITERS if shares[delimiter] == max(shares.values())]
    if shares[best[0]] < 0.5:
        return usual
    if shares["\t"] >= (0.5 if usual == "\t" else 0.9) or best[0] == "\t":
        return "\t"
    if len(best) > 1:
        raise source.fault(1, f"{listing(best)} could each separate the cells. Set delimiter.")
    return best[0]


def _regular_share(widths: list[int]) -> float:
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0.0


def _is_quoted(source: Source, dataset: Data, delimiter: str) -> bool:
    """Whether a CSV writer can have made this file. In most TSV files `"` is ordinary text."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in read_lines(source, dataset.encoding, Counter()):
            taken.append(line)
            yield line

    mark = re.escape(delimiter)
    cell = rf'(?:"(?:[^"]++|"")*+"|[^"{mark}]*+)'
    well_formed = re.compile(rf"{cell}(?:{mark}{cell})*+")
    needed, rows, quoted_rows = False, 0, 0
    try:
        for cells in _csv_reader(lines(), delimiter):
            raw = "\n".join(taken)
            rows += bool(raw.strip())
            if '"' in raw:
                # Two complete rows, of which one opens a quotation and the other closes it.
                ends = min(taken[0].count(delimiter), taken[-1].count(delimiter))
                if (len(taken) > 1 and ends >= len(cells) - 1) or not well_formed.fullmatch(raw):
                    return False
                quoted_rows += 1
                needed = needed or any(re.search(rf'["\n{mark}]', text) for text in cells)
            taken.clear()
    except csv.Error:
        return False
    return needed or (rows > 1 and quoted_rows == rows)


def _workbook_rows(source: Source, dataset: Data, tally: Counter[str]) -> Iterator[Row]:
    import openpyxl

    with source.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
        names = [dataset.sheet] if dataset.sheet else [n for n, s in sheets.items() if _in_use(s)]
        if len(names) > 1 or not set(names) <= set(sheets):
            raise source.fault(None, f"has the sheets {listing(list(sheets))}. Set sheet to one.")
        for name in names:
            for number, row in enumerate(sheets[name].iter_rows(), 1):
                yield number, [_cell_text(cell, tally) for cell in row]
    except (LookupError, ValueError, TypeError, SyntaxError, *DAMAGE) as error:
        raise source.fault(None, f"is not a readable workbook ({error}). Save it again.") from None


def _in_use(sheet: Any) -> bool:
    return any(value is not None for row in sheet.iter_rows(values_only=True) for value in row)


def _cell_text(cell: Any, tally: Counter[str]) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        tally["cells with a spreadsheet error, read as empty"] += 1
        return ""
    if isinstance(value, str):
        return re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    tally["cells with a number, date or truth value, read as text"] += 1
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        padded = re.fullmatch("0+", cell.number_format or "")  # the format 000 shows 7 as 007
        return f"{value:.15g}".zfill(len(padded[0]) if padded else 0)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
