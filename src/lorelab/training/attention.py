"""Attention, by the route that is fastest on each device, and position encodings."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from lorelab.training.device import is_plain
from lorelab.training.dropout import dropout
from lorelab.training.packing import Layout


@dataclass(frozen=True)
class View:
    """What a batch's queries may look at."""

    queries: Layout
    keys: Layout
    bias: Tensor | None
    """Added to the scores: (rows, 1, 1, keys) or (queries, keys)."""


def attend(
    query: Tensor, key: Tensor, value: Tensor, view: View, heads: int, rate: float
) -> Tensor:
    """From packed tokens to packed tokens. `rate` is the dropout on the weights."""
    query, key, value = (
        layout.pad(packed).unflatten(-1, (heads, -1)).transpose(1, 2)
        for packed, layout in ((query, view.queries), (key, view.keys), (value, view.keys))
    )
    bias = None if view.bias is None else view.bias.to(query.dtype)
    if query.device.type != "cpu" or is_plain():
        context = nn.functional.scaled_dot_product_attention(query, key, value, bias, rate)
    else:
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
        scores = scores if bias is None else scores.add_(bias)
        context = dropout(scores.softmax(-1), rate, training=True) @ value
    return view.queries.pack(context.transpose(1, 2).flatten(2))


def hiding(hidden: Tensor) -> Tensor:
    """The bias that hides the keys marked in `hidden`."""
    return torch.where(hidden, -torch.inf, 0.0)


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Position encodings as Marian has them: sines, then cosines, counting from 0."""
    half = width // 2
    frequencies = 10_000 ** (-torch.arange(half, device=positions.device) / half)
    angles = positions[..., None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
