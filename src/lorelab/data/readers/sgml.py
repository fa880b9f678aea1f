"""The SGML of WMT's older test sets."""

import re
from collections import Counter
from collections.abc import Iterator

from lorelab.data.datasets import ParallelData
from lorelab.data.readers.lines import joined, read_lines
from lorelab.data.readers.opening import Source


def read_sgml(
    source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    """Yield each segment's identifier and text. These files are not XML: `&` and `<` stand bare."""
    text = joined(source, read_lines(source, dataset.encoding, tally))
    document = ""
    for tag in re.finditer(
        r"(?is)<doc\b([^>]*)>|<seg\b([^>]*?)(?:/>|>(.*?)(</seg>|<seg\b|\Z))", text
    ):
        if tag[1] is not None:
            document = _attribute(tag[1], "docid")
        elif tag[4] is not None and tag[4].lower() != "</seg>":
            line = text.count("\n", 0, tag.start()) + 1
            raise source.fault(line, "a <seg> is not closed. Mend it, or get the file again.")
        else:
            yield f"{document}/{_attribute(tag[2], 'id')}", tag[3] or ""


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf"""(?i)\b{name}\s*=\s*["']?([^"'\s]*)""", attributes)
    return found[1] if found else ""
