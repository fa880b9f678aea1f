"""The values of a new project's config, found by trying its data in the current folder."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lorelab.data.datasets import DataSet, ParallelData, TaskData, TextData
from lorelab.encoder import sizing as encoder_sizing
from lorelab.files import write_lines
from lorelab.pipeline.settings import Size, Values
from lorelab.starter.inputs import PARALLEL, TEXT
from lorelab.starter.trial import Text, side_like, try_corpus, try_pairs, try_task, try_text
from lorelab.translation import sizing as translation_sizing
from lorelab.translation.steps import SIDES

MADE_TEXT = Path("data/text.txt")
SPLIT_SIZES = "{train:,} to train on, {valid:,} for validation, {test:,} for test"
log = logging.getLogger(__name__)


@dataclass
class Draft:
    data: dict[str, DataSet]
    translation: Values = field(default_factory=dict)
    encoder: Values = field(default_factory=dict)


def as_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text).strip("-")


def draft_config(data: dict[str, DataSet], languages: Sequence[str], size: Size) -> Draft:
    draft, pairs, given = Draft(dict(data)), data.get(PARALLEL), data.get(TEXT)
    sides: list[list[str]] = []
    if isinstance(pairs, ParallelData):
        languages, sides = pairs.languages, add_translation(draft, pairs, size)
    tasks = {name: each for name, each in data.items() if isinstance(each, TaskData)}
    task_values, task_text = {}, []
    for name, dataset in tasks.items():
        task = try_task(name, dataset)
        log.info("%s: %s; %s", name, dataset.kind, SPLIT_SIZES.format(**task.counts))
        log.info("  labels: %s", ", ".join(task.labels[:30]) + ", ..." * (len(task.labels) > 30))
        task_values[name] = {"data": name} | encoder_sizing.task(size, task.counts["train"])
        task_text += task.training_text
    if isinstance(given, TextData):
        text = try_text(given)
    elif tasks:
        text = make_text(task_text + (sides[side_like(task_text, sides)] if sides else []))
    else:
        return draft

    side = side_like(text.sample, sides) if sides else -1
    if sides and given:
        log.info("text: it looks like %s", languages[side])
        schedules = translation_sizing.text_corpus(draft.translation["scratch"])
        draft.translation["corpora"]["text"] = {"text": TEXT, "like": SIDES[side]} | schedules
    draft.data[TEXT] = text.dataset
    held_out = encoder_sizing.held_out_words(size, text.words)
    available = try_corpus(text, tasks, held_out)
    log.info(f"text: {text.words:,} words, and {available:,} once held-out text is removed")
    draft.encoder = encoder_sizing.setting(size, available, text.sample, text.unspaced) | {
        "name": as_name(languages[side]) if languages else "own",
        "sampling": {"held_out_words": held_out},
        "tasks": task_values,
    }
    return draft


def add_translation(draft: Draft, dataset: ParallelData, size: Size) -> list[list[str]]:
    pairs = try_pairs(dataset, translation_sizing.EFFORTS[size].held_out_pairs)
    log.info("parallel: %s", SPLIT_SIZES.format(**pairs.counts))
    for language, side in zip(dataset.languages, pairs.sides, strict=True):
        log.info("  %s: %s", language, side[0][:80])
    draft.translation = translation_sizing.setting(size, pairs.sides) | {
        "name": as_name("-".join(dataset.languages)),
        "pairs": {"held_out": pairs.held_out},
    }
    return pairs.sides


def make_text(lines: list[str]) -> Text:
    log.info("With no --text, the models are pre-trained on the training data's own text.")
    write_lines(MADE_TEXT, dict.fromkeys(lines))
    return try_text(TextData(kind="text", train=(str(MADE_TEXT),), format="text"))
