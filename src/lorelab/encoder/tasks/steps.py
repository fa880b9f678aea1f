"""The steps of fine-tuning and scoring on a task."""

from pathlib import Path
from typing import Any, ClassVar

from lorelab.encoder import compute
from lorelab.encoder.data.steps import SelectExamples
from lorelab.encoder.pretrain.steps import ModelFolder, factors
from lorelab.encoder.tasks.settings import Finetuning
from lorelab.pipeline.keeping import made_folders
from lorelab.pipeline.pending import is_finished, lost_model_files
from lorelab.pipeline.step import (
    ITEM_COUNTS,
    Source,
    Step,
)
from lorelab.pipeline.workload import (
    BASE_MB,
    BASE_MINUTES,
    Needs,
    Workload,
)
from lorelab.stats.scores import best_of
from lorelab.tuning.best import Best
from lorelab.tuning.corrections import Correctable
from lorelab.tuning.steps import Tuned

# What a network that was trained again scored. On a GPU that may differ from its first run.
RETRAINED = "retrained"


class TaskRun(Correctable):
    """A step that leaves predictions for a task, and their scores."""

    result_files = ("scores.csv", ITEM_COUNTS)
    is_floor: ClassVar[bool] = False
    """Whether it needs no model."""
    language: str
    task: str
    model: str
    words: int | None = None
    update: int | None = None
    seed: int | None = None
    data: SelectExamples

    def factors(self) -> dict[str, Any]:
        return factors(self.language, self.task, self.model, self.words, self.update, self.seed)

    @property
    def is_simple(self) -> bool:
        """Whether it is the baseline that learns in seconds, from the examples alone."""
        return False


class Finetune(TaskRun, Tuned):
    stage = "encoder_finetune"
    function = "lorelab.encoder.tasks.finetune:finetune"
    disposable = True
    tried_fields = ("start", "finetuning")
    start: ModelFolder | Source[Path]
    finetuning: Finetuning
    goes_on_from: "Finetune | None" = None
    """A run whose kept weights it starts from, head and all. It then ends with its last epoch."""

    @property
    def method(self) -> int:
        """At first, Muon also trained the heads."""
        return 2 if self.finetuning.optimiser == "muon" else 1

    def model_folders(self) -> list[Path]:
        return [self.folder / "model"] if self.finetuning.keep_weights else []

    def workload(self) -> Workload:
        size = compute.OUTSIDE_SIZE if isinstance(self.start, Source) else self.start.size()
        tokens = self.finetuning.epochs * self.data.training_pieces()
        return compute.finetuning_workload(
            *size, min(tokens, self.finetuning.most_pieces or tokens)
        )

    def disk_bytes(self) -> int:
        return self.workload().weight_bytes if self.finetuning.keep_weights else 0

    def cites(self) -> set[str]:
        return super().cites().union({"training", "paired_test"}, *(s.cites() for s in self.needed))


class BestModel(Best):
    """`model/` is the best network. `simple/` is there only if a simple model beats it."""

    stage = "encoder_best"
    function = "lorelab.encoder.tasks.best_model:keep_best_model"
    exports = ("model",)
    result_files = TaskRun.result_files
    runs: tuple[Finetune, ...]
    # What it takes to train the best run again, if that has not kept its weights.
    starts: tuple[Step | Source[Path], ...]
    data: SelectExamples
    simple: tuple[TaskRun, ...]

    def winner(self) -> Any:
        """Return the best run on validation data. Of equals, one that has read more text wins."""
        return self.with_corrections(best_of([*self.runs, *reversed(self.simple)]))

    def has_best_network(self) -> bool:
        """Whether `model/` is whole and still the best. A further run that does not win must not
        cost another training."""
        chosen = self.origin.exists() and all(map(is_finished, self.runs))
        if not chosen or not (best := self.exported()):
            return not self.runs
        lost = any(path.is_relative_to(self.folder / "model") for path in lost_model_files(self))
        whole = not lost and all(path.exists() for path in (self.origin, *self.products()))
        return whole and self.holds(best)

    def kept_files(self) -> list[Path]:
        """Without its own scores, a network that was trained again would get its first run's."""
        return [*self.results(), *(self.folder / RETRAINED / name for name in self.result_files)]

    def products(self) -> list[Path]:
        return [self.folder / "model/model.safetensors"] if self.runs else []

    def model_folders(self) -> list[Path]:
        return [*(path.parent for path in self.products()), *made_folders(self, "simple")]

    @property
    def trains(self) -> bool:
        best = self.exported()
        kept = best and (best.learned or (best.model_folders() and not lost_model_files(best)))
        return not kept and not self.has_best_network()

    def reads_products_of(self) -> list[Step]:
        return self.upstream if self.trains else []

    def workload(self) -> Workload | None:
        if self.has_best_network() or all(run.finetuning.keep_weights for run in self.runs):
            return None
        return max((run.workload() for run in self.runs), key=lambda each: each.flops)

    def needs(self, gpus: int, cpus: int) -> Needs:
        if self.trains:
            return (best_of(self.runs) or self.runs[0]).needs(gpus, cpus)
        return Needs(0, 1, BASE_MB, BASE_MINUTES)
