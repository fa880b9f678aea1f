"""The languages that lorelab brings. A config names one by its function, and sets its options.

Each takes sentence lengths, a number of symbol types and a generator. For each length it yields
a sentence of integers below `types`, or a tuple of a source and a target.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

from lorelab.artificial.structures import bracketed, dyck_sentence, permuted
from lorelab.artificial.symbols import Distribution, draw

Chance = Annotated[float, Field(ge=0, le=1)]
Sentences = Iterator[np.ndarray | list[int]]
Pairs = Iterator[tuple[np.ndarray, np.ndarray]]
NESTING_OPENS = 0.4


def random(lengths: np.ndarray, types: int, rng: Generator) -> Sentences:
    return draw("uniform", lengths, types, rng)


def zipf(lengths: np.ndarray, types: int, rng: Generator) -> Sentences:
    """Draw independent symbols. The i-th symbol has a probability proportional to 1 / i."""
    return draw("zipf", lengths, types, rng)


def log_linear(lengths: np.ndarray, types: int, rng: Generator) -> Sentences:
    """Ri and Tsuruoka (2022): each sentence has a topic that makes some symbols likely."""
    return draw("log_linear", lengths, types, rng)


def flat(
    lengths: np.ndarray,
    types: int,
    rng: Generator,
    distribution: Distribution = "zipf",
    parentheses: bool = False,
) -> Sentences:
    """Ri and Tsuruoka (2022): each head is followed, anywhere later, by its tail."""
    return bracketed(lengths, types, rng, distribution, parentheses, nesting_opens=None)


def nesting(
    lengths: np.ndarray,
    types: int,
    rng: Generator,
    distribution: Distribution = "zipf",
    parentheses: bool = False,
) -> Sentences:
    """The same with arcs that never cross."""
    return bracketed(lengths, types, rng, distribution, parentheses, NESTING_OPENS)


def shuffle_dyck(
    lengths: np.ndarray,
    types: int,
    rng: Generator,
    brackets: PositiveInt | None = None,
    opening: Chance = 0.51,
    depth: PositiveInt = 8,
) -> Sentences:
    """Hu et al. (2025): brackets of many kinds that may cross, and may stay open at the end."""
    brackets = brackets or types // 2
    if 2 * brackets > types:
        raise ValueError(f"{types} symbols make {types // 2} brackets at most; lower `brackets`")
    return (dyck_sentence(length, brackets, opening, depth, rng) for length in lengths)


def identity(
    lengths: np.ndarray, types: int, rng: Generator, distribution: Distribution = "uniform"
) -> Pairs:
    """He et al. (2023): the target is the source."""
    return ((source, source) for source in draw(distribution, lengths, types, rng))


def case_map(
    lengths: np.ndarray,
    types: int,
    rng: Generator,
    distribution: Distribution = "uniform",
    mapped: bool = True,
    deletion: Chance = 0.15,
) -> Pairs:
    """He et al. (2023): each symbol has one translation, and either side loses some symbols."""
    shift = types // 2 * mapped
    for source in draw(distribution, lengths, shift or types, rng):
        kept = rng.random((2, len(source))) >= deletion
        for side in kept:
            if not side.any():
                side[rng.integers(len(side))] = True
        yield source[kept[0]], source[kept[1]] + shift


def permuted_trees(
    lengths: np.ndarray,
    types: int,
    rng: Generator,
    distribution: Distribution = "uniform",
    mapped: bool = True,
    swap: Chance = 0.15,
) -> Pairs:
    """He et al. (2023): each symbol has one translation, and some phrases change places."""
    shift = types // 2 * mapped
    for source in draw(distribution, lengths, shift or types, rng):
        yield source, source[permuted(len(source), swap, rng)] + shift
