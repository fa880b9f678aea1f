"""Exporting a trained model, translating with the export, and scoring it."""

import shutil
from functools import partial
from pathlib import Path

import torch

from lorelab.pipeline.records import Facts, facts_of
from lorelab.tokens.subwords import MODEL_FILE, load_subwords, pieces
from lorelab.training.device import choose_device
from lorelab.training.weights import load_weights
from lorelab.translation.cards import write_ctranslate2_card, write_transformers_card
from lorelab.translation.export import export_ctranslate2
from lorelab.translation.fairseq_engine import in_fairseq
from lorelab.translation.fairseq_format import export_fairseq
from lorelab.translation.marian import export_marian
from lorelab.translation.model import Transformer
from lorelab.translation.raw_subwords import SOURCE_FILE, write_raw_subwords
from lorelab.translation.scoring import translate_and_score
from lorelab.translation.steps import Evaluate
from lorelab.translation.translator import Translator, write_settings


def evaluate(step: Evaluate) -> Facts:
    trained = step.trained.settled()
    vocabulary = trained.vocabulary
    subwords = load_subwords(vocabulary.folder)
    model = Transformer(trained.shape, len(subwords))
    model.load_state_dict(load_weights(trained.weights, vocabulary.folder))
    positions = max(1024, vocabulary.subwords.max_length + 1, step.decoding.max_length + 1)
    folder, marian = step.folder / "model", step.folder / "transformers"
    # What an earlier run with other settings left would pass for this run's.
    for old in (folder, marian, step.folder / "fairseq"):
        shutil.rmtree(old, ignore_errors=True)

    export_ctranslate2(model, pieces(subwords), positions, folder)
    write_text_handling(step, folder)
    translator, factors = Translator(folder), step.trained.factors()
    if step.trained.share < 1:
        factors["train_pairs"] = facts_of(step.trained)["training_pairs"]
    if step.tool:
        export_fairseq(model.state_dict(), model.shape, pieces(subwords), step.folder / "fairseq")
        with in_fairseq(step, model, trained.training, trained.seed) as fairseq:
            search = partial(fairseq.search, decoding=step.decoding)
            facts = translate_and_score(step, partial(translator.translate_by, search), factors)
    else:
        if choose_device().type == "cuda":
            translator.move_to_gpu(torch.cuda.current_device())
        facts = translate_and_score(step, translator.translate, factors)
    write_ctranslate2_card(step, folder)
    # No tokenizer of `transformers` applies Moses to this vocabulary.
    if not step.text.moses:
        write_raw_subwords(subwords, step.text.lowercase, folder / SOURCE_FILE)
        export_marian(model, pieces(subwords), positions, step.decoding, marian)
        write_text_handling(step, marian)
        shutil.copyfile(folder / SOURCE_FILE, marian / SOURCE_FILE)
        shutil.copyfile(folder / MODEL_FILE, marian / "target.spm")
        write_transformers_card(step, marian)
    return facts


def write_text_handling(step: Evaluate, folder: Path) -> None:
    shutil.copyfile(step.trained.settled().vocabulary.folder / MODEL_FILE, folder / MODEL_FILE)
    longest = step.vocabulary.subwords.max_length
    write_settings(folder, step.data.languages, step.text, step.decoding, longest)
