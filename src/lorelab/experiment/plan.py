"""All steps of an experiment, and those that each target asks for."""

import os

from lorelab.errors import LorelabError
from lorelab.experiment.config import Config
from lorelab.experiment.encoder_grid import EncoderGrid
from lorelab.experiment.encoder_summaries import encoder_summaries
from lorelab.experiment.settings import suggest
from lorelab.experiment.sources import RESULTS, Sources
from lorelab.experiment.step import Step
from lorelab.experiment.summary_steps import Summaries, Summary, TableFiles
from lorelab.experiment.translation_grid import TranslationGrid
from lorelab.experiment.translation_summaries import translation_summaries


class Plan:
    """`steps` lists each step that can run, after those that it builds on. `all_steps` also
    has those that wait for an absent data set."""

    def __init__(self, config: Config) -> None:
        self.root = root = RESULTS / config.name
        sources, make = Sources(config), Summaries(root, config.energy)
        settings = [
            TranslationGrid(name, setting, root / "translation" / name, sources)
            for name, setting in config.translation.items()
        ]
        languages = [
            EncoderGrid(name, language, root / "encoder" / name, sources)
            for name, language in config.encoder.items()
        ]
        work = [step for grid in settings for step in grid.steps]
        work += [step for grid in languages for step in grid.steps]
        translation = translation_summaries(settings, make)
        encoder = encoder_summaries(languages, make)
        self.notices = sources.absent_notices()
        described = config.model_dump_json(exclude_defaults=True, indent=1)
        self.page = make.page([*work, *translation, *encoder], described, self.notices)
        self.tables = [step for step in self.page.runs if isinstance(step, TableFiles)]
        self.all_steps: list[Step] = [*sources.downloads(), *self.page.runs, self.page]
        self.steps = [step for step in self.all_steps if not step.lacks]
        self.targets: dict[str, list[Step]] = {
            "report": [self.page, *translation, *encoder],
            "download": sources.downloads(),
            "translation": [*translation],
            "encoder": [*encoder],
            "models": self.of_stage("translation_evaluate") + self.of_stage("encoder_best"),
            "tables": self.of_stage("table"),
            "figures": self.of_stage("figure"),
        }

    def of_stage(self, stage: str) -> list[Step]:
        return [step for step in self.steps if step.stage == stage]

    def needed_for(self, target: str) -> list[Step]:
        """All steps behind a target's name or a path, whether finished, due or left out."""
        needed = set(self.targets[target] if target in self.targets else self.makers_of(target))
        for step in reversed(self.all_steps):
            if step in needed:
                needed.update(step.runs if isinstance(step, Summary) else step.upstream)
        return [step for step in self.all_steps if step in needed]

    def makers_of(self, path: str) -> list[Step]:
        makers = {out: step for step in self.all_steps for out in outputs_of(step)}
        if (wanted := os.path.relpath(path)) not in makers:
            known = makers if os.sep in wanted else self.targets
            raise LorelabError(f"No step of this config makes {path}; {suggest(wanted, known)}")
        return [makers[wanted]]


def outputs_of(step: Step) -> list[str]:
    return [str(path) for path in (step.record, *step.results())]
