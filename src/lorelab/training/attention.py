"""Attention, by the route that is fastest on each device, and position encodings."""

import torch
from torch import Tensor, nn

from lorelab.training.dropout import dropout


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, rate: float) -> Tensor:
    """query, key, value: (batch, heads, length, size). `bias` is added to the scores, and
    `rate` is the dropout on the weights."""
    if bias is not None:
        bias = bias.to(query.dtype)
    if query.device.type != "cpu":
        return nn.functional.scaled_dot_product_attention(query, key, value, bias, rate)
    scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
    if bias is not None:
        scores = scores + bias
    return dropout(scores.softmax(-1), rate, training=True) @ value


def hiding(hidden: Tensor) -> Tensor:
    """The bias that hides the keys marked in `hidden`."""
    return torch.where(hidden, -torch.inf, 0.0)


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Position encodings as Marian has them: sines, then cosines, counting from 0."""
    half = width // 2
    frequencies = 10_000 ** (-torch.arange(half, device=positions.device) / half)
    angles = positions[..., None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
