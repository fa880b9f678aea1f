"""The distributions from which the languages draw their symbols."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.random import Generator

Distribution = Literal["uniform", "zipf", "log_linear"]
TOPIC_DIMENSIONS, SENTENCES_AT_ONCE = 10, 10_000


def draw(
    distribution: Distribution, lengths: np.ndarray, types: int, rng: Generator
) -> Iterator[np.ndarray]:
    """Yield a sentence of independent symbols for each length."""
    if distribution == "log_linear":
        yield from by_topic(lengths, types, rng)
        return
    zipf = 1 / np.arange(1, types + 1)
    for part in np.split(lengths, range(SENTENCES_AT_ONCE, len(lengths), SENTENCES_AT_ONCE)):
        ends = np.cumsum(part).tolist()
        if distribution == "zipf":
            symbols = rng.choice(types, size=ends[-1], p=zipf / zipf.sum())
        else:
            symbols = rng.integers(types, size=ends[-1], dtype=np.int32)
        yield from (symbols[start:end] for start, end in zip([0, *ends], ends, strict=False))


def by_topic(lengths: np.ndarray, types: int, rng: Generator) -> Iterator[np.ndarray]:
    vectors = rng.standard_normal((TOPIC_DIMENSIONS, types), dtype=np.float32)
    for length in lengths:
        topic = rng.standard_normal(TOPIC_DIMENSIONS, dtype=np.float32)
        cumulative = np.cumsum(np.exp(topic @ vectors), dtype=np.float64)
        yield np.searchsorted(cumulative, rng.random(length) * cumulative[-1])
