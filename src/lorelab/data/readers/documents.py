"""Running text as documents of sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lorelab.data.datasets import TextData
from lorelab.data.readers.cleaning import clean_counted
from lorelab.data.readers.columns import Column, read_columns
from lorelab.data.readers.formats import format_of
from lorelab.data.readers.lines import peek, read_lines
from lorelab.data.readers.objects import as_text, printed_list
from lorelab.data.readers.opening import Source, files_in
from lorelab.data.readers.sentences import split_sentences
from lorelab.errors import LorelabError

BLOCK_LINES = 32  # for text without boundaries: a little more than one BERT input
MAX_SENTENCES = 1000
MAX_CHARACTERS = 1_000_000
SHORT_FILE = 200  # lines; a longer file in a folder is taken for a collection of documents
NAMES = ("text", "content|body|article|document|paragraph|sentences?|texts")

# Between the readers below, None marks the end of a document.
Lines = Iterator[str | None]


def read_documents(dataset: TextData, tally: Counter[str]) -> Iterator[list[str]]:
    """Yield each document as a list of sentences. Neither is ever empty."""
    for location in dataset.train:
        found = False
        first, sources = peek(files_in(location, tally), 2)
        for source in sources:
            empty = True
            lines = _lines(source, dataset, len(first) > 1, tally)
            for document in _documents(lines, dataset.lines == "paragraphs", tally):
                found, empty = True, False
                yield document
            if empty:
                tally["files without text"] += 1
        if not found:
            raise LorelabError(f"{location} holds no text. Check the path and the column.")


def _lines(source: Source, dataset: TextData, among_others: bool, tally: Counter[str]) -> Lines:
    form = format_of(source, dataset, "table" if dataset.column else "text")
    boundary: str = dataset.documents
    if form in ("table", "xlsx", "json"):
        rows = _cells(source, form, dataset, tally)
        if boundary in ("auto", "rows"):
            return (line for row in rows for line in (*row, None))
        lines = (line for row in rows for line in row)
        return _bounded(lines, boundary)
    if form != "text":
        raise source.fault(None, f"is {form}, not running text. Set format: text if it is.")
    head, text = peek(read_lines(source, dataset.encoding, tally), MAX_SENTENCES)
    if boundary == "auto":
        filled = "".join("x" if line.strip() else " " for line in head).strip()
        if among_others and len(head) <= SHORT_FILE:
            boundary = "files"
        else:
            boundary = "blank_lines" if " " in filled else "blocks"
    return _bounded(text, boundary)


def _cells(
    source: Source, form: str, dataset: TextData, tally: Counter[str]
) -> Iterator[list[str]]:
    """Yield the lines of each row's text."""

    def only_column(rows: list[list[str]]) -> list[int] | None:
        return [0] if len(rows[0]) == 1 else None

    column = Column("column", dataset.column, NAMES)
    for line, (value,) in read_columns(source, form, dataset, [column], only_column, tally):
        if (
            isinstance(value, str)
            and value.lstrip().startswith(("['", '["'))
            and (items := printed_list(value))
        ):
            tally["printed Python lists read as their items"] += 1
            value = items
        parts = value if isinstance(value, list) else [value]
        text = "\n".join(as_text(part, source, line) for part in parts)
        if not text.strip():
            tally["rows without text dropped"] += 1
        yield text.split("\n")


def _bounded(lines: Iterable[str], boundary: str) -> Lines:
    """Mark the ends of documents. `blocks` is `none`, but heeds a blank line when one comes."""
    size = {"rows": 1, "none": BLOCK_LINES, "blocks": BLOCK_LINES}.get(boundary)
    count = 0
    for line in lines:
        if line and not line.isspace():
            yield line
            count += 1
            if count == size:
                yield None
                count = 0
        elif boundary in ("blank_lines", "blocks"):
            yield None
            count = 0


def _documents(lines: Lines, paragraphs: bool, tally: Counter[str]) -> Iterator[list[str]]:
    document: list[str] = []
    size = 0
    for line in lines:
        if line is None:
            if document:
                yield document
            document, size = [], 0
        elif text := clean_counted(line, tally):
            for sentence in split_sentences(text) if paragraphs else (text,):
                if len(document) == MAX_SENTENCES or size > MAX_CHARACTERS:
                    tally["cuts made in very long documents"] += 1
                    yield document
                    document, size = [], 0
                document.append(sentence)
                size += len(sentence)
        elif line.strip():
            tally["lines of invisible characters dropped"] += 1
    if document:
        yield document
