"""Writing `lorelab.json`: all that a translator needs beside its weights and pieces."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lorelab.files import stored_lines, write_json
from lorelab.training.device import choose_device
from lorelab.translation.config import Decoding
from lorelab.translation.guards import WORD
from lorelab.translation.metrics import metric_named
from lorelab.translation.model_folder import FORMAT, SETTINGS_FILE
from lorelab.translation.scoring import tokeniser_of
from lorelab.translation.steps import SIDES, Scored
from lorelab.translation.translator import Translator

MOST_LINES, MOST_SPELLINGS = 200_000, 20_000
LEAST_LENGTHS, LONG_ENOUGH, MOST_FITTED = (0.0, 0.7, 0.85, 1.0, 1.15), 0.97, 500


def finish_export(step: Scored, folder: Path, decoding: Decoding, **own: Any) -> Translator:
    """Write a CTranslate2 export's settings, and return it ready to translate."""
    settings = {
        "format": FORMAT,
        "languages": step.data.languages,
        "text": step.text.model_dump(),
        "decoding": decoding.model_dump(),
        "lowercase": step.text.lowercase,
        "tokenize": tokeniser_of(step),
        "spellings": capitalised_words(step.data.text("train", "source")),
    }
    write_json(folder / SETTINGS_FILE, settings := settings | own)
    translator = Translator(folder)
    if not step.tool and choose_device().type == "cuda":
        translator.move_to_gpu(torch.cuda.current_device())
    if decoding.fit_length:
        translator.least_length = fitting_length(step, translator)
        write_json(folder / SETTINGS_FILE, settings | {"least_length": translator.least_length})
    return translator


def fitting_length(step: Scored, translator: Translator) -> float:
    """Raise the least length until validation translations are as long as their references, and
    return the value on the way that scores best."""
    sources, references = (list(stored_lines(step.data.text("valid", side))) for side in SIDES)
    every = -(-len(sources) // MOST_FITTED)
    sources, references = sources[::every], references[::every]
    metric, tokenize, scores = metric_named(step.scoring.choose_by), tokeniser_of(step), {}
    for least in LEAST_LENGTHS:
        translator.least_length = least
        found = translator.translate(sources)
        counts, _ = metric.counts(found, references, step.text.lowercase, tokenize)
        scores[least] = metric.from_totals(np.sum(counts, axis=0).tolist())
        if sum(map(len, found)) >= LONG_ENOUGH * sum(map(len, references)):
            break
    return max(scores, key=scores.__getitem__)


def capitalised_words(text: Path) -> list[str]:
    """List the words that have capitals more often than not, away from a line's start."""
    lines = (line for line in islice(stored_lines(text), MOST_LINES) if not line.isupper())
    counts, usual = Counter(w for line in lines for w in WORD.findall(line)[1:]), dict[str, str]()
    for word, _ in counts.most_common():
        usual.setdefault(word.lower(), word)
    return [word for lower, word in usual.items() if word != lower][:MOST_SPELLINGS]
