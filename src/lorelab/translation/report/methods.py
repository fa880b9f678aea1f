"""The report's account of what the translation study did."""

from pydantic import BaseModel

from lorelab.pipeline.selecting import of_kind
from lorelab.reporting.cells import seeds_in_words
from lorelab.reporting.methods import departures, listed
from lorelab.translation.report.descriptions import phases_of
from lorelab.translation.report.paper import TAMURA
from lorelab.translation.steps import Evaluate, Pretrain, SplicedCorpus

TRANSLATION = (
    "The translation study follows Tamura et al. (2023). "
    "Subwords come from SentencePiece's BPE, and scores from sacreBLEU 2 where the "
    "paper used 1.5.1. The paper is silent on the schedule and on label smoothing; the defaults "
    "are a linear warm-up, inverse square root decay and smoothing of 0.1. The objective mass has "
    "the offset window of the original MASS code."
)


def on_setting(runs: list[Evaluate], pretrained: list[Pretrain]) -> str:
    last = runs[-1]
    shape, seeds = last.trained.shape, max(run.trained.seed for run in runs)
    text = (
        f"For {last.setting}, a Transformer of {shape.encoder_layers} + {shape.decoder_layers} "
        f"layers and width {shape.width} was trained in {last.tool or 'PyTorch'} on "
        f"{last.data.source.name} with {seeds_in_words(seeds)}, from scratch"
    )
    if pretrained:
        text += (
            f" and after {listed([f'{run.training.updates:,}' for run in pretrained])} updates of "
            f"pre-training ({listed([run.objective for run in pretrained])}) on "
            f"{listed([run.corpus.name for run in pretrained])}"
        )
    kept = listed([str(run.trained.training.average) for run in runs])
    weights = "weights" if kept == "1" else f"mean of the {kept} checkpoints"
    text += f". The {weights} with the lowest validation loss translated with beam "
    text += f"{last.decoding.beam}."
    for corpus in dict.fromkeys(of_kind([run.corpus for run in pretrained], SplicedCorpus)):
        text += (
            f" The corpus {corpus.name} has {corpus.sentences:,} pairs that were joined "
            "from aligned phrases of the training pairs, after He et al. (2023)."
        )
    if all(map(TAMURA.factors, runs)):
        return f"{text} These are the paper's data and settings."
    parts: dict[str, BaseModel] = {"vocabulary": last.vocabulary.subwords, "model": shape}
    parts |= {name: run.training for name, run in phases_of([r.trained for r in runs]).items()}
    parts["decoding"] = last.decoding
    notes = [] if last.text.moses else ["Moses is not used"]
    notes += ["overlap with the scored sets is removed"] * (last.data.selection.overlap == "remove")
    return f"{text} {departures('its English-Irish settings', parts, notes)}"
