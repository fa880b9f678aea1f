"""Limits well above real data, so that a damaged or hostile file is refused quickly."""

import io
from collections.abc import Callable
from typing import Any

from lorelab.errors import LorelabError

MAX_LINE = 200_000_000  # characters; SQuAD's training set is one line of 30 million
MAX_NESTING = 4
MAX_WHOLE = 1_000_000_000  # bytes or characters of a file that must be held in memory
MAX_SHEET_ROWS = 1_048_576  # Excel's own
# Text packs to a third or a tenth, and XML to a thirtieth. Small files may pack as they like.
MAX_RATIO, ALWAYS_UNPACKED = 200, 20_000_000


def most_unpacked(packed: int) -> int:
    return max(ALWAYS_UNPACKED, MAX_RATIO * packed)


class Metered(io.RawIOBase):
    """A stream that shows `check` how many bytes it has given, 64 kB at a time."""

    def __init__(self, stream: Any, check: Callable[[int], None] = lambda _: None) -> None:
        self.stream, self.check, self.given = stream, check, 0

    def readable(self) -> bool:
        return True

    def peek(self, size: int) -> bytes:
        return self.stream.peek(size)

    def readinto(self, buffer: Any) -> int:
        try:
            size = self.stream.readinto(memoryview(buffer)[: 1 << 16])
        except (LorelabError, OSError):
            raise
        except Exception as error:  # each decompressor has a kind of its own
            raise OSError(error) from None
        self.given += size
        self.check(self.given)
        return int(size)
