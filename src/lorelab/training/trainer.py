"""What holds a model's weights and updates them. The loop does all else, whatever the engine."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from lorelab.errors import LorelabError
from lorelab.training import device
from lorelab.training.batches import Batch
from lorelab.training.gradients import Gradients
from lorelab.training.optimiser import Optimiser
from lorelab.training.settings import Optimisation


class Trainer(Protocol):
    def train_step(self, batches: list[Batch], update: int, rate: float) -> Tensor:
        """Make one update, and return its mean loss."""

    def evaluating(self) -> AbstractContextManager: ...

    def weights(self) -> Mapping[str, Tensor]: ...

    def state(self) -> dict[str, Any]:
        """Return the weights under `model`, and all else that `restore` needs."""

    def restore(self, state: dict[str, Any]) -> None: ...

    def hardware(self) -> dict[str, Any]: ...


@contextmanager
def room_for_the_model() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise LorelabError(
            "The model and its optimiser do not fit in the GPU's memory. Use a GPU with more, or "
            "a smaller model or vocabulary."
        ) from None


class TorchTrainer:
    def __init__(self, model: nn.Module, settings: Optimisation) -> None:
        device.keep_freed_memory()
        device.keep_few_kernels()
        self.device, self.precision = device.choose_device(), settings.precision
        with room_for_the_model():
            self.model = model.to(self.device)
            self.optimiser = Optimiser(model, settings)
            self.optimiser.allocate()
        if device.is_set("LORELAB_COMPILE"):
            # What the compiler cannot do, or lacks the tools for, runs uncompiled.
            torch._dynamo.config.suppress_errors = True
            model.compile(dynamic=True)
        self.gradients = Gradients(model, self.device, self.precision)

    def train_step(self, batches: list[Batch], update: int, rate: float) -> Tensor:
        self.model.train()
        loss = self.gradients.compute(batches)
        with room_for_the_model():
            self.optimiser.step(update, rate, self.gradients.scaler)
        return loss

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        self.model.eval()
        with torch.no_grad(), device.autocast(self.device, self.precision):
            yield

    def weights(self) -> Mapping[str, Tensor]:
        return self.model.state_dict()

    def state(self) -> dict[str, Any]:
        return {
            "model": self.weights(),
            "optimiser": self.optimiser.adam.state_dict(),
            "muon": self.optimiser.muon and self.optimiser.muon.state_dict(),
            "scaler": self.gradients.scaler.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.optimiser.adam.load_state_dict(state["optimiser"])
        if self.optimiser.muon:
            self.optimiser.muon.load_state_dict(state["muon"])
        # A run may go on with another kind of GPU than it began with.
        if state.get("scaler"):
            self.gradients.scaler.load_state_dict(state["scaler"])

    def hardware(self) -> dict[str, Any]:
        return device.describe(self.device, self.precision)
