"""Raw text to raw text with an exported model. This needs no torch."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from lorelab.data.readers import clean
from lorelab.experiment.translation_config import Decoding, TextProcessing
from lorelab.files import check_format, read_json, write_json
from lorelab.tokens.subwords import MASK, PAD, START, load_subwords
from lorelab.translation.text import TextPipeline

FORMAT = 1
SETTINGS_FILE = "lorelab.json"
log = logging.getLogger(__name__)


def write_settings(
    folder: Path, languages: Sequence[str], text: TextProcessing, decoding: Decoding, longest: int
) -> None:
    settings = {
        "format": FORMAT,
        "languages": languages,
        "text": text.model_dump(),
        "decoding": decoding.model_dump(),
        "max_source_length": longest,
    }
    write_json(folder / SETTINGS_FILE, settings)


class Translator:
    def __init__(self, folder: Path) -> None:
        settings = read_json(folder / SETTINGS_FILE)
        check_format(folder / SETTINGS_FILE, settings["format"], FORMAT)
        text = TextProcessing(**settings["text"])
        self.source, self.target = (TextPipeline(text, code) for code in settings["languages"])
        self.decoding = Decoding(**settings["decoding"])
        self.longest = settings["max_source_length"]
        self.subwords = load_subwords(folder)
        threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self.model = ctranslate2.Translator(str(folder), intra_threads=threads)

    def translate(self, lines: Sequence[str]) -> list[str]:
        """One line out for each line in, empty and very long ones included."""
        parts = [self.parts(line) for line in lines]
        if long := sum(len(each) > 1 for each in parts):
            log.warning("%d lines over %d pieces were translated in parts.", long, self.longest)
        results = self.model.translate_batch(
            [part for each in parts for part in each],
            beam_size=self.decoding.beam,
            length_penalty=1,
            max_input_length=0,
            max_decoding_length=self.decoding.max_length,
            max_batch_size=32,
            disable_unk=True,
            suppress_sequences=[[self.subwords.id_to_piece(i)] for i in (START, PAD, MASK)],
        )
        texts = (self.subwords.decode_pieces(result.hypotheses[0]) for result in results)
        return [self.target.decode(" ".join(next(texts) for _ in each)) for each in parts]

    def parts(self, line: str) -> list[list[str]]:
        pieces = self.subwords.id_to_piece(self.subwords.encode(self.source.encode(clean(line))))
        parts = []
        while len(pieces) > self.longest:
            word_starts = (i for i in range(self.longest, 0, -1) if pieces[i].startswith("▁"))
            cut = next(word_starts, self.longest)
            parts.append(pieces[:cut])
            pieces = pieces[cut:]
        return [*parts, pieces] if pieces else parts
