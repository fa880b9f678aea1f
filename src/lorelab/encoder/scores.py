"""A run's `scores.csv` and saved predictions, and the baseline that needs no model."""

import logging
from collections import Counter

from lorelab.encoder.metrics import TASK_METRICS, gold_labels, item_counts, score
from lorelab.encoder.steps import Checkpoint, Majority, TaskRun
from lorelab.files import read_json_lines, write_csv, write_json_lines
from lorelab.pipeline.records import Facts, facts_of
from lorelab.pipeline.step import SCORED_SPLITS
from lorelab.stats.item_counts import write_item_counts

Predictions = dict[str, list[list[str]]]
log = logging.getLogger(__name__)


def write_scores(
    step: Checkpoint | TaskRun, scores: dict[str, dict[str, float]], signature: str = ""
) -> None:
    rows = [
        step.factors() | {"split": split, "metric": name, "value": value, "signature": signature}
        for split, values in scores.items()
        for name, value in values.items()
    ]
    write_csv(step.folder / "scores.csv", rows)


def score_predictions(step: TaskRun, predictions: Predictions) -> Facts:
    metric = facts_of(step.data)["metric"]
    scores = {}
    for split in SCORED_SPLITS:
        examples = read_json_lines(step.data.examples(split))
        scores[split] = {TASK_METRICS[metric].name: score(metric, examples, predictions[split])}
        if split == "test":
            counts = item_counts(metric, examples, predictions[split])
            write_item_counts(step, {TASK_METRICS[metric].name: counts})
        write_json_lines(
            step.folder / f"{split}.predictions.jsonl",
            (
                example | {"predicted": labels if "tags" in example else labels[0]}
                for example, labels in zip(examples, predictions[split], strict=True)
            ),
        )
    write_scores(step, scores, TASK_METRICS[metric].signature)
    given = {label for labels in predictions["valid"] for label in labels}
    if len(given) == 1 and not step.is_floor:
        log.warning(
            "The model answers %r to everything. Train for more epochs, or at another rate.", *given
        )
    return {"scores": scores}


def score_majority(step: Majority) -> Facts:
    """Always answer with the commonest label of the training set."""
    label, _ = Counter(facts_of(step.data)["labels"]["train"]).most_common(1)[0]
    predictions = {
        split: [[label] * len(gold_labels(e)) for e in read_json_lines(step.data.examples(split))]
        for split in SCORED_SPLITS
    }
    return score_predictions(step, predictions) | {"label": label}
