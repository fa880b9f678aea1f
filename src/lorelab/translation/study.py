"""The translation study, as the plan and the report see it."""

from collections.abc import Mapping

from lorelab.data.sources import Sources
from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.records import facts_of
from lorelab.pipeline.step import Step
from lorelab.reporting.differences import on_family
from lorelab.reporting.methods import TESTS
from lorelab.reporting.steps import Summaries
from lorelab.reporting.study import Chosen, Study, split_sizes
from lorelab.reporting.table import Row, Table
from lorelab.stats.scores import best_of
from lorelab.translation.config import TranslationSetting
from lorelab.translation.grid import TranslationGrid
from lorelab.translation.metrics import BLEU
from lorelab.translation.report.comparisons import against_scratch, trainings
from lorelab.translation.report.methods import TRANSLATION, on_setting
from lorelab.translation.report.paper import TAMURA
from lorelab.translation.report.summaries import declare_summaries
from lorelab.translation.steps import Evaluate


class TranslationStudy(Study):
    name, paper = "translation", TAMURA

    def __init__(
        self, settings: Mapping[str, TranslationSetting], sources: Sources, summaries: Summaries
    ) -> None:
        self.grids = [TranslationGrid(*each, summaries.root, sources) for each in settings.items()]
        self.steps = [step for grid in self.grids for step in grid.all_steps]
        self.models = [run for grid in self.grids for run in grid.evaluated]
        declare_summaries(self.grids, summaries)
        self.summaries = summaries.declared

    def findings(self) -> list[tuple[str, str]]:
        return [
            (
                grid.name,
                on_family(
                    against_scratch(trainings(grid.evaluated), BLEU, control), "pre-training"
                ),
            )
            for grid in self.grids
            for control in dict.fromkeys(run.trained.control for run in grid.evaluated)
        ]

    def methods(self) -> list[str]:
        settings = [on_setting(grid.evaluated, grid.pretrained) for grid in self.grids]
        tested = any(grid.pretrained for grid in self.grids)
        return [TRANSLATION] * bool(settings) + settings + [TESTS] * tested

    def best_models(self) -> list[Chosen]:
        return [
            Chosen(
                grid.name,
                name_of(run),
                run,
                run.folder / "model",
                BLEU,
                {"copying the source": grid.copy},
            )
            for grid in self.grids
            if (run := best_of(grid.evaluated))
        ]

    def data_sizes(self) -> dict[Step, str]:
        finished = (grid.data for grid in self.grids if is_finished(grid.data))
        return {data: f"{split_sizes(facts_of(data)['pairs'])} pairs" for data in finished}

    def samples(self) -> list[Table]:
        return [
            Table(
                f"{each.purpose}, {each.name}: evenly spaced sentences of the validation set.",
                ["Source", "Reference", "Translation"],
                [],
                list(map(Row, facts_of(each.run)["samples"])),
            )
            for each in self.best_models()
        ]


def name_of(run: Evaluate) -> str:
    return f"{run.recipe}, seed {run.trained.seed}"
