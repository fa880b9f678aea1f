"""Bytes to lines: the encoding and the line ends."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from lorelab.data.readers.limits import MAX_LINE
from lorelab.data.readers.sources import Source

T = TypeVar("T")

CHUNK = 1 << 20
BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
# In Windows-1252 text these betray another encoding.
NOT_WESTERN = re.compile(
    rb"[\x81\x8d\x8f\x90\x9d]"  # not assigned
    rb"|[\xc0-\xff]{4}|(?:[\xa1-\xfe][\x80-\xfe]){3}"  # words of another script
    rb"|[a-z][\x83\x86-\x8c\x8e\x8f\x98\xa1-\xa9\xac\xaf\xb1-\xb3\xb6\xb8\xb9\xbc-\xbf][a-z]"
    rb"|[\xc2-\xc5][\x80-\xbf][a-z]|\xe2\x80[\x80-\xbf]"  # UTF-8
)


def peek(items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """The first items, and an iterator that still has them."""
    head = list(islice(items, count))
    return head, chain(head, items)


def read_lines(source: Source, encoding: str | None, tally: Counter[str]) -> Iterator[str]:
    """Lines without their ends. Only LF and CRLF end a line, or CR in a file that has no LF."""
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
    """For formats that cannot be read line by line."""
    text = io.StringIO()
    for line in lines:
        text.write(line + "\n")
        source.check_whole(text.tell())
    return text.getvalue()


def _read_text(source: Source, encoding: str | None, tally: Counter[str]) -> Iterator[str]:
    with source.open() as stream:
        data = stream.read(CHUNK)
        encoding = _marked_encoding(data) or encoding or _wide_encoding(data)
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
        line, first = 1, True
        while data:
            following = stream.read(CHUNK)
            if not encoding and not data.isascii():
                # All was ASCII so far, so the choice can be made here.
                encoding = "guessed" if _is_western(data + following[:3]) else "utf-8"
                if encoding == "guessed":
                    decoder = codecs.getincrementaldecoder("cp1252")()
                    tally["files read as Windows-1252"] += 1
            try:
                if encoding == "guessed" and (odd := NOT_WESTERN.search(data)):
                    raise UnicodeDecodeError("cp1252", data, odd.start(), odd.end(), "")
                text = decoder.decode(data, final=not following)
            except UnicodeError as error:
                raise _encoding_fault(source, line, error, encoding) from None
            if first:
                text = text.lstrip("\ufeff")
                if len(CONTROL.findall(text[:4096])) > 8:
                    raise source.fault(None, "is not text. Save it as UTF-8, or set encoding.")
            yield text
            line, first, data = line + text.count("\n"), False, following


def _encoding_fault(
    source: Source, line: int, error: UnicodeError, encoding: str | None
) -> Exception:
    if isinstance(error, UnicodeDecodeError):
        line += error.object[: error.start].count(b"\n")
    cause = "neither UTF-8 nor Windows-1252" if encoding == "guessed" else f"not valid {encoding}"
    return source.fault(
        line, f"the text is {cause}. Set encoding (such as cp1251), or save it as UTF-8."
    )


def _marked_encoding(data: bytes) -> str | None:
    return next((name for bom, name in BOMS.items() if data.startswith(bom)), None)


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 without a mark has a zero in every other byte of its spaces and line ends."""
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(data[:4096]) // 40, 2):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_western(data: bytes) -> bool:
    """Whether this is a one-byte encoding, rather than UTF-8 with or without damage."""
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(data, len(data) < CHUNK)
    invalid = len(re.findall("[\udc80-\udcff]", text))
    return invalid > 0 and len(re.findall("[^\0-\x7f\udc80-\udcff]", text)) * 20 < invalid
