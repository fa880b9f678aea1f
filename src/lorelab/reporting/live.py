"""The page's figure of the trainings that are under way, whatever their kind."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lorelab.pipeline.attempts import is_under_way, log_of
from lorelab.pipeline.step import Step
from lorelab.reporting.cells import curve
from lorelab.reporting.drawing import finish, panels, styles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SHOWN = 6
LOSSES = {"loss": "training", "valid_loss": "validation"}


def live_curves(unfinished: Sequence[Step], root: Path) -> Figure | None:
    if not (runs := [run for run in unfinished if is_under_way(run) and log_of(run)][:MOST_SHOWN]):
        return None
    places = (run.folder.relative_to(root).parts for run in runs)
    figure, axes = panels([f"{'/'.join(p[:2])}\n{'/'.join(p[2:])}" for p in places], columns=2)
    looks = styles(list(LOSSES))
    for panel, run in zip(axes, runs, strict=True):
        panel.title.set_fontsize("medium")
        for value, name in LOSSES.items():
            if (points := curve(run, value, so_far=True))[0]:
                panel.plot(*points, label=name, markevery=[-1], **looks[value])
        panel.set_xlim(0, log_of(run)[-1]["updates"])
    return finish(figure, "Update", "Loss")
