"""The text of a TMX or XLIFF segment, without its formatting codes."""

import re
from collections import Counter
from typing import Any

from lorelab.data.readers.opening import Source
from lorelab.data.tally import LINE_BREAKS

# These elements hold formatting or a placeholder, and no text.
CODES = ("bpt", "ept", "ph", "it", "ut", "x", "bx", "ex", "sc", "ec", "cp")
BREAK_TYPES = ("lb", "pb", "cb", "xlf:lb", "xlf:pb", "x-br", "x-tab", "tab")
BREAK = re.compile(r"(?i)</?(\w+:)?(br|p|li|div|td|tab|cr)\b|\\(n|t|line|par|tab)\b|^(\s+|&nbsp;)$")


def segment_text(element: Any, source: Source, tally: Counter[str]) -> str:
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            cause = f"has the entity {child.text}, which is not expanded. Write its text instead."
            raise source.fault(element.sourceline, cause)
        if local_name(child) not in CODES:
            parts.append(segment_text(child, source, tally))
        elif is_break(child):
            tally[LINE_BREAKS] += 1
            parts.append(" ")
        else:
            tally["formatting codes removed"] += 1
        parts.append(child.tail or "")
    return "".join(parts)


def is_break(code: Any) -> bool:
    types = (code.get(key) for key in ("type", "ctype", "subType"))
    texts = [code.text, *(code.get(key) for key in ("equiv-text", "equiv", "disp"))]
    return any(each in BREAK_TYPES for each in types) or any(map(BREAK.search, filter(None, texts)))


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
