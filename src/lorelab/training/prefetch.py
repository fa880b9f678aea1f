"""Building batches ahead on a job's spare cores, so that a GPU does not wait for them."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch.utils.data import DataLoader, Dataset
from torch.utils.data.dataloader import _MultiProcessingDataLoaderIter

from lorelab.training.batches import Batch
from lorelab.training.stopping import SIGNALS

MOST_WORKERS = 4


@dataclass
class Updates(Dataset):
    batches: Callable[[int], list[Batch]]

    def __getitem__(self, update: int) -> list[Batch]:
        return self.batches(update)


@contextmanager
def prefetched(
    batches: Callable[[int], list[Batch]], updates: range, workers: int
) -> Iterator[Iterator[list[Batch]]]:
    """Build batches in worker processes. An update's batches depend on its number alone, so any
    process can build them."""
    if not workers or "fork" not in torch.multiprocessing.get_all_start_methods():
        yield map(batches, updates)
        return
    loader = DataLoader(
        Updates(batches),
        batch_size=None,
        sampler=updates,
        num_workers=min(workers, MOST_WORKERS),
        collate_fn=list,
        worker_init_fn=ignore_stop_requests,
        multiprocessing_context="fork",
        generator=torch.Generator(),
    )
    others = set(multiprocessing.active_children())
    coming = iter(loader)
    own = set(multiprocessing.active_children()) - others
    try:
        yield coming
    finally:
        # They ignore the SIGTERM with which Python ends its workers, and it would wait for ever.
        assert isinstance(coming, _MultiProcessingDataLoaderIter)
        coming._shutdown_workers()
        for worker in own:
            worker.kill()


def ignore_stop_requests(_worker: int) -> None:
    """Ignore the signals to stop. They reach every process of a job, and the loop must first finish
    its update and save."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
