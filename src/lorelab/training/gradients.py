"""One update's gradient, whatever the number of processes and the memory of each."""

import logging

import numpy as np
import torch
from torch import nn

from lorelab.errors import LorelabError
from lorelab.training.batches import TOO_LARGE, Batch
from lorelab.training.device import autocast, number_format, send
from lorelab.training.distributed import rank, sum_gradients, world_size

log = logging.getLogger(__name__)


class Gradients:
    def __init__(self, model: nn.Module, device: torch.device, precision: str) -> None:
        self.model, self.device, self.precision = model, device, precision
        self.scaler = torch.GradScaler(
            device.type, enabled=number_format(device, precision) == "fp16"
        )
        """Keeps small gradients from vanishing in fp16. `Optimiser.step` undoes its scaling."""
        self.cuts = 1
        """The parts in which each batch is computed. It doubles when memory runs out."""

    def compute(self, batches: list[Batch]) -> torch.Tensor:
        """Set the model's gradient to that of the update's mean loss, and return that loss."""
        counts = np.maximum(np.sum([batch.counts for batch in batches], axis=0), 1)
        weights = send((1 / counts).astype(np.float32), self.device)
        shares = -(-world_size() // len(batches))
        own = [part for batch in batches for part in batch.split(shares)][rank() :: world_size()]
        while (loss := self.attempt(own, weights)) is None:
            if self.cuts >= max(batch.rows for batch in own):
                raise LorelabError(TOO_LARGE)
            self.cuts *= 2
            torch.cuda.empty_cache()
            log.info("Out of memory. Each batch is now computed in %d parts.", self.cuts)
        return sum_gradients(self.model, loss)

    def attempt(self, batches: list[Batch], weights: torch.Tensor) -> torch.Tensor | None:
        self.model.zero_grad()
        # Scaling starts the scaler, which a process without a batch needs as well.
        total = self.scaler.scale(torch.zeros((), device=self.device))
        try:
            for part in (part for batch in batches for part in batch.split(self.cuts)):
                with autocast(self.device, self.precision):
                    sums = self.model(**part.on(self.device))
                loss = (sums * weights).sum()
                self.scaler.scale(loss).backward()
                total += loss.detach()
        except torch.OutOfMemoryError:
            # Returning drops the traceback, which holds the activations.
            return None
        return total
