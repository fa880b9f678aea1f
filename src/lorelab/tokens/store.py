"""Token arrays: sequences of ids in one memory-mapped file."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from lorelab.errors import LorelabError
from lorelab.files import atomic, check_format, read_json, write_json

FORMAT = 1
CHUNK = 10_000
T = TypeVar("T")

# Some sequences: their ids end to end, and their lengths.
Chunk = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class TokenArray:
    ids: np.ndarray
    offsets: np.ndarray
    """Sequence i is `ids[offsets[i] : offsets[i + 1]]`."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        header = read_json(folder / "array.json")
        check_format(folder, header["format"], FORMAT)
        path, dtype = folder / "ids.bin", np.dtype(header["dtype"])
        if path.stat().st_size != header["tokens"] * dtype.itemsize:
            raise LorelabError(f"{path} is cut short. Delete {folder} and run again.")
        ids = np.memmap(path, dtype, mode="r") if header["tokens"] else np.empty(0, dtype)
        # Plain views of the maps are much quicker to slice than `np.memmap` objects.
        return cls(np.asarray(ids), np.asarray(np.load(folder / "offsets.npy", mmap_mode="r")))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.ids[self.offsets[index] : self.offsets[index + 1]]

    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def counts(self, vocabulary_size: int) -> np.ndarray:
        """Return how often each id occurs."""
        total = np.zeros(vocabulary_size, dtype=np.int64)
        for start in range(0, len(self.ids), 2**22):
            total += np.bincount(self.ids[start : start + 2**22], minlength=vocabulary_size)
        return total

    def stretches(self, count: int, length: int, rng: np.random.Generator) -> np.ndarray:
        """Draw runs of ids from anywhere, across the ends of sequences: (count, length)."""
        starts = rng.integers(len(self.ids), size=(count, 1))
        return self.ids[(starts + np.arange(length)) % len(self.ids)].astype(np.int64)

    def padded(self, indices: np.ndarray, pad: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the sequences as rows (count, longest), and their lengths."""
        starts = self.offsets[indices]
        lengths = self.offsets[indices + 1] - starts
        columns = np.arange(lengths.max(initial=0))
        inside = columns < lengths[:, None]
        rows = np.full(inside.shape, pad, dtype=np.int64)
        rows[inside] = self.ids[(starts[:, None] + columns)[inside]]
        return rows, lengths


def write_tokens(folder: Path, chunks: Iterable[Chunk], vocabulary_size: int) -> TokenArray:
    dtype = np.dtype("<u2" if vocabulary_size <= 2**16 else "<u4")
    lengths = array("q", [0])
    with atomic(folder / "ids.bin") as partial, partial.open("wb") as file:
        for ids, chunk_lengths in chunks:
            file.write(ids.astype(dtype).tobytes())
            lengths.frombytes(chunk_lengths.astype(np.int64).tobytes())
    offsets = np.cumsum(lengths)
    write_array(folder / "offsets.npy", offsets)
    header = {"format": FORMAT, "dtype": dtype.str, "tokens": int(offsets[-1])}
    write_json(folder / "array.json", header)
    return TokenArray.open(folder)


def write_array(path: Path, values: np.ndarray) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.save(file, values)


def in_chunks(sequences: Iterable[Sequence[int]]) -> Iterator[Chunk]:
    for group in grouped(sequences):
        lengths = np.fromiter(map(len, group), dtype=np.int64)
        yield np.fromiter(chain.from_iterable(group), dtype=np.int64), lengths


def grouped(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while group := list(islice(iterator, size)):
        yield group
