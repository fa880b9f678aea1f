"""Bytes to lines: the encoding and the line ends."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import chardet

from lorelab.data.readers.limits import MAX_LINE
from lorelab.data.readers.opening import Source
from lorelab.data.tally import CODE_PAGE

T = TypeVar("T")

CHUNK = SAMPLE = 1 << 20
BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def peek(items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """Return the first items, and an iterator that still has them."""
    head = list(islice(items, count))
    return head, chain(head, items)


def read_lines(source: Source, encoding: str | None, tally: Counter[str]) -> Iterator[str]:
    """Yield lines without their ends. Only LF and CRLF end a line, or CR in a file that has no
    LF."""
    rest: list[str] = []
    end, length, number = "", 0, 0
    for text in _read_text(source, encoding, tally):
        end = end or ("\r" if "\r" in text[:-1] and "\n" not in text else "\n")
        *lines, last = text.split(end)
        if lines:
            lines[0] = "".join([*rest, lines[0]])
            rest, length = [], 0
            number += len(lines)
            for line in lines:
                yield line.removesuffix("\r")
        rest.append(last)
        length += len(last)
        if length > MAX_LINE:
            raise source.fault(number + 1, f"is over {MAX_LINE:,} characters long. Break it up.")
    if last_line := "".join(rest).removesuffix("\x1a"):  # DOS marks the end of a file
        yield last_line.removesuffix("\r")


def joined(source: Source, lines: Iterable[str]) -> str:
    """Join the lines, for formats that cannot be read line by line."""
    text = io.StringIO()
    for line in lines:
        text.write(line + "\n")
        source.check_whole(text.tell())
    return text.getvalue()


def _read_text(source: Source, encoding: str | None, tally: Counter[str]) -> Iterator[str]:
    """Decode chunk by chunk. While all is ASCII, the encoding can stay open."""
    decoder, line = None, 1
    with source.open() as stream:
        for data in chain(iter(lambda: stream.read(CHUNK), b""), [b""]):
            if not decoder and (encoding or not re.fullmatch(rb"[\t-~]*", data)):
                if not encoding or data.startswith(BOMS):
                    data += stream.read(SAMPLE)
                    encoding = _detected(data, source, tally)
                decoder = codecs.getincrementaldecoder(encoding)()
            try:
                text = decoder.decode(data, final=not data) if decoder else data.decode()
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].count(b"\n")
                remedy = "Set encoding (such as cp1251), or save it as UTF-8."
                raise source.fault(line, f"the text is not valid {encoding}. {remedy}") from None
            yield text.lstrip("\ufeff") if line == 1 else text
            line += text.count("\n")


def _detected(data: bytes, source: Source, tally: Counter[str]) -> str:
    # chardet would take UTF-8 with one damaged byte for a code page, and garble all the rest.
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if 2 * text.count("\ufffd") < beyond_ascii and "\0" not in text:
        return "utf-8"
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))
    if not (name := found["encoding"]):
        raise source.fault(None, "is not text. Save it as UTF-8, or set encoding.")
    if not name.lower().startswith(("utf", "ascii")):
        tally[f"The encoding was guessed as {name}. Set encoding if that is wrong."] += 1
        if name not in ("Windows-1252", "ISO-8859-1"):
            tally[CODE_PAGE] += 1
    return "utf-8" if name == "ascii" else name
