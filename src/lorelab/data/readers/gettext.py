"""The translated messages of gettext catalogues."""

import io
import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.readers.languages import matching
from lorelab.data.readers.lines import read_lines
from lorelab.data.readers.sources import Source
from lorelab.experiment.datasets import ParallelData

PO_LINE = re.compile(r'|#.*|(msg\w+(\[\d+\])?\s*)?"([^"\\]|\\.)*"')


def read_gettext(
    source: Source, form: str, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    catalogue = _load(source, form, dataset, tally)
    backwards = _is_backwards(source, catalogue.locale_identifier, dataset)
    if catalogue.obsolete:
        tally["obsolete messages skipped"] += len(catalogue.obsolete)
    for message in catalogue:
        original, translation = message.id, message.string
        if not original:
            tally["catalogue headers skipped"] += 1
            continue
        if message.pluralizable:
            # Languages divide the plural differently, so only the first forms are paired.
            original, translation = original[0], translation[0]
        if message.fuzzy:
            tally["fuzzy messages dropped"] += 1
        elif not translation:
            tally["untranslated messages dropped"] += 1
        else:
            if message.pluralizable:
                tally["messages read without their plural forms"] += 1
            yield (translation, original) if backwards else (original, translation)


def _load(source: Source, form: str, dataset: ParallelData, tally: Counter[str]) -> Any:
    from babel.messages import mofile, pofile

    with source.open() as stream:
        content = source.whole(stream)
    try:
        if form == "mo":
            return mofile.read_mo(io.BytesIO(content))
        declared = re.search(rb'"Content-Type:.*charset=(?!CHARSET|(?i:utf-?8))([\w-]+)', content)
        encoding = dataset.encoding or (declared[1].decode() if declared else None)
        lines = list(read_lines(source, encoding, tally))
        # Babel would read a line with a misplaced quotation mark, and lose a letter of it.
        for number, line in enumerate(lines, 1):
            if not PO_LINE.fullmatch(line.strip()):
                raise source.fault(number, "is not valid gettext. Mend the line.")
        catalogue = pofile.read_po(lines, abort_invalid=True)
    except pofile.PoFileError as error:
        raise source.fault(error.lineno + 1, "is not valid gettext. Mend the line.") from None
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise source.fault(None, f"is not a gettext catalogue ({error}). Check format.") from None
    # Babel keeps one of the messages that share a text and a context.
    repeats = sum(bool(re.match(r"\s*msgid\s", line)) for line in lines) - len(catalogue) - 1
    if repeats > 0:
        tally["repeated messages dropped"] += repeats
    return catalogue


def _is_backwards(source: Source, language: str | None, dataset: ParallelData) -> bool:
    """Whether the catalogue translates into the data set's source language."""
    if not language:
        return False
    found = matching(language, list(dataset.languages))
    if not found:
        wanted = ", ".join(dataset.languages)
        raise source.fault(None, f"translates into {language}, but languages is [{wanted}].")
    return dataset.languages[1] not in found
