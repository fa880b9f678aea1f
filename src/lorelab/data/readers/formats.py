"""Telling a file's format."""

import re
from collections import Counter

from lorelab.data.datasets import FORMATS, Data, Format, suffix_of
from lorelab.data.readers.lines import read_lines
from lorelab.data.readers.opening import Source

UNREADABLE = (".xls", ".ods", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".html", ".htm")
# Formats of rows of cells, and of objects with keys.
ROWS, OBJECTS = ("table", "xlsx", "anki"), ("json", "parquet")
TABULAR = (*ROWS, *OBJECTS)
# These are saved under the suffix of a plain table.
DECLARATIONS: dict[str, Format] = {
    r'"?#FORMAT=WebAnno TSV 3': "webanno",
    r"(?i)#(separator|html):": "anki",
}
OPENINGS: dict[str, Format] = {
    r'\{\s*"[^"]*"\s*:': "json",
    r"(?i)<(src|ref|tst)set\b": "sgml",
    r"<\?xml|<tmx\b|<dataset\b|<xliff\b": "xml",
    r"__label__": "fasttext",
    r"# (sent_id|newdoc|text =)(?s:.*)\n1(\t[^\t\n]+){9}\n|1(\t[^\t\n]+){9}$": "conllu",
}


def format_of(source: Source, dataset: Data, default: Format) -> Format:
    """Return the format that the settings, the file's name or its first lines give."""
    if dataset.format:
        return dataset.format
    suffix = suffix_of(source.name)
    if suffix in UNREADABLE:
        raise source.fault(None, f"{suffix} is not read. Save it as plain text, CSV or XLSX.")
    if suffix in (".parquet", ".pq"):
        return "parquet"
    if FORMATS.get(suffix) not in (None, "conll", "table"):
        return FORMATS[suffix]
    lines = filter(str.strip, read_lines(source, dataset.encoding, Counter()))
    head = [line[:2000] for _, line in zip(range(10), lines, strict=False)]
    for opening, found in (
        DECLARATIONS | (OPENINGS if FORMATS.get(suffix) != "table" else {})
    ).items():
        if re.match(opening, "\n".join(head).lstrip() + "\n", re.MULTILINE):
            return found
    return FORMATS.get(suffix, default)
