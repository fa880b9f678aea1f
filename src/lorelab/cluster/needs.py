"""What a step asks of the scheduler. These are rough guesses from its size: a job that runs out
of memory or time is followed by one with twice as much."""

from dataclasses import dataclass
from pathlib import Path

from lorelab.analysis.workload import workload_of
from lorelab.experiment.best import best_of
from lorelab.experiment.encoder_steps import (
    BestModel,
    Checkpoint,
    PretrainBert,
)
from lorelab.experiment.step import Step
from lorelab.experiment.translation_steps import Comet, Evaluate, Pretrain

BASE_MB, BASE_MINUTES, COMET_MB = 4000, 15, 12_000
GPU_FLOPS, CPU_FLOPS = 2e13, 4e10
# Weights, gradients, Adam's two moments and the best weights, and copies made for saving.
BYTES_PER_PARAMETER = 48
CPU_ACTIVATION_BYTES_PER_PARAMETER = 60


@dataclass(frozen=True)
class Needs:
    gpus: int
    cpus: int
    mem_mb: int
    minutes: int


def needs_of(step: Step, gpus: int, cpus: int) -> Needs:
    """`gpus` and `cpus` are the site's. The steps that this one builds on have finished."""
    if isinstance(step, BestModel) and (best := best_of(step.runs)):
        return needs_of(best, 0 if best.finetuning.keep_weights else gpus, cpus)
    if isinstance(step, Checkpoint | Evaluate):
        trained = step.trained if isinstance(step, Evaluate) else step.pretrained
        size = size_of(trained.products()[0])
        return Needs(0, cpus, BASE_MB + size // 100_000, BASE_MINUTES + size // 10_000_000)
    if isinstance(step, Comet):
        return Needs(min(gpus, 1), cpus, COMET_MB, BASE_MINUTES if gpus else 8 * BASE_MINUTES)
    if not (work := workload_of(step)):
        size = bytes_read(step)
        return Needs(
            0, 1, BASE_MB + min(size // 200_000, 28_000), BASE_MINUTES + size // 20_000_000
        )
    gpus = gpus if isinstance(step, Pretrain | PretrainBert) and not step.tool else min(gpus, 1)
    processes = max(gpus, 1)
    seconds = work.flops / (gpus * GPU_FLOPS or cpus * CPU_FLOPS)
    each = BYTES_PER_PARAMETER + (0 if gpus else CPU_ACTIVATION_BYTES_PER_PARAMETER)
    memory = processes * (BASE_MB + work.parameters * each // 1_000_000)
    return Needs(gpus, processes * cpus, memory, BASE_MINUTES + round(seconds / 60))


def bytes_read(step: Step) -> int:
    files = {path for source in step.sources_read for _, path in source.dataset.paths()}
    files.update(path for earlier in step.upstream for path in earlier.products())
    return sum(map(size_of, files))


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.glob("*")) if file.is_file())
