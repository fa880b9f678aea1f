"""The translated messages of gettext catalogues."""

import gettext
import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any

import polib

from lorelab.data.datasets import ParallelData
from lorelab.data.readers.languages import matching
from lorelab.data.readers.lines import read_lines
from lorelab.data.readers.opening import Source
from lorelab.data.tally import LATER_SINGULAR

ARABIC_FORMS = 6
PO_LINE = re.compile(r'|#.*|(msg\w+(\[\d+\])?\s*)?"([^"\\]|\\.)*"')


def read_gettext(
    source: Source, form: str, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    catalogue = _load(source, form, dataset, tally)
    backwards = _is_backwards(source, catalogue.metadata.get("Language"), dataset)
    seen, singular = set(), _form_for_one(source, catalogue.metadata.get("Plural-Forms", ""))
    for entry in catalogue:
        # Languages divide the plural differently, so only the singulars are paired.
        index = int(len(entry.msgstr_plural) == ARABIC_FORMS) if singular is None else singular
        translation = entry.msgstr_plural.get(index) if entry.msgid_plural else entry.msgstr
        if entry.obsolete:
            tally["obsolete messages skipped"] += 1
        elif (entry.msgctxt, entry.msgid) in seen:
            tally["repeated messages dropped"] += 1
        elif "fuzzy" in entry.flags:
            tally["fuzzy messages dropped"] += 1
        elif not translation:
            tally["untranslated messages dropped"] += 1
        else:
            seen.add((entry.msgctxt, entry.msgid))
            if entry.msgid_plural:
                tally["messages read without their plural forms"] += 1
                tally[LATER_SINGULAR] += index > 0
            yield (translation, entry.msgid) if backwards else (entry.msgid, translation)


def _form_for_one(source: Source, declared: str) -> int | None:
    """Return which form is the singular. In Arabic the first is for zero."""
    rule = re.search(r"\bplural\s*=\s*([^;]+)", declared)
    if not rule or "EXPRESSION" in rule[1]:
        return None
    try:
        return gettext.c2py(rule[1])(1)
    except (ValueError, ZeroDivisionError):
        raise source.fault(None, "has a Plural-Forms rule that cannot be read. Mend it.") from None


def _load(source: Source, form: str, dataset: ParallelData, tally: Counter[str]) -> Any:
    with source.open() as stream:
        content: Any = source.whole(stream)
    try:
        if form == "mo":
            return polib.mofile(content)
        declared = polib.detect_encoding(content).lower().replace("utf-8", "")
        lines = list(read_lines(source, dataset.encoding or declared, tally))
        # polib would read a line that lacks its last quotation mark, and lose a letter of it.
        for number, line in enumerate(lines, 1):
            if not PO_LINE.fullmatch(line.strip()):
                raise source.fault(number, "is not valid gettext. Mend the line.")
        return polib.pofile("\n".join(lines) + "\n", encoding="utf-8")
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise source.fault(None, f"is not a gettext catalogue ({error}). Check format.") from None


def _is_backwards(source: Source, language: str | None, dataset: ParallelData) -> bool:
    """Whether the catalogue translates into the data set's source language."""
    if not language:
        return False
    found = matching(language, list(dataset.languages))
    if not found:
        wanted = ", ".join(dataset.languages)
        raise source.fault(None, f"translates into {language}, but languages is [{wanted}].")
    return dataset.languages[1] not in found
