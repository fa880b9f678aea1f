"""Writing `lorelab.json`: all that a translator needs beside its weights and pieces."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from lorelab.files import stored_lines, write_json
from lorelab.training.device import choose_device
from lorelab.translation.decode.fitting import fitted_search
from lorelab.translation.decode.guards import WORD
from lorelab.translation.decode.settings import Decoding
from lorelab.translation.evaluate.scoring import tokeniser_of
from lorelab.translation.evaluate.steps import Scored
from lorelab.translation.export.model_folder import FORMAT, SETTINGS_FILE
from lorelab.translation.translator import Translator

MOST_LINES, MOST_SPELLINGS = 200_000, 20_000


def finish_export(step: Scored, folder: Path, decoding: Decoding, **own: Any) -> Translator:
    """Write a CTranslate2 export's settings, and return it ready to translate."""
    words = inner_words(step.data.text("train", "source"))
    settings = {
        "format": FORMAT,
        "languages": step.data.languages,
        "text": step.text.model_dump(),
        "decoding": decoding.model_dump(exclude={"fit_sentences", "truecase"}),
        "lowercase": step.text.lowercase,
        "tokenize": tokeniser_of(step),
        "spellings": capitalised_words(words),
        "lower_case": lower_case_words(words) if decoding.truecase else [],
    }
    write_json(folder / SETTINGS_FILE, settings := settings | own)
    translator = Translator(folder)
    if not step.tool and choose_device().type == "cuda":
        translator.move_to_gpu(torch.cuda.current_device())
    if decoding.fit:
        translator.fitted = fitted_search(step, translator, decoding.fit_sentences)
        write_json(folder / SETTINGS_FILE, settings | {"fitted": translator.fitted._asdict()})
    return translator


def inner_words(text: Path) -> Counter[str]:
    """Count the words away from a line's start, whose case is their own."""
    lines = (line for line in islice(stored_lines(text), MOST_LINES) if not line.isupper())
    return Counter(word for line in lines for word in WORD.findall(line)[1:])


def capitalised_words(counts: Counter[str]) -> list[str]:
    """List the words that have capitals more often than not."""
    usual = dict[str, str]()
    for word, _ in counts.most_common():
        usual.setdefault(word.lower(), word)
    return [word for lower, word in usual.items() if word != lower][:MOST_SPELLINGS]


def lower_case_words(counts: Counter[str]) -> list[str]:
    """List the words that never start with a capital."""
    words = (word for word, _ in counts.most_common())
    return [w for w in words if w.islower() and w.capitalize() not in counts][:MOST_SPELLINGS]
