"""Learning curves of the translation study."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from lorelab.experiment.step import Step
from lorelab.experiment.translation_steps import Training
from lorelab.report.drawing import legend, panels, styles
from lorelab.report.runs import curve


def learning_curves(steps: Sequence[Step], value: str, label: str) -> Figure:
    """A panel for each setting, a look for each recipe, a line for each seed."""
    runs = [step for step in steps if isinstance(step, Training)]
    settings = list(dict.fromkeys(run.setting for run in runs))
    figure, axes = panels(settings)
    looks = styles(["scratch", *(run.recipe for run in runs)])
    for run in runs:
        x, y = curve(run, "update", value)
        every = max(1, len(x) // 10)
        panel = axes[settings.index(run.setting)]
        panel.plot(x, y, label=run.recipe, markevery=every, **looks[run.recipe])
        panel.set(xlabel="Update", ylabel=label)
    legend(figure)
    return figure
