"""Running text in the Corpus Encoding Standard, as the multilingual Bible corpus has it."""

from collections import Counter
from collections.abc import Iterator

from lorelab.data.datasets import Data
from lorelab.data.readers.inline import local_name, segment_text
from lorelab.data.readers.markup import elements
from lorelab.data.readers.opening import Source


def is_ces(source: Source) -> bool:
    with source.open() as stream:
        return b"<cesDoc" in stream.read(4096).replace(b"\0", b"")


def read_ces(source: Source, dataset: Data, tally: Counter[str]) -> Iterator[str]:
    """Yield the verses, and an empty line after each chapter."""
    for element in elements(source, dataset, ["seg", "div"]):
        if local_name(element) == "div":
            yield ""
        elif verse := " ".join(segment_text(element, source, tally).split()):
            yield verse
