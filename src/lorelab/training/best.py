"""The weights of a run's best validations, and their mean."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import torch
from torch import Tensor


class Kept(NamedTuple):
    cost: float
    update: int
    weights: dict[str, Tensor]


def with_candidate(
    kept: list[Kept],
    most: int,
    cost: float,
    update: int,
    weights: Callable[[], Mapping[str, Tensor]],
) -> list[Kept]:
    """Keep the `most` lowest costs, lowest first. Of equals the earlier stays."""
    if len(kept) == most and cost >= kept[-1].cost:
        return kept
    copied = {name: w.to("cpu", copy=True) for name, w in weights().items()}
    return sorted([*kept, Kept(cost, update, copied)], key=lambda each: each.cost)[:most]


def mean_weights(kept: list[Kept]) -> dict[str, Tensor]:
    """Average the weights, as an offset from the best, so that frozen ones stay bit for bit."""
    best, *others = (each.weights for each in kept)
    if not others:
        return best
    return {
        name: w + torch.stack([other[name] - w for other in others]).sum(0) / len(kept)
        for name, w in best.items()
    }
