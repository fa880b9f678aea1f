"""Dropout that is cheap on a CPU, where torch's own can cost more than the matrix products."""

import torch
from torch import Tensor, nn

LEVELS = 2**16


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    if not training or rate == 0:
        return x
    if x.device.type != "cpu":
        return nn.functional.dropout(x, rate)
    # Each 64-bit draw decides four elements.
    draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    levels = draws.view(torch.int16)[: x.numel()].view(x.shape)
    dropped = min(round(rate * LEVELS), LEVELS - 1)
    keep = (levels >= dropped - LEVELS // 2).view(torch.uint8).to(x.dtype)
    return x * keep * (LEVELS / (LEVELS - dropped))


class Dropout(nn.Dropout):
    def forward(self, x: Tensor) -> Tensor:
        return dropout(x, self.p, self.training)
