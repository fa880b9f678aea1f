"""Word order in the structured languages: dependencies, brackets and trees."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from lorelab.artificial.symbols import Distribution, draw


def bracketed(
    lengths: np.ndarray,
    types: int,
    rng: Generator,
    distribution: Distribution,
    parentheses: bool,
    nesting_opens: float | None,
) -> Iterator[list[int]]:
    """Yield sentences of heads and tails. Pair t has the head 2t and the tail 2t + 1, or with
    `parentheses` 2t at both ends."""
    counts = np.maximum(1, (lengths + rng.integers(2, size=len(lengths))) // 2)
    for pairs in draw(distribution, counts, types // 2, rng):
        unopened, sentence = (2 * pairs).tolist(), []
        opened: list[int] = []
        for opens, which in rng.random((2 * len(pairs), 2)).tolist():
            chance = nesting_opens or len(unopened) / (len(unopened) + len(opened))
            if unopened and (not opened or opens < chance):
                opened.append(unopened.pop())
                sentence.append(opened[-1])
            else:
                head = opened.pop(-1 if nesting_opens else int(which * len(opened)))
                sentence.append(head if parentheses else head + 1)
        yield sentence


def dyck_sentence(
    length: int, brackets: int, opening: float, depth: int, rng: Generator
) -> list[int]:
    """Draw one sentence of brackets. Symbol i opens a bracket, and i + `brackets` closes it."""
    sentence: list[int] = []
    opened: list[int] = []
    for opens, which in rng.random((length, 2)).tolist():
        if not opened or (len(opened) < depth and opens < opening):
            opened.append(int(which * brackets))
            sentence.append(opened[-1])
        else:
            kinds = list(dict.fromkeys(opened))
            opened.remove(kind := kinds[int(which * len(kinds))])
            sentence.append(kind + brackets)
    return sentence


def permuted(length: int, swap: float, rng: Generator) -> list[int]:
    """Return the leaves of a random binary tree, after each node has swapped its children by
    chance."""
    order, spans, chances = [], [(0, length)], rng.random((length - 1, 2)).tolist()
    while spans:
        start, end = spans.pop()
        if end - start == 1:
            order.append(start)
            continue
        where, swaps = chances.pop()
        cut = start + 1 + int(where * (end - start - 1))
        spans += [(start, cut), (cut, end)] if swaps < swap else [(cut, end), (start, cut)]
    return order
