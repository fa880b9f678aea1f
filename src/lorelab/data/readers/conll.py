"""Files with a word on each row: CoNLL with any columns, CoNLL-U, and tables of that shape."""

import re
from collections import Counter
from collections.abc import Iterator

from lorelab.data.datasets import TaskData
from lorelab.data.readers.columns import Column, key, match_names, require
from lorelab.data.readers.lines import peek, read_lines
from lorelab.data.readers.opening import Source, listing
from lorelab.data.readers.tables import Row

Sentence = tuple[int, list[str], list[str]]  # its first line, its words and their tags

HEAD = 5000
MAX_UNBROKEN = 500  # words; a longer file must show where its sentences end
SPAN_TAG = re.compile(r"O|[BIESLU]([-_].+)?")
SENTENCE_ID = re.compile(r"sent(ence)?(_?(id|idx|no|nr|num|number))?")
CONLLU = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]


def split_lines(source: Source, dataset: TaskData, tally: Counter[str]) -> Iterator[Row]:
    """Split lines into cells. Cells are separated by tabs where a line has any, so that a word may
    hold a space."""
    for number, line in enumerate(read_lines(source, dataset.encoding, tally), 1):
        line = line.lstrip("\ufeff") if line[1:2].strip() else line  # left by joining files
        delimiter = dataset.delimiter or ("\t" if "\t" in line.rstrip() else None)
        yield number, line.split(delimiter) if delimiter else re.findall(r"[^ \t]+", line)


def read_word_rows(
    source: Source,
    rows: Iterator[Row],
    dataset: TaskData,
    columns: list[Column],
    tally: Counter[str],
) -> Iterator[Sentence]:
    head, rows = peek(_without_markers(rows, tally), HEAD)
    filled = [row for row in head if row[1]]
    if not filled:
        return
    header = _header(filled, dataset, columns)
    start, names = header or (0, [])
    body = [row for row in filled if row[0] > start] or filled
    width = len(names) or Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    word, tag = _positions(source, header, body, width, columns)
    ids = [i for i, name in enumerate(names) if SENTENCE_ID.fullmatch(key(name)) and i != word]
    if not ids and len(body) > MAX_UNBROKEN and body[-1][0] - body[0][0] < len(body):
        cause = "does not show where sentences end. Add empty rows, or a sentence_id column."
        raise source.fault(None, cause)

    sentence: Sentence = (0, [], [])
    current = ""
    for line, cells in rows:
        if line <= start or (cells and cells == names):
            if cells:
                tally["header rows" if cells == names else "title rows skipped"] += 1
            continue
        fits = max(word, tag, *ids) < len(cells) <= width if header else len(cells) == width
        if cells and not fits:
            cause = f"has {len(cells)} columns, and most lines have {width}"
            raise source.fault(line, f"{cause}. Mend the line, or set delimiter.")
        # Some files give the sentence's number on its first word only.
        previous, current = current, (cells[ids[0]] if cells and ids else "") or current
        if sentence[1] and (current != previous if ids else not cells):
            yield sentence
            sentence = (0, [], [])
        if cells:
            sentence = sentence if sentence[1] else (line, [], [])
            sentence[1].append(cells[word])
            sentence[2].append(cells[tag])
    if sentence[1]:
        yield sentence


def _without_markers(rows: Iterator[Row], tally: Counter[str]) -> Iterator[Row]:
    """Drop comments and markers, and the empty cells that end a row."""
    between = True
    for line, raw in rows:
        cells = [cell.strip(" \r") for cell in raw]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells and (cells[0] == "-DOCSTART-" or re.fullmatch(r"</?\w+>", "\t".join(cells))):
            tally["document markers skipped"] += 1
            cells = []
        elif between and cells and _is_comment(cells):
            tally["comment lines skipped"] += 1
            continue
        between = not cells
        yield line, cells


def _is_comment(cells: list[str]) -> bool:
    """Tell whether a line is a comment. `# text = ...` is a comment, but the word `#` or a hashtag
    with its tag is not."""
    if not cells[0].startswith("#"):
        return False
    if len(cells) == 1 or re.match(r"# ?[\w. ]+ =", " ".join(cells)):
        return True
    is_tag = [bool(SPAN_TAG.fullmatch(cell)) or cell.isupper() for cell in cells[1:]]
    return cells[0].split(" ")[0] == "#" and not any(is_tag)


def _header(filled: list[Row], dataset: TaskData, columns: list[Column]) -> Row | None:
    if dataset.header is not None:
        return next((row for row in filled if row[0] == dataset.header), None)
    for row in filled[:10]:
        if all(any(map(column.has_name, row[1])) for column in columns):
            return row
        if any(SPAN_TAG.fullmatch(cell) for cell in row[1][1:]):
            break
    return None


def _positions(
    source: Source, header: Row | None, body: list[Row], width: int, columns: list[Column]
) -> list[int]:
    line, names = header or (body[0][0], [])
    word, tag = match_names(source, line, names, columns)
    values = list(zip(*(cells for _, cells in body if len(cells) == width), strict=True))
    spans = [i for i, column in enumerate(values) if all(map(SPAN_TAG.fullmatch, column))]
    if not spans and not header and len(body) > 10:
        for column in values:
            if all(map(SPAN_TAG.fullmatch, column[1:])):
                cause = (
                    f"{column[0]!r} is not a tag like those below. Mend it, or set header: {line}."
                )
                raise source.fault(line, cause)
    # A first column of numbers counts the words.
    text = [i for i, column in enumerate(values) if i or not all(map(str.isdecimal, column))]
    if tag is None and not columns[1].given:
        # CoNLL-2003 marks phrases in the same way as entities.
        entities = [i for i in spans if not {"B-NP", "I-NP"} & set(values[i])] or spans
        candidates = [i for i in entities if i != word] or text[1:]
        tag = candidates[0] if len(candidates) == 1 else None
    if word is None and not columns[0].given:
        word = next((i for i in text if i != tag), None)
    found = [i if i is not None and i < width else None for i in (word, tag)]
    return require(source, line, columns, found, f"the columns {listing(names or body[0][1])}")


def read_conllu(
    source: Source, dataset: TaskData, columns: list[Column], tally: Counter[str]
) -> Iterator[Sentence]:
    """Yield the syntactic words, by default with their universal parts of speech."""
    found = match_names(source, 1, CONLLU, columns)
    found = [i if i is not None and i < len(CONLLU) else None for i in found]
    word, tag = require(source, 1, columns, found, f"the columns {', '.join(CONLLU)}")
    sentence: Sentence = (0, [], [])
    for number, line in enumerate(read_lines(source, dataset.encoding, tally), 1):
        cells = line.lstrip("\ufeff").rstrip().split("\t")
        if sentence[1] and (cells == [""] or cells[0] == "1"):
            yield sentence
            sentence = (0, [], [])
        if cells[0].startswith("#"):
            tally["comment lines skipped"] += 1
        elif cells == [""]:
            continue
        elif len(cells) != len(CONLLU):
            cause = f"has {len(cells)} columns, and CoNLL-U has 10. Mend it, or set format: conll."
            raise source.fault(number, cause)
        elif re.fullmatch(r"\d+[-.]\d+", cells[0]):
            tally["multi-word ranges and empty nodes skipped"] += 1
        elif not cells[0].strip().isdecimal():
            raise source.fault(number, f"{cells[0]!r} is not a word's number. Mend the line.")
        else:
            sentence = sentence if sentence[1] else (number, [], [])
            sentence[1].append(cells[word])
            sentence[2].append(cells[tag])
    if sentence[1]:
        yield sentence
