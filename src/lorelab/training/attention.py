"""Attention, by the route that is fastest on each device, and position encodings."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from lorelab.training.device import fast_paths_off
from lorelab.training.dropout import dropout
from lorelab.training.packing import Layout


@dataclass(frozen=True)
class AttentionMask:
    """What a batch's queries may look at."""

    queries: Layout
    keys: Layout
    bias: Tensor | None
    """Added to the scores: (rows, 1, 1, keys) or (queries, keys)."""


def attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: AttentionMask,
    heads: int,
    rate: float,
) -> Tensor:
    """Attend from packed queries to packed keys, all (tokens, width). `rate` is the dropout."""
    query, key, value = (  # (batch, heads, length, width / heads)
        layout.pad(packed).unflatten(-1, (heads, -1)).transpose(1, 2)
        for packed, layout in (
            (query, attention_mask.queries),
            (key, attention_mask.keys),
            (value, attention_mask.keys),
        )
    )
    bias = None if attention_mask.bias is None else attention_mask.bias.to(query.dtype)
    if query.device.type != "cpu" or fast_paths_off():
        context = nn.functional.scaled_dot_product_attention(query, key, value, bias, rate)
    else:
        # (batch, heads, queries, keys)
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(-1, -2)
        scores = scores if bias is None else scores.add_(bias)
        context = dropout(scores.softmax(-1), rate, training=True) @ value
    return attention_mask.queries.pack(context.transpose(1, 2).flatten(2))


def mask_bias(hidden: Tensor) -> Tensor:
    """Return the bias that hides the keys marked in `hidden`."""
    return torch.where(hidden, -torch.inf, 0.0)


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Encode positions (...) as (..., width), as Marian does: sines, then cosines, counting from
    0."""
    half = width // 2
    frequencies = 10_000 ** (-torch.arange(half, device=positions.device) / half)
    angles = positions[..., None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
