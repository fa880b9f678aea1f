"""Adam and its learning-rate schedules."""

import math

import torch
from torch import nn

from lorelab.experiment.optimisation import Optimisation


def learning_rate(settings: Optimisation, update: int, updates: int) -> float:
    """The rate of the `update`-th of `updates` updates, counting from 1."""
    if update < settings.warmup:
        return settings.learning_rate * update / settings.warmup
    if settings.schedule == "inverse_sqrt":
        return settings.learning_rate * math.sqrt(max(settings.warmup, 1) / update)
    # As in the original BERT code, the line starts at update 0 whatever the warm-up.
    return settings.learning_rate * (1 - (update - 1) / updates)


class Optimiser:
    def __init__(self, model: nn.Module, settings: Optimisation) -> None:
        self.settings = settings
        self.parameters = [p for p in model.parameters() if p.requires_grad]
        matrices = [p for p in self.parameters if p.ndim > 1]
        vectors = [p for p in self.parameters if p.ndim <= 1]
        self.adam = torch.optim.AdamW(
            [{"params": matrices}, {"params": vectors}], betas=settings.betas, fused=True
        )

    def step(self, update: int, rate: float) -> None:
        settings = self.settings
        if settings.clip_norm:
            nn.utils.clip_grad_norm_(self.parameters, settings.clip_norm)
        # torch's fused Adam always corrects the bias. These two factors undo that exactly.
        rate_factor = epsilon_factor = 1.0
        if not settings.bias_correction:
            epsilon_factor = 1 / math.sqrt(1 - settings.betas[1] ** update)
            rate_factor = (1 - settings.betas[0] ** update) * epsilon_factor
        for group, decay in zip(self.adam.param_groups, (settings.weight_decay, 0), strict=True):
            group["lr"] = rate * rate_factor
            group["eps"] = settings.epsilon * epsilon_factor
            group["weight_decay"] = decay / rate_factor
        self.adam.step()
        self.adam.zero_grad()
