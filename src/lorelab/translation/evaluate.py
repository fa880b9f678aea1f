"""Exporting a trained model, translating with the export, and scoring it."""

import shutil
from typing import Any

from lorelab.experiment.records import Facts
from lorelab.experiment.translation_steps import Evaluate, Train
from lorelab.tokens.subwords import MODEL_FILE, load_subwords, pieces
from lorelab.training.weights import load_weights
from lorelab.translation.export import export_ctranslate2
from lorelab.translation.model import Transformer
from lorelab.translation.scoring import translate_and_score
from lorelab.translation.translator import Translator, write_settings


def evaluate(step: Evaluate) -> Facts:
    vocabulary, folder = step.vocabulary, step.folder / "model"
    subwords = load_subwords(vocabulary.folder)
    model = Transformer(step.trained.shape, len(subwords))
    model.load_state_dict(load_weights(step.trained.weights, vocabulary.folder))

    longest = vocabulary.subwords.max_length
    positions = max(1024, longest + 1, step.decoding.max_length + 1)
    export_ctranslate2(model, pieces(subwords), positions, folder)
    shutil.copyfile(vocabulary.folder / MODEL_FILE, folder / MODEL_FILE)
    write_settings(folder, step.data.languages, step.text, step.decoding, longest)
    return translate_and_score(step, Translator(folder).translate, factors(step.trained))


def factors(trained: Train) -> dict[str, Any]:
    """The run's description, in the spellings of the published scores."""
    start = trained.start
    return {
        "corpus": start.corpus.folder.name if start else "none",
        "objective": start.objective if start else "none",
        "transferred": "emb+enc+xattn+dec" if start else "none",
        "frozen": "none",
        "engine": "torch",
        "pretrain_seed": start.seed if start else "",
        "seed": trained.seed,
    }
