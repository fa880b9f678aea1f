"""The report's account of what the encoder study did."""

from pydantic import BaseModel

from lorelab.encoder.config import PRESETS
from lorelab.encoder.report.paper import URBIZU
from lorelab.encoder.steps import Finetune, PretrainBert
from lorelab.pipeline.selecting import grouped_by
from lorelab.pipeline.settings import format_count
from lorelab.reporting.cells import seeds_in_words
from lorelab.reporting.methods import departures, listed

ENCODER = (
    "The encoder study follows Urbizu et al. (2023). "
    "Smaller corpora lie inside larger ones, and one held-out set serves both for the "
    "curves and for the MLM scores. The paper is silent on next-sentence prediction and on the "
    "fine-tuning optimiser; the defaults are to use the first, and AdamW with linear decay."
)
PAPER_COVERAGE = 0.9995
NO_DEPARTURES = {"keep_weights", "checkpoints", "character_coverage"}


def on_language(name: str, berts: list[PretrainBert], tuned: list[Finetune]) -> str:
    sentences, notes = [], []
    parts: dict[str, BaseModel] = {}
    if berts:
        first, shuffle = berts[0], berts[0].vocabulary.shuffle
        sentences.append(
            f"For {name}, {listed([run.model for run in berts])} had {first.training.updates:,} "
            f"updates of pre-training on {listed([format_count(run.words) for run in berts])} "
            f"words of {listed([source.name for source in shuffle.sources])}."
        )
        sentences += dict.fromkeys(
            f"For {run.model}, the first {run.artificial_updates:,} of them were on the artificial "
            f"language {run.artificial.language}."
            for run in berts
            if run.artificial
        )
        parts = {"vocabulary": first.vocabulary.unigram, "pre-training": first.training}
        parts |= {r.model: r.shape for r in berts if r.model not in PRESETS and not r.artificial}
        coverage = first.vocabulary.unigram.character_coverage
        notes += [f"character coverage is {coverage:g}"] * (coverage != PAPER_COVERAGE)
        notes += ["held-out text is from the same sources"] * (not shuffle.held_out_source)
        notes += ["overlap with the scored sets is removed"] * (
            shuffle.sampling.overlap == "remove"
        )
    if tuned:
        sentences.append(
            f"On {listed([run.data.source.name for run in tuned])}, all weights were fine-tuned "
            f"with {seeds_in_words(max(run.seed or 1 for run in tuned))}, and the epoch that was "
            "best on validation data was tested."
        )
        for settings, runs in grouped_by(tuned, lambda run: run.settled().finetuning).items():
            parts[f"fine-tuning on {listed([run.task for run in runs])}"] = settings
    if all(map(URBIZU.factors, [*berts, *tuned])):
        return " ".join([*sentences, "These are the paper's data and settings."])
    return " ".join([*sentences, departures("its settings", parts, notes, NO_DEPARTURES)])
