"""The objects of JSON lines, or of a JSON array."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from lorelab.data.datasets import Data
from lorelab.data.readers.lines import joined, read_lines
from lorelab.data.readers.opening import Source


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(items)
    if len(found) < len(items):
        raise ValueError("an object has the same key twice")
    return found


# Numbers stay as they are spelled, since labels are text.
DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=str,
    parse_constant=lambda _: None,
    object_pairs_hook=_without_repeats,
    strict=False,
)
SPACE = re.compile(r"[\s\ufeff]*")


def read_objects(
    source: Source, dataset: Data, tally: Counter[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with the line on which it, or the array around it, starts."""
    lines = enumerate(read_lines(source, dataset.encoding, tally), 1)
    first = True
    for number, line in lines:
        if not line.strip():
            tally["empty rows skipped"] += 1
            continue
        if first and not _is_complete(line):
            # Not a value a line, so the file is one indented text.
            line = joined(source, chain([line], (rest for _, rest in lines))).removesuffix("\n")
        first = False
        for start, value in _values(source, number, line):
            for item in value if isinstance(value, list) else [value]:
                if not isinstance(item, dict):
                    raise source.fault(start, 'is not an object such as {"text": ...}. Mend it.')
                yield start, item


def _is_complete(line: str) -> bool:
    try:
        DECODER.raw_decode(line.lstrip())
    except (ValueError, RecursionError):
        return False
    return True


def _values(source: Source, number: int, text: str) -> Iterator[tuple[int, Any]]:
    position, line, counted = 0, number, 0
    while (position := SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = DECODER.raw_decode(text, position)
            if re.search(r"\\u[dD][89a-fA-F]", text[counted:position]):
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            cause = f"is not valid JSON ({error.msg}, column {error.colno}). Mend it or set format."
            raise source.fault(number + error.lineno - 1, cause) from None
        except UnicodeEncodeError:
            raise source.fault(line, "has half of a \\u surrogate pair. Mend it.") from None
        except (ValueError, RecursionError) as error:
            raise source.fault(line, f"is not usable JSON ({error}). Mend it.") from None
        yield line, value


def as_text(value: Any, source: Source, line: int) -> str:
    """Return a cell or a JSON value that must be a single text."""
    if isinstance(value, list | dict):
        raise source.fault(line, f"has {str(value)[:40]} where one text belongs. Set the columns.")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def printed_list(text: str) -> list[str] | None:
    """Return the items of a list that Python printed into a cell, as pandas does: `['a', 'b']`."""
    text = text.strip()
    if not (re.match(r"""\[['"\d]""", text) and text.endswith("]")):
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about unknown escapes
            items = ast.literal_eval(text)
        if not isinstance(items, list) or not all(isinstance(item, str | int) for item in items):
            return None
        # NumPy prints no commas, and Python would then join the items into one.
        if len(items) == 1 and re.search(r"""['"]\s+['"]""", text):
            return None
        return [str(item).encode().decode() for item in items]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
