"""Limits well above real data, so that a damaged or hostile file is refused quickly."""

import io
from collections.abc import Callable
from typing import Any

MAX_LINE = 200_000_000  # characters; SQuAD's training set is one line of 30 million
MAX_NESTING = 4
MAX_WHOLE = 1_000_000_000  # bytes or characters of a file that must be held in memory
MAX_SHEET_ROWS = 1_048_576  # Excel's own
# Text packs to a third or a tenth, and XML to a thirtieth. Small files may pack as they like.
MAX_RATIO, ALWAYS_UNPACKED = 200, 20_000_000


def most_unpacked(packed: int) -> int:
    return max(ALWAYS_UNPACKED, MAX_RATIO * packed)


class Metered(io.RawIOBase):
    """A stream that shows `check` how many bytes it has given."""

    def __init__(self, stream: Any, check: Callable[[int], None]) -> None:
        self.stream, self.check, self.given = stream, check, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.stream.readinto(buffer)
        self.given += size
        self.check(self.given)
        return int(size)
