"""The settings of fine-tuning and scoring on a task."""

from typing import Any

from pydantic import Field

from lorelab.encoder.data.settings import TaskSelection
from lorelab.pipeline.settings import (
    Count,
    CountOrZero,
    Settings,
    Share,
)
from lorelab.training.settings import Optimisation, Schedule


class Finetuning(Optimisation):
    learning_rate: float = Field(default=3e-5, gt=0)
    """The peak rate, reached at the end of warm-up."""
    warmup: CountOrZero = 0
    """Updates over which the rate rises linearly from zero."""
    schedule: Schedule = "linear"
    """How the rate falls after warm-up. `linear` reaches zero at the last update."""
    betas: tuple[Share, Share] = (0.9, 0.999)
    """Adam's decay rates."""
    clip_norm: float = Field(default=1.0, ge=0)
    """The largest gradient norm; 0 means no clipping."""
    epochs: Count = 10
    """Passes over the training set. The one with the best validation score is tested."""
    most_pieces: Count | None = None
    """End sooner if `epochs` would read more pieces than this. It bounds a run's time."""
    batch_size: Count = 32
    """Examples in an update."""
    max_length: Count = Field(default=512, ge=8)
    """The most pieces in an input, if the model has that many positions. Longer texts are cut
    short and counted; longer tagged sentences are read in windows."""
    dropout: Share = 0.1
    """Dropout throughout the model."""
    restart: bool = False
    """If the model does no better than chance at its first validation after twice the warm-up,
    start again, once, at a third of the rate."""
    keep_weights: bool = False
    """Keep each run's fine-tuned model. Otherwise a task's best run is trained once more."""


class Task(Settings):
    """The name of a data set alone stands for `{data: name}`."""

    data: str
    """The name of a data set of kind `tagging`, `classification` or `pairs`."""
    corrections: str | None = None
    """A folder of [corrections](corrections.md), from which the best model goes on to learn."""
    examples: TaskSelection = TaskSelection()
    """Which examples are used."""
    finetuning: Finetuning = Finetuning()
    """Keys that differ from the language's `finetuning` for this task."""


def from_name(task: Any) -> Any:
    return {"data": task} if isinstance(task, str) else task
