"""`--measure`: the rate of a few real updates of each model on this machine."""

import time
from collections.abc import Hashable
from functools import cache
from pkgutil import resolve_name

import numpy as np
import torch
from torch import nn

from lorelab.pipeline.workload import Speed
from lorelab.training.batches import Batch
from lorelab.training.device import choose_device, micro_batch_tokens
from lorelab.training.settings import Optimisation
from lorelab.training.trainer import TorchTrainer

TIMED_UPDATES, TIMED_SECONDS, CPU_TOKENS = 20, 3, 1024


def measured_speed() -> Speed:
    threads = torch.get_num_threads() if choose_device().type == "cpu" else 0
    basis = "at the rates measured on this machine, one run at a time"
    return Speed(lambda work: rate_of(work.sample_update, work.shape), basis, threads)


@cache
def rate_of(sample_update: str, shape: Hashable) -> float:
    device = choose_device()
    tokens = CPU_TOKENS if device.type == "cpu" else micro_batch_tokens(device)
    model, batch, flops = resolve_name(sample_update)(shape, tokens)
    return flops / seconds_per_update(model, batch)


def seconds_per_update(model: nn.Module, batch: Batch) -> float:
    trainer = TorchTrainer(model, Optimisation())
    times: list[float] = []
    while len(times) < 2 or (len(times) <= TIMED_UPDATES and sum(times[1:]) < TIMED_SECONDS):
        started = time.perf_counter()
        trainer.train_step([batch], len(times) + 1, 1e-5).item()  # waits for a GPU
        times.append(time.perf_counter() - started)
    return float(np.median(times[1:]))  # the first allocates
