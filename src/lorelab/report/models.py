"""The models to hand over: the best on validation data for each setting and each task."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lorelab.experiment.best import best_of, main_score
from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import BestModel, Finetune, Majority
from lorelab.experiment.settings import format_count
from lorelab.experiment.step import Step
from lorelab.experiment.translation_steps import CopySource, Evaluate

METRICS = {"bleu": "BLEU", "f1": "F1"}


@dataclass(frozen=True)
class Chosen:
    purpose: str
    name: str
    run: Step
    """Its folder has the model and the scores."""
    floor: Step
    """The baseline that needs no model."""

    @property
    def path(self) -> Path:
        return self.run.folder / "model"

    @property
    def scores(self) -> str:
        (metric, valid), (_, test) = (main_score(self.run, split) for split in ("valid", "test"))
        text = f"{valid:.1f} validation and {test:.1f} test {METRICS.get(metric, metric)}"
        if is_finished(self.floor) and main_score(self.floor, "valid")[1] >= valid:
            copies = isinstance(self.floor, CopySource)
            text += f": no better than {'copying the source' if copies else 'the commonest label'}"
        return text


def chosen_models(steps: Sequence[Step]) -> list[Chosen]:
    runs = [step for step in steps if isinstance(step, Evaluate)]
    chosen = [
        Chosen(copy.setting, f"{run.recipe}, seed {run.trained.seed}", run, copy)
        for copy in steps
        if isinstance(copy, CopySource)
        and (run := best_of(run for run in runs if run.setting == copy.setting))
    ]
    majority = {step.data: step for step in steps if isinstance(step, Majority)}
    for step in steps:
        if isinstance(step, BestModel) and is_finished(step) and (best := best_of(step.runs)):
            chosen.append(
                Chosen(f"{best.language} {best.task}", name_of(best), step, majority[step.data])
            )
    return chosen


def name_of(run: Finetune) -> str:
    text = f" on {format_count(run.words)} words" if run.words else ""
    return f"{run.model}{' without pre-training' if run.update == 0 else text}, seed {run.seed}"
