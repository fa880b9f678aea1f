"""All steps of an experiment."""

from pathlib import Path

from lorelab.experiment.config import Config
from lorelab.experiment.encoder_grid import Grid
from lorelab.experiment.encoder_steps import Checkpoint, PretrainBert, TaskRun
from lorelab.experiment.energy import Energy
from lorelab.experiment.sources import RESULTS, Sources
from lorelab.experiment.step import Step
from lorelab.experiment.summary_steps import (
    FigureFiles,
    Page,
    ScoresFile,
    Summary,
    TableFiles,
    summary,
)
from lorelab.experiment.translation_grid import expand_setting
from lorelab.experiment.translation_steps import Pretrain, Scored, Train


class Plan:
    """`steps` lists each step after those that it builds on."""

    def __init__(self, config: Config) -> None:
        self.root = root = RESULTS / config.name
        sources = Sources(config)
        work: list[Step] = []
        for name, setting in config.translation.items():
            work += expand_setting(name, setting, root / "translation" / name, sources)
        for name, language in config.encoder.items():
            work += Grid(name, language, root / "encoder" / name, sources).steps
        self.downloads = sources.downloads()
        self.translation = translation_summaries(work, root)
        self.encoder = encoder_summaries(work, root, config.energy)
        self.page = summary(Page, "report", root, [*work, *self.translation, *self.encoder])
        self.tables = [step for step in self.page.runs if isinstance(step, TableFiles)]
        self.steps: list[Step] = [*self.downloads, *self.page.runs, self.page]

    def of_stage(self, stage: str) -> list[Step]:
        return [step for step in self.steps if step.stage == stage]


def translation_summaries(work: list[Step], root: Path) -> list[Summary]:
    scored = [step for step in work if isinstance(step, Scored)]
    trained = [step for step in work if isinstance(step, Train)]
    pretrained = [step for step in work if isinstance(step, Pretrain)]
    summaries = [
        summary(ScoresFile, "translation", root, scored),
        summary(TableFiles, "translation_bleu", root, scored),
        summary(TableFiles, "translation_chrf", root, scored),
        summary(FigureFiles, "translation_curves", root, trained),
        summary(FigureFiles, "translation_pretraining_curves", root, pretrained),
    ]
    return [each for each in summaries if each.runs]


def encoder_summaries(work: list[Step], root: Path, energy: Energy) -> list[Summary]:
    pretrained = [step for step in work if isinstance(step, PretrainBert)]
    checkpoints = [step for step in work if isinstance(step, Checkpoint)]
    last = [step for step in checkpoints if step.update == step.pretrained.training.updates]
    runs = [step for step in work if isinstance(step, TaskRun)]
    summaries = [
        summary(ScoresFile, "encoder", root, [*checkpoints, *runs], energy),
        summary(TableFiles, "encoder_mlm", root, last),
        *(
            summary(TableFiles, f"encoder_task_{task}", root, [r for r in runs if r.task == task])
            for task in dict.fromkeys(run.task for run in runs)
        ),
        summary(TableFiles, "encoder_compute", root, pretrained, energy),
        summary(FigureFiles, "encoder_loss_by_flops", root, pretrained),
    ]
    return [each for each in summaries if each.runs]
