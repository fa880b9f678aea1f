"""What a step asks of the scheduler. These are rough guesses from its size: a job that runs out
of memory or time is followed by one with twice as much."""

from dataclasses import dataclass
from pathlib import Path

from lorelab.analysis.compute import count_parameters
from lorelab.experiment.best import best_of
from lorelab.experiment.encoder_steps import (
    BestModel,
    CharacterModel,
    Checkpoint,
    Finetune,
    FlairTask,
    PretrainBert,
)
from lorelab.experiment.records import facts_of
from lorelab.experiment.step import Source, Step
from lorelab.experiment.translation_steps import Evaluate, Pretrain, Train

BASE_MB, BASE_MINUTES = 4000, 15
GPU_FLOPS, CPU_FLOPS = 2e13, 4e10
# Weights, gradients, Adam's two moments and the best weights, and copies made for saving.
BYTES_PER_PARAMETER = 48
CPU_ACTIVATION_BYTES_PER_PARAMETER = 60
PIECES_PER_EXAMPLE, CHARACTERS_PER_WORD = 256, 7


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
    if not (size_and_tokens := training_size(step)):
        size = bytes_read(step)
        return Needs(
            0, 1, BASE_MB + min(size // 200_000, 28_000), BASE_MINUTES + size // 20_000_000
        )
    parameters, tokens = size_and_tokens
    gpus = gpus if isinstance(step, Pretrain | PretrainBert) else min(gpus, 1)
    processes = max(gpus, 1)
    seconds = 6 * parameters * tokens / (gpus * GPU_FLOPS or cpus * CPU_FLOPS)
    each = BYTES_PER_PARAMETER + (0 if gpus else CPU_ACTIVATION_BYTES_PER_PARAMETER)
    memory = processes * (BASE_MB + parameters * each // 1_000_000)
    return Needs(gpus, processes * cpus, memory, BASE_MINUTES + round(seconds / 60))


def training_size(step: Step) -> tuple[int, int] | None:
    """About how many parameters the step trains, on at most how many tokens."""
    match step:
        case Pretrain() | Train():
            shape, training = step.shape, step.training
            layers = shape.encoder_layers + shape.decoder_layers
            columns = facts_of(step.vocabulary)["size"] + 4 * shape.width * shape.decoder_layers
            columns += layers * (4 * shape.width + 2 * shape.feed_forward)
            tokens = training.updates * training.accumulate * training.batch_tokens
            return shape.width * columns, tokens
        case PretrainBert():
            bert, size = step.training, facts_of(step.vocabulary)["size"]
            parameters = count_parameters(step.shape, size, bert.length).total
            return parameters, bert.updates * bert.batch_size * bert.length
        case Finetune():
            start = step.start.dataset if isinstance(step.start, Source) else step.start.folder
            examples = step.finetuning.epochs * facts_of(step.data)["examples"]["train"]
            return size_of(start) // 4, examples * PIECES_PER_EXAMPLE
        case CharacterModel():
            characters = step.training.epochs * step.corpus.words * CHARACTERS_PER_WORD
            return 4 * step.training.hidden**2, characters
        case FlairTask():
            examples = step.training.epochs * facts_of(step.data)["examples"]["train"]
            parameters = sum(size_of(model.weights) for model in step.characters) // 4
            return parameters, examples * PIECES_PER_EXAMPLE * CHARACTERS_PER_WORD
    return None


def bytes_read(step: Step) -> int:
    files = {path for source in step.sources_read for _, path in source.dataset.paths()}
    files.update(path for earlier in step.upstream for path in earlier.products())
    return sum(map(size_of, files))


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.glob("*")) if file.is_file())
