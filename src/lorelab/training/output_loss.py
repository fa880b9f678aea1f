"""The output layer and its cross-entropy in one. With a large vocabulary the logits are the
largest tensor of a step. Here one chunk exists at a time, and becomes its own gradient."""

from typing import Any

import torch
from torch import Tensor, nn

from lorelab.training.device import is_plain

LOGITS_AT_ONCE = 2**24


def output_loss(
    states: Tensor, weight: Tensor, bias: Tensor | None, labels: Tensor, smoothing: float
) -> Tensor:
    """The summed loss. A GPU has the bandwidth for the plain way, and fp16 needs its scaling."""
    if states.device.type == "cpu" and torch.is_grad_enabled() and not is_plain():
        return OutputLoss.apply(states, weight, bias, labels, smoothing)
    logits = nn.functional.linear(states, weight, bias).float()
    return nn.functional.cross_entropy(logits, labels, reduction="sum", label_smoothing=smoothing)


class OutputLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        states: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        labels: Tensor,
        smoothing: float,
    ) -> Tensor:
        reduced = torch.is_autocast_enabled("cpu")
        matrix = weight.to(torch.get_autocast_dtype("cpu")) if reduced else weight
        size, loss = len(weight), weight.new_zeros(())
        of_states, of_weight = torch.empty_like(states), torch.zeros_like(weight)
        of_bias = None if bias is None else torch.zeros_like(bias)
        chunks = max(1, -(-len(states) * size // LOGITS_AT_ONCE))
        parts = (each.tensor_split(chunks) for each in (states.to(matrix.dtype), labels, of_states))
        for x, wanted, of_x in zip(*parts, strict=True):
            logits = nn.functional.linear(x, matrix, bias).to(weight.dtype)
            logs = torch.log_softmax(logits, dim=1, out=logits)
            right = torch.arange(len(x)), wanted
            loss -= (1 - smoothing) * logs[right].sum()
            loss -= smoothing / size * logs.sum() if smoothing else 0
            error = logs.exp_().sub_(smoothing / size) if smoothing else logs.exp_()
            error[right] -= 1 - smoothing
            if of_bias is not None:
                of_bias += error.sum(0)
            error = error.to(matrix.dtype)
            of_x.copy_(error @ matrix)
            if reduced:
                of_weight += error.T @ x
            else:
                of_weight.addmm_(error.T, x)
        context.gradients = of_states, of_weight, of_bias
        return loss

    @staticmethod
    def backward(context: Any, factor: Tensor) -> tuple[Tensor | None, ...]:
        # Taken from the context, so that a second backward pass fails and cannot scale them twice.
        gradients = context.__dict__.pop("gradients")
        return *(None if each is None else each.mul_(factor) for each in gradients), None, None
