"""Seeded samples that depend on the data and the seed alone."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def seeded_rank(key: str, seed: int) -> int:
    """Return a random place in line for `key`, the same on every machine and in every version."""
    return int.from_bytes(hashlib.blake2b(f"{seed}:{key}".encode(), digest_size=8).digest())


def sample(items: Iterable[T], size: int, seed: int) -> list[T]:
    """Draw `size` items in their original order. A smaller sample lies inside a larger one."""
    chosen = heapq.nsmallest(size, enumerate(items), key=lambda i: seeded_rank(str(i[0]), seed))
    return [item for _, item in sorted(chosen, key=lambda i: i[0])]


def hold_out(keys: Iterable[str], sizes: dict[str, int], seed: int) -> dict[str, str]:
    """Give keys to the splits of `sizes` until each has that many items. Items that share a key
    stay together, so no held-out item has a twin in training."""
    counts = Counter(keys)
    in_line = iter(sorted(counts, key=lambda key: seeded_rank(key, seed)))
    split_of = {}
    for split, size in sizes.items():
        while size > 0 and (key := next(in_line, None)) is not None:
            split_of[key] = split
            size -= counts[key]
    return split_of
