"""Trying the workflow's own first steps on the data, so that a config is sized by their counts
and every fault of a file shows before anything is written. It works in the current folder."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lorelab.data.datasets import ParallelData, TextData
from lorelab.data.inspection.alignment import signs_of_misalignment
from lorelab.data.readers import read_documents, read_pairs
from lorelab.data.words import count_words, is_unspaced
from lorelab.encoder.examples import texts
from lorelab.errors import LorelabError
from lorelab.experiment.config import Config
from lorelab.experiment.plan import Plan
from lorelab.files import read_json_lines, stored_lines
from lorelab.pipeline.job import run_step
from lorelab.pipeline.pending import is_finished
from lorelab.pipeline.records import facts_of
from lorelab.translation.steps import SIDES

FEWEST_PAIRS, FEWEST_WORDS = 40, 500
SAMPLED_LINES = 20_000
log = logging.getLogger(__name__)


def tried(config: dict[str, Any], stage: str) -> list[Any]:
    """Run the config's steps of this stage, with those that they need, and return them."""
    plan = Plan(Config.model_validate({"name": "trial"} | config))
    for step in plan.leading_to(plan.of_stage(stage)):
        if not is_finished(step):
            run_step(step)
    return plan.of_stage(stage)


@dataclass(frozen=True)
class Pairs:
    held_out: int
    counts: dict[str, int]
    sides: list[list[str]]
    """The training sources, and the training targets."""


def try_pairs(dataset: ParallelData, most_held_out: int) -> Pairs:
    pairs = list(read_pairs(dataset, "train", Counter()))
    if len(pairs) < FEWEST_PAIRS:
        raise LorelabError(
            f"{dataset.paths()[0][1]} has {len(pairs)} pairs, too few to hold any out. "
            f"Give at least {FEWEST_PAIRS}; thousands are needed to learn much."
        )
    for sign in signs_of_misalignment(pairs, dataset.languages):
        log.warning("%s", sign)
    held_out = min(most_held_out, len(pairs) // 10)
    setting = {"data": "pairs", "pairs": {"held_out": held_out}}
    [step] = tried({"data": {"pairs": dataset}, "translation": {"x": setting}}, "translation_data")
    sides = [list(stored_lines(step.text("train", side))) for side in SIDES]
    return Pairs(held_out, facts_of(step)["pairs"], sides)


@dataclass(frozen=True)
class Task:
    counts: dict[str, int]
    labels: list[str]
    training_text: list[str]


def try_task(name: str, dataset: Any) -> Task:
    language = {"tasks": {name: name}, "baselines": "mbert"}  # a config needs some model
    config = {"data": {name: dataset}, "encoder": {"x": language}}
    [step] = tried(config, "encoder_task_data")
    facts, examples = facts_of(step), read_json_lines(step.examples("train"))
    text = [text for example in examples for text in texts(example)]
    return Task(facts["examples"], sorted(facts["labels"]["train"]), text)


@dataclass(frozen=True)
class Text:
    dataset: TextData
    """With the settings that suit it."""
    words: int
    sample: list[str]

    @property
    def unspaced(self) -> bool:
        return is_unspaced("".join(self.sample[:1000]))


def try_text(dataset: TextData) -> Text:
    lines = (line for document in read_documents(dataset, Counter()) for line in document)
    sample = list(islice(lines, SAMPLED_LINES))
    lengths = list(map(count_words, sample))
    if (
        "lines" not in dataset.model_fields_set
        and sum(n for n in lengths if n > 60) > sum(lengths) / 5
    ):
        dataset = dataset.model_copy(update={"lines": "paragraphs"})
    sizes = [sum(map(count_words, lines)) for lines in read_documents(dataset, Counter())]
    # Whole documents are held out, so none may be a large part of the text.
    if "documents" not in dataset.model_fields_set and max(sizes) > sum(sizes) / 10:
        dataset = dataset.model_copy(update={"documents": "rows" if len(sample) < 1000 else "none"})
    return Text(dataset, sum(sizes), sample)


def try_corpus(text: Text, tasks: dict[str, Any], held_out_words: int) -> int:
    """Count the words that are left to train on."""
    language = {
        "text": "text",
        "sampling": {"held_out_words": held_out_words},
        "words": 1,
        "models": "bert_16m",
        "tasks": {name: name for name in tasks},
    }
    words = text.words
    if words >= FEWEST_WORDS:
        config = {"data": tasks | {"text": text.dataset}, "encoder": {"x": language}}
        words = facts_of(tried(config, "encoder_shuffle")[0])["available"]["words"]
    if words < FEWEST_WORDS:
        raise LorelabError(
            f"There are only {words} words to pre-train on. Give more with --text: at least "
            f"{FEWEST_WORDS} beside the held-out ones, and a million if you can."
        )
    return int(words)


def side_like(lines: Iterable[str], sides: list[list[str]]) -> int:
    """Return the side of the pairs whose groups of three characters are spread most like the
    text's."""

    def shares(lines: Iterable[str]) -> dict[str, float]:
        text = " ".join(lines)[:200_000].lower()
        counts = Counter(text[i : i + 3] for i in range(len(text)))
        return {group: count / len(text) for group, count in counts.items()}

    own = shares(lines)
    common = [sum(min(s, own.get(group, 0)) for group, s in shares(side).items()) for side in sides]
    return int(common[1] >= common[0])
