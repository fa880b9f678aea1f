"""Artificial languages, and how their symbols get rows of the embedding matrix.

A language is a function of sentence lengths, a number of symbol types and a generator. It
returns the sentences end to end, as integers from 0 to `types - 1`.
"""

from typing import assert_never

import numpy as np

from lorelab.experiment.translation_config import Language


def generate(
    language: Language, lengths: np.ndarray, types: int, rng: np.random.Generator
) -> np.ndarray:
    match language:
        case "random":
            return uniform(lengths, types, rng)
        case "zipf":
            return zipf(lengths, types, rng)
        case _:
            assert_never(language)


def uniform(lengths: np.ndarray, types: int, rng: np.random.Generator) -> np.ndarray:
    return rng.integers(types, size=lengths.sum(), dtype=np.int32)


def zipf(lengths: np.ndarray, types: int, rng: np.random.Generator) -> np.ndarray:
    """Independent symbols with P(i) proportional to 1 / (i + 1)."""
    weights = 1 / np.arange(1, types + 1)
    return rng.choice(types, size=lengths.sum(), p=weights / weights.sum()).astype(np.int32)


def assign_by_rank(symbol_counts: np.ndarray, piece_counts: np.ndarray) -> np.ndarray:
    """For each symbol, the piece of the same frequency rank. Ties go to the lower index."""
    assignment = np.empty(len(symbol_counts), dtype=np.int64)
    assignment[np.argsort(-symbol_counts, kind="stable")] = np.argsort(-piece_counts, kind="stable")
    return assignment
