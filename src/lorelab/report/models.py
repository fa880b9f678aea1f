"""The models to hand over: the best on validation data for each setting and each task."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lorelab.experiment.best import best_of, main_score
from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import BestModel, Finetune
from lorelab.experiment.settings import format_count
from lorelab.experiment.step import Step
from lorelab.experiment.translation_steps import Evaluate

METRICS = {"bleu": "BLEU", "f1": "F1"}


@dataclass(frozen=True)
class Chosen:
    purpose: str
    name: str
    run: Step
    """Its folder has the model and the scores."""

    @property
    def path(self) -> Path:
        return self.run.folder / "model"

    @property
    def scores(self) -> str:
        (metric, valid), (_, test) = (main_score(self.run, split) for split in ("valid", "test"))
        return f"{valid:.1f} validation and {test:.1f} test {METRICS.get(metric, metric)}"


def chosen_models(steps: Sequence[Step]) -> list[Chosen]:
    runs = [step for step in steps if isinstance(step, Evaluate)]
    chosen = [
        Chosen(setting, f"{run.recipe}, seed {run.trained.seed}", run)
        for setting in dict.fromkeys(run.setting for run in runs)
        if (run := best_of(run for run in runs if run.setting == setting))
    ]
    for step in steps:
        if isinstance(step, BestModel) and is_finished(step) and (best := best_of(step.runs)):
            chosen.append(Chosen(f"{best.language} {best.task}", name_of(best), step))
    return chosen


def name_of(run: Finetune) -> str:
    text = f" on {format_count(run.words)} words" if run.words else ""
    return f"{run.model}{' without pre-training' if run.update == 0 else text}, seed {run.seed}"
