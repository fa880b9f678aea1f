"""BLEU and chrF, as the `sacrebleu` command gives them for the saved files."""

import logging
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from lorelab.data.words import HAN, KANA, is_unspaced
from lorelab.files import stored_lines, write_csv, write_lines
from lorelab.pipeline.records import Facts, facts_of
from lorelab.pipeline.step import SCORED_SPLITS
from lorelab.stats.item_counts import write_item_counts
from lorelab.translation.metrics import TEXT_METRICS
from lorelab.translation.steps import CopySource, Scored

SAMPLES = 5
FACTORS = ("corpus", "objective", "transferred", "frozen", "engine", "pretrain_seed", "seed")
log = logging.getLogger(__name__)


def score_copy(step: CopySource) -> Facts:
    """Score leaving the source untranslated: the floor for every model."""
    return translate_and_score(step, list, {"engine": "none"})


def translate_and_score(
    step: Scored, translate: Callable[[list[str]], list[str]], factors: dict[str, Any]
) -> Facts:
    shared = {
        "setting": step.setting,
        "pair": "-".join(step.data.languages),
        "train_pairs": facts_of(step.data)["pairs"]["train"],
        "recipe": step.recipe,
        **dict.fromkeys(FACTORS, ""),
        **factors,
    }
    tokenize: str = step.scoring.tokenize
    if tokenize == "auto":
        tokenize = fitting_tokeniser(list(stored_lines(step.data.text("valid", "target"))))
    rows, samples = [], {}
    for split in SCORED_SPLITS:
        sources = list(stored_lines(step.data.text(split, "source")))
        references = list(stored_lines(step.data.text(split, "target")))
        hypotheses = translate(sources)
        write_lines(step.folder / f"{split}.hyp", hypotheses)
        write_lines(step.folder / f"{split}.ref", references)
        warn_if_collapsed(split, sources, hypotheses)
        counts = {}
        for metric in TEXT_METRICS:
            own, signature = metric.counts(hypotheses, references, step.text.lowercase, tokenize)
            counts[metric.name], value = own, metric.from_totals(np.sum(own, axis=0).tolist())
            scores = {"metric": metric.name, "value": value, "signature": signature}
            rows.append({**shared, "split": split, **scores})
        if split == "test":
            write_item_counts(step, counts)
        lines = list(zip(sources, references, hypotheses, strict=True))
        samples[split] = lines[:: max(1, len(lines) // SAMPLES)][:SAMPLES]
    write_csv(step.folder / "scores.csv", rows)
    return {"samples": samples["valid"]}


def fitting_tokeniser(references: list[str]) -> str:
    text = "".join(references)
    if not is_unspaced(text):
        return "13a"
    han, kana = len(HAN.findall(text)), len(KANA.findall(text))
    return "zh" if han > 0.2 * len(text) > kana else "char"


def warn_if_collapsed(split: str, sources: list[str], hypotheses: list[str]) -> None:
    by_source = dict(zip(sources, hypotheses, strict=True))
    _, count = Counter(by_source.values()).most_common(1)[0]
    if count > max(1, len(by_source) / 2):
        log.warning(
            "%d of %d different %s sentences get the same translation, so the model ignores its "
            "input. Train it for more updates, or with a shorter warm-up.",
            count,
            len(by_source),
            split,
        )
