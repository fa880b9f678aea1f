"""Held-out loss against compute."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from lorelab.analysis.compute import training_flops
from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import PretrainBert
from lorelab.experiment.settings import format_count
from lorelab.experiment.step import Step
from lorelab.report.drawing import legend, panels, styles
from lorelab.report.encoder_compute import parameters_of
from lorelab.report.runs import curve

VALUES = {"valid_loss": "Nats per piece", "valid_loss_per_character": "Nats per character"}


def loss_by_flops(steps: Sequence[Step]) -> Figure:
    """Two panels for each language. Colour and marker tell the model, the line the corpus."""
    runs = [step for step in steps if isinstance(step, PretrainBert)]
    languages = list(dict.fromkeys(run.language for run in runs))
    figure, axes = panels([name for name in languages for _ in VALUES], columns=len(VALUES))
    models = styles([run.model for run in runs])
    corpora = styles([str(words) for words in sorted({run.words for run in runs}, reverse=True)])
    for run in filter(is_finished, runs):
        look = models[run.model] | {"linestyle": corpora[str(run.words)]["linestyle"]}
        label = f"{run.model}, {format_count(run.words)} words"
        for column, (value, unit) in enumerate(VALUES.items()):
            updates, losses = curve(run, "update", value)
            size = parameters_of(run).non_embedding
            flops = [float(training_flops(size, run.training, int(u))) for u in updates]
            panel = axes[languages.index(run.language) * len(VALUES) + column]
            panel.plot(flops, losses, label=label, markevery=[-1], **look)
            panel.set(xscale="log", xlabel="FLOPs (6NT, N non-embedding)", ylabel=unit)
    legend(figure)
    return figure
