"""Raw text to raw text with an exported model. A CTranslate2 model needs no torch."""

import logging
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
from safetensors import SafetensorError

from lorelab.data.readers import clean
from lorelab.errors import LorelabError
from lorelab.files import check_format, read_json, write_json
from lorelab.tokens.subwords import (
    MASK,
    MODEL_FILE,
    PAD,
    START,
    SubwordModel,
    load_subwords,
    pieces,
)
from lorelab.translation.config import Decoding, TextProcessing
from lorelab.translation.text import TextPipeline

FORMAT = 1
SETTINGS_FILE = "lorelab.json"
Ids = list[list[int]]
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


def find_model(folder: Path) -> Path:
    for candidate in (folder, folder / "model", folder / "transformers"):
        if not (candidate / SETTINGS_FILE).is_file():
            continue
        has_weights = any(
            (candidate / name).exists() for name in ("model.bin", "model.safetensors")
        )
        if not has_weights or not (candidate / MODEL_FILE).exists():
            raise LorelabError(f"{candidate} lacks its weights or {MODEL_FILE}. Copy it whole.")
        return candidate
    raise LorelabError(
        f"{folder} holds no translation model of lorelab. Name a run's folder, such as "
        "results/NAME/translation/SETTING/runs/scratch/seed1; `lorelab report` names the best."
    )


def load_model(folder: Path, subwords: SubwordModel, int8: bool) -> ctranslate2.Translator:
    options: dict[str, Any] = {"intra_threads": int(os.environ.get("OMP_NUM_THREADS") or 0)}
    options |= {"compute_type": "int8"} if int8 else {}
    try:
        if (folder / "model.bin").exists():
            return ctranslate2.Translator(str(folder), **options)
        from lorelab.translation.export import export_ctranslate2
        from lorelab.translation.marian import import_marian

        model, positions = import_marian(folder)
        with tempfile.TemporaryDirectory() as converted:
            export_ctranslate2(model, pieces(subwords), positions, Path(converted))
            return ctranslate2.Translator(converted, **options)
    except (RuntimeError, FileNotFoundError, SafetensorError) as error:
        raise LorelabError(f"{folder} is damaged ({error}). Copy it again.") from None


class Translator:
    def __init__(self, folder: Path | str, int8: bool = False) -> None:
        """`folder` is a run's folder, or one of its exported models. `int8` is faster, and words
        some translations differently."""
        self.folder = folder = find_model(Path(folder))
        settings = read_json(folder / SETTINGS_FILE)
        check_format(folder / SETTINGS_FILE, settings["format"], FORMAT)
        text = TextProcessing(**settings["text"])
        self.source, self.target = (TextPipeline(text, code) for code in settings["languages"])
        self.decoding = Decoding(**settings["decoding"])
        self.longest = settings["max_source_length"]
        self.subwords = load_subwords(folder)
        self.model = load_model(folder, self.subwords, int8)

    def move_to_gpu(self, index: int) -> None:
        """CTranslate2 needs CUDA libraries of its own, and only a translation shows their lack."""
        try:
            model = ctranslate2.Translator(str(self.folder), device="cuda", device_index=index)
            model.translate_batch([[self.subwords.id_to_piece(MASK)]], max_decoding_length=2)
            self.model = model
        except (RuntimeError, ValueError) as error:
            log.warning("CTranslate2 cannot use the GPU (%s), so the CPU translates.", error)

    def translate(self, lines: Sequence[str]) -> list[str]:
        """Give one line out for each line in, empty and very long ones included."""
        return self.translate_by(self.search, lines)

    def translate_by(self, search: Callable[[Ids], Ids], lines: Sequence[str]) -> list[str]:
        parts = [self.parts(line) for line in lines]
        if long := sum(len(each) > 1 for each in parts):
            log.warning("%d lines over %d pieces were translated in parts.", long, self.longest)
        sources = [self.subwords.piece_to_id(part) for each in parts for part in each]
        texts = map(self.subwords.decode, search(sources))
        return [self.target.decode(" ".join(next(texts) for _ in each)) for each in parts]

    def search(self, sources: Ids) -> Ids:
        results = self.model.translate_batch(
            list(map(self.subwords.id_to_piece, sources)),
            beam_size=self.decoding.beam,
            length_penalty=1,
            max_input_length=0,
            max_decoding_length=self.decoding.max_length,
            max_batch_size=64,
            disable_unk=True,
            suppress_sequences=[[self.subwords.id_to_piece(i)] for i in (START, PAD, MASK)],
        )
        return [self.subwords.piece_to_id(result.hypotheses[0]) for result in results]

    def parts(self, line: str) -> list[list[str]]:
        rest = self.subwords.id_to_piece(self.subwords.encode(self.source.encode(clean(line))))
        parts = []
        while len(rest) > self.longest:
            word_starts = (i for i in range(self.longest, 0, -1) if rest[i].startswith("▁"))
            cut = next(word_starts, self.longest)
            parts.append(rest[:cut])
            rest = rest[cut:]
        return [*parts, rest] if rest else parts
