"""Fine-tuning an encoder on a task. The epoch that is best on validation data is tested."""

import logging
import math
import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from lorelab.data.datasets import SPLITS
from lorelab.data.tally import log_tally
from lorelab.encoder.cards import write_task_card
from lorelab.encoder.data.tokenizer import TOKENIZER_CLASS
from lorelab.encoder.speed import UsedRows
from lorelab.encoder.tasks.inputs import encode_examples
from lorelab.encoder.tasks.metrics import beats_chance, score
from lorelab.encoder.tasks.model import TaskModel, with_new_head, with_own_head
from lorelab.encoder.tasks.scores import score_predictions, write_model_settings
from lorelab.encoder.tasks.steps import Finetune
from lorelab.encoder.tasks.windows import Window, as_batch
from lorelab.files import read_json, read_json_lines, write_json
from lorelab.pipeline.records import Facts, facts_of
from lorelab.pipeline.step import SCORED_SPLITS, folder_of
from lorelab.training.batches import Batch, by_length
from lorelab.training.loop import TrainingPlan, train
from lorelab.training.packed.shapes import tightly_packed
from lorelab.training.resume import identity_of
from lorelab.training.runtime import Runtime, choose_runtime
from lorelab.training.trainer import TorchTrainer

log = logging.getLogger(__name__)


class Collapsed(Exception):
    """The model's answers are no better than chance."""


def finetune(step: Finetune) -> Facts:
    try:
        return attempt(step)
    except Collapsed:
        rate = step.finetuning.learning_rate / 3
    log.warning(
        "At a rate of %g the model did no better than chance, so it started again at %.2g.",
        *(step.finetuning.learning_rate, rate),
    )
    lower = step.finetuning.model_copy(update={"learning_rate": rate, "restart": False})
    return attempt(replace(step, finetuning=lower)) | {"learning_rate": rate}


def attempt(step: Finetune) -> Facts:
    settings, data, seed = step.finetuning, facts_of(step.data), step.seed or 1
    start, labels = folder_of(step.start), sorted(data["labels"]["train"])
    runtime = choose_runtime(settings.precision)
    torch.manual_seed(seed)
    tagging = step.data.source.dataset.kind == "tagging"
    if step.goes_on_from:
        model = with_own_head(
            start := step.goes_on_from.folder / "model", tagging, settings.dropout
        )
    else:
        model = with_new_head(start, labels, tagging, settings.dropout)

    examples = {split: read_json_lines(step.data.examples(split)) for split in SPLITS}
    limit, tally = min(settings.max_length, model.max_length()), Counter[str]()
    inputs = {
        split: encode_examples(examples[split], model.tokenizer, labels, limit, tally)
        for split in SPLITS
    }
    log_tally("the examples", tally)
    warn_if_cut(inputs["train"], limit, tagging)
    if not settings.weight_decay and not runtime.plain:
        train_used_rows_only(model, (w for each in inputs.values() for e in each for w in e))

    updates = TaskUpdates(inputs["train"], settings.batch_size, model, seed, runtime)
    pieces = sum(len(window.ids) for example in inputs["train"] for window in example)
    epochs = min(settings.epochs, (settings.most_pieces or math.inf) / pieces)
    # By the end of warm-up a sound run may not have left the commonest label yet.
    watched = updates.per_epoch * (2 * settings.warmup // updates.per_epoch + 1)
    watched, latest = min(watched, math.ceil(epochs * updates.per_epoch)), list[list[str]]()

    def validate() -> dict[str, float]:
        latest[:] = model.predict(inputs["valid"])
        return {"score": score(data["metric"], examples["valid"], latest)}

    def watch(update: int) -> None:
        if update == watched and not beats_chance(examples["valid"], latest):
            raise Collapsed

    plan = TrainingPlan(
        updates,
        math.ceil(epochs * updates.per_epoch),
        settings,
        seed,
        validate=validate,
        validate_every=updates.per_epoch,
        keep_best=None if step.goes_on_from else "score",
        higher_is_better=True,
        after_update=watch if settings.restart else None,
        work=step.workload(),
    )
    trainer = TorchTrainer(model, settings, runtime)
    facts = train(model, plan, step.folder, identity_of(step, start / "config.json"), trainer)
    with runtime.computing():
        predictions = {split: model.predict(inputs[split]) for split in SCORED_SPLITS}
    facts |= {"kept_epoch": -(-facts["kept_update"] // updates.per_epoch), "inputs": +tally}
    facts |= score_predictions(step, predictions)
    keep_weights(step, model, limit)
    return facts


def warn_if_cut(examples: list[list[Window]], limit: int, tagging: bool) -> None:
    if not tagging and (cut := sum(len(e[0].ids) == limit for e in examples)) > len(examples) / 2:
        log.warning(
            "%d of %d training texts fill the model's %d pieces, and it never sees their ends. "
            "Raise `finetuning.max_length`, and for a BERT `pretraining.length`.",
            cut,
            len(examples),
            limit,
        )


class TaskUpdates:
    """Random examples make an update, so padding would be half of the work. On a CPU they are
    packed into rows, or else come in parts of like length."""

    def __init__(
        self, examples: list[list[Window]], size: int, model: TaskModel, seed: int, runtime: Runtime
    ) -> None:
        self.examples, self.size, self.seed = examples, size, seed
        self.model, self.runtime = model, runtime
        self.per_epoch = -(-len(examples) // size)

    def __call__(self, update: int) -> list[Batch]:
        epoch, position = divmod(update - 1, self.per_epoch)
        order = np.random.default_rng([self.seed, epoch]).permutation(len(self.examples))
        chosen = order[position * self.size : (position + 1) * self.size]
        windows = [window for i in chosen for window in self.examples[i]]
        lengths = np.array([len(window.ids) for window in windows])
        budget, packs = self.runtime.part_tokens, self.runtime.cpu_kernels and self.model.can_pack
        if self.runtime.device.type == "cpu" and not packs:
            budget = int(np.clip(lengths.sum() * 0.6, 600, budget))
        pad = self.model.tokenizer.pad_token_id
        batches = [as_batch([windows[i] for i in part], pad) for part in by_length(lengths, budget)]
        return [tightly_packed(self.model.unpacked(each)) for each in batches] if packs else batches


def train_used_rows_only(model: TaskModel, windows: Iterable[Window]) -> None:
    embedding = model.model.get_input_embeddings()
    if type(embedding) is nn.Embedding:
        used = {model.tokenizer.pad_token_id}.union(*(window.ids for window in windows))
        model.model.set_input_embeddings(UsedRows(embedding, torch.tensor(sorted(used))))


def keep_weights(step: Finetune, model: TaskModel, limit: int) -> None:
    folder = step.folder / "model"
    # One that an earlier run with other settings left would pass for this run's.
    shutil.rmtree(folder, ignore_errors=True)
    if step.finetuning.keep_weights:
        if isinstance(embedding := model.model.get_input_embeddings(), UsedRows):
            model.model.set_input_embeddings(embedding.whole())
        model.model.save_pretrained(folder)
        model.tokenizer.model_max_length = limit
        model.tokenizer.save_pretrained(folder)
        settings = read_json(path := folder / "tokenizer_config.json")
        if settings.get("tokenizer_class") == "TokenizersBackend":
            write_json(path, settings | {"tokenizer_class": TOKENIZER_CLASS})
        write_model_settings(step, folder, step.finetuning.precision)
        write_task_card(step)
