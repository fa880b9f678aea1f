"""Task metrics, in percent. A prediction is a list of labels: one per word, or one for a text."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from lorelab.data.readers.labels import ENTITY_TAG, stray_tag
from lorelab.encoder.tasks.labelled import Example
from lorelab.errors import LorelabError
from lorelab.stats.scores import Metric


@dataclass(frozen=True, kw_only=True)
class TaskMetric(Metric):
    signature: str
    of_entities: bool = False

    def from_totals(self, totals: Sequence[float]) -> float:
        """Return F1, which is accuracy where as many labels are given as wanted."""
        right, given, wanted = totals
        return 200 * right / (given + wanted) if right else 0.0


# A task's record holds its key. The names are those of the published scores.
TASK_METRICS = {
    "entity_f1": TaskMetric(
        name="f1",
        title="F1",
        signature="micro-F1 of exact entity spans (seqeval's default mode, where I- may open one)",
        of_entities=True,
    ),
    "micro_f1": TaskMetric(
        name="f1", title="accuracy", signature="accuracy, which equals micro-F1"
    ),
    "accuracy": TaskMetric(name="accuracy", title="accuracy", signature="accuracy"),
}


@dataclass(frozen=True, kw_only=True)
class ClassMetric(Metric):
    signature: str
    of_classes: Callable[[list[dict[str, float]]], float]
    """Takes each class's `precision`, `recall`, `f1`, and its counts `given` and `wanted`."""


# Each of these is scored for every task, beside the task's own metric.
CLASS_METRICS = (
    ClassMetric(
        name="macro_f1",
        title="macro-F1",
        signature="the mean of the classes' F1",
        of_classes=lambda classes: fmean([each["f1"] for each in classes] or [0]),
    ),
)


def gold_labels(example: Example) -> list[str]:
    return example["tags"] if "tags" in example else [example["label"]]


def choose_metric(kind: str, labels: Collection[str]) -> str:
    if kind != "tagging":
        return "micro_f1" if kind == "classification" else "accuracy"
    odd = sorted(tag for tag in labels if tag != "O" and not ENTITY_TAG.fullmatch(tag))
    if not odd and any(tag[0] in "BI" or len(tag) > 1 for tag in labels):
        return "entity_f1"
    if stray := stray_tag(labels):
        raise LorelabError(stray)
    return "accuracy"


def score(metric: str, examples: Sequence[Example], predictions: Sequence[list[str]]) -> float:
    counts = item_counts(metric, examples, predictions)
    return TASK_METRICS[metric].from_totals(list(map(sum, zip(*counts, strict=True))))


def beats_chance(examples: Sequence[Example], predictions: Sequence[list[str]]) -> bool:
    """Say whether more labels are right than if the same answers were shuffled, by two standard
    errors. A model that has learned nothing need not give only one label."""
    wanted = [label for example in examples for label in gold_labels(example)]
    given = [label for labels in predictions for label in labels]
    right, counts = sum(a == b for a, b in zip(wanted, given, strict=True)), Counter(given)
    by_chance = sum(counts[label] for label in wanted) / len(wanted)
    return right > by_chance + 2 * math.sqrt(by_chance * (1 - by_chance / len(wanted)))


def item_counts(
    metric: str, examples: Sequence[Example], predictions: Sequence[list[str]]
) -> list[tuple[int, int, int]]:
    """Count, for each example, how many labels or entities are right, given and wanted."""
    gold = [gold_labels(example) for example in examples]
    # Strict, since a label without a prediction must never vanish from the score.
    matches = [
        [wanted == given for wanted, given in zip(*both, strict=True)]
        for both in zip(gold, predictions, strict=True)
    ]
    if not TASK_METRICS[metric].of_entities:
        return [(sum(each), len(each), len(each)) for each in matches]
    spans = zip(map(entities_in, predictions), map(entities_in, gold), strict=True)
    return [(len({*a} & {*b}), len(a), len(b)) for a, b in spans]


def entities_in(tags: list[str]) -> list[tuple[str, int, int]]:
    """Return each entity's type, first and last word, as seqeval's default mode finds them.
    seqeval itself knows neither BILOU's letters nor `B_PER`, and takes a second to import."""
    entities, first, before, open_type = [], 0, "O", ""
    for i, tag in enumerate([*tags, "O"]):
        prefix, kind = as_iobes(tag)
        if not (before in "BI" and prefix in "IE" and kind == open_type):
            if before != "O":
                entities.append((open_type, first, i - 1))
            first = i
        before, open_type = prefix, kind
    return entities


@cache
def as_iobes(tag: str) -> tuple[str, str]:
    """Split a tag of any scheme into its IOBES letter and its type."""
    if not (match := ENTITY_TAG.fullmatch(tag)):
        return "O", ""
    return match[1].translate(str.maketrans("LU", "ES")), match[2] or "entity"
