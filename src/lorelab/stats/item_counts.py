"""What each test item adds to a run's scores. Any sample of items can be scored from these."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from lorelab.files import atomic, check_format
from lorelab.pipeline.step import ITEM_COUNTS, Step

FORMAT = 1


def write_item_counts(run: Step, by_metric: Mapping[str, ArrayLike]) -> None:
    """Store, for each metric, a row of numbers for each item."""
    with atomic(run.folder / ITEM_COUNTS) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, **by_metric)


def read_item_counts(run: Step, metric: str) -> np.ndarray:
    with np.load(path := run.folder / ITEM_COUNTS) as stored:
        check_format(path, int(stored["format"]), FORMAT)
        return stored[metric]
