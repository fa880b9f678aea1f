"""All steps of an experiment."""

from lorelab.experiment.config import Config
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
from lorelab.experiment.translation_steps import expand_setting


class Plan:
    def __init__(self, config: Config) -> None:
        self.root = RESULTS / config.name
        sources = Sources(config)
        self.settings = [
            expand_setting(name, setting, self.root / "translation" / name, sources)
            for name, setting in config.translation.items()
        ]
        self.downloads = sources.downloads()
        self.translation = self.translation_summaries()
        work = [step for setting in self.settings for step in setting.all()]
        self.page = summary(Page, "report", self.root, [*work, *self.translation])
        self.tables = [step for step in self.page.runs if isinstance(step, TableFiles)]
        # Each step stands after those that it builds on.
        self.steps: list[Step] = [*self.downloads, *self.page.runs, self.page]

    def of_stage(self, stage: str) -> list[Step]:
        return [step for step in self.steps if step.stage == stage]

    def translation_summaries(self) -> list[Summary]:
        if not self.settings:
            return []
        scored: list[Step] = [run for each in self.settings for run in (each.copy, *each.runs)]
        trained: list[Step] = [run.trained for each in self.settings for run in each.runs]
        pretrained: list[Step] = [run for each in self.settings for run in each.pretrained]
        summaries = [
            summary(ScoresFile, "translation", self.root, scored),
            summary(TableFiles, "translation_bleu", self.root, scored),
            summary(TableFiles, "translation_chrf", self.root, scored),
            summary(FigureFiles, "translation_curves", self.root, trained),
            summary(FigureFiles, "translation_pretraining_curves", self.root, pretrained),
        ]
        return [each for each in summaries if each.runs]
