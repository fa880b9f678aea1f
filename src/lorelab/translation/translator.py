"""Raw text to raw text with an exported model. A CTranslate2 model of ours needs no torch."""

import logging
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import ctranslate2
import regex

from lorelab.data.model_files import damage_to, read_model_json, require
from lorelab.data.readers import clean
from lorelab.errors import LorelabError
from lorelab.tokens.placeholders import PLACEHOLDERS, has_placeholders
from lorelab.translation.decode.glossary import Glossary
from lorelab.translation.decode.guarded_search import (
    DIGIT,
    SYMBOL,
    Constraints,
    GuardedSearch,
    Hypothesis,
)
from lorelab.translation.decode.guards import Reader
from lorelab.translation.decode.loops import FEWEST_PIECES
from lorelab.translation.decode.results import Translation
from lorelab.translation.decode.settings import Decoding
from lorelab.translation.decode.tokenizer import SentencePieceTokenizer
from lorelab.translation.export.model_folder import model_in, read_settings

# Sources whose lengths differ by less than this factor are searched with the same limits.
LENGTH_STEP = 1.2
MOST_GROWTH, SPARE_PIECES = 2.0, 10
# A piece such as `</s>` or `<0x41>` is not the text that its name spells.
SPECIAL = regex.compile("<.+>")
log = logging.getLogger(__name__)


class Pieces(Protocol):
    prefix: list[str]
    """What each translation starts with, such as a language's tag."""
    suppressed: list[str]

    def encode(self, text: str) -> list[str]: ...

    def knows(self, text: str) -> bool: ...

    def framed(self, pieces: list[str]) -> list[str]: ...

    def decode(self, parts: list[list[str]]) -> str: ...


class Fitted(NamedTuple):
    least_length: float = 0.0
    """A share of the length that the training pairs suggest for a source."""
    repetition_penalty: float = 1.0


Found = tuple[list[str], float]
Search = Callable[[list[list[str]]], list[Found]]


class Translator:
    def __init__(
        self,
        folder: Path | str,
        int8: bool = False,
        guards: bool | None = None,
        glossary: Glossary | None = None,
        workers: int = 1,
    ) -> None:
        """`folder` is `best/`, a run's folder, or one of its exported models. `int8` is faster, and
        words some translations differently. `guards` overrides the run's `decoding.guards`, and a
        `glossary` turns them on. `workers` is how many threads may translate at the same time."""
        found = model_in(Path(folder))
        if glossary and guards is False:
            raise LorelabError("A glossary needs the guards. Leave out one or the other.")
        self.folder, self.settings = found, read_settings(found)
        with damage_to(found):
            self.decoding = Decoding(**self.settings["decoding"])
            self.longest = self.settings["max_source_length"]
            self.fitted = Fitted(**self.settings["fitted"])
            self.pieces = load_pieces(found, self.settings)
            self.model, self.vocabulary = load_model(found, self.settings, int8, workers)
            if isinstance(self.pieces, SentencePieceTokenizer):
                require(self.pieces.names == self.vocabulary, "its pieces are another model's")
        self.guards = self.decoding.guards or bool(glossary) if guards is None else guards
        self.placeholders = list(PLACEHOLDERS) if has_placeholders(self.vocabulary) else []
        self.glossary, encode = glossary, self.pieces.encode
        self.reader = Reader(
            lru_cache(100_000)(self.pieces.knows),
            lambda text: len(encode(text)),
            {word.lower(): word for word in self.settings["spellings"]},
            bool(self.placeholders),
            set(self.settings["lower_case"]),
        )

    def move_to_gpu(self, index: int) -> None:
        """CTranslate2 needs CUDA libraries of its own, and only a translation shows their lack."""
        try:
            model = ctranslate2.Translator(str(self.folder), device="cuda", device_index=index)
            model.translate_batch([self.pieces.suppressed[:1]], max_decoding_length=2)
            self.model = model
        except (RuntimeError, ValueError) as error:
            log.warning("CTranslate2 cannot use the GPU (%s), so the CPU translates.", error)

    def translate(self, lines: Sequence[str]) -> list[str]:
        """Give one line out for each line in, empty and very long ones included."""
        return [each.text for each in self.translate_with_confidence(lines)]

    def translate_with_confidence(
        self, lines: Sequence[str], guards: bool | None = None
    ) -> list[Translation]:
        """`guards` overrides the translator's own for this call."""
        if self.guards if guards is None else guards:
            return GuardedSearch(self.hypotheses, self.reader, self.glossary).translate(lines)
        return self.translate_by(self.search, lines)

    def translate_by(self, search: Search, lines: Sequence[str]) -> list[Translation]:
        parts = self.parts_of(lines)
        results = iter(search([part for each in parts for part in each]))
        found = (self.hypothesis([next(results) for _ in each]) for each in parts)
        return [Translation(each.text, each.confidence) for each in found]

    def hypotheses(self, texts: list[str], constraints: Constraints) -> list[Iterator[Hypothesis]]:
        """Return the whole beam for each text. A hypothesis is spelled out when it is asked for."""
        options: dict[str, Any] = {"num_hypotheses": self.decoding.beam}
        if constraints.no_repeats_of:
            options["no_repeat_ngram_size"] = constraints.no_repeats_of
        if constraints.no_repeats_of == FEWEST_PIECES:
            options["repetition_penalty"] = 1.2
        never = self.symbols if constraints.no_symbols else []
        never = never + self.digits if constraints.no_digits else never
        parts = self.parts_of(texts, warn=not constraints.no_repeats_of)
        results = iter(self.beams([p for each in parts for p in each], True, never, **options))
        beams = ([next(results) for _ in each] for each in parts)
        return [map(self.hypothesis, zip(*own, strict=False) if own else [()]) for own in beams]

    def hypothesis(self, parts: Sequence[Found]) -> Hypothesis:
        return Hypothesis(
            self.pieces.decode([pieces for pieces, _ in parts]),
            math.exp(min((score for _, score in parts), default=0)),
            sum(len(pieces) for pieces, _ in parts),
        )

    @cached_property
    def symbols(self) -> list[str]:
        return [p for p in self.vocabulary if SYMBOL.search(p) and not SPECIAL.fullmatch(p)]

    @cached_property
    def digits(self) -> list[str]:
        return [p for p in self.vocabulary if DIGIT.search(p) and not SPECIAL.fullmatch(p)]

    def search(self, sources: list[list[str]]) -> list[Found]:
        return [beam[0] for beam in self.beams(sources, False, self.placeholders)]

    def beams(
        self, sources: list[list[str]], capped: bool, never: list[str], **options: Any
    ) -> list[list[Found]]:
        """Search without the pieces `never`. If `capped`, stop at about twice the usual length."""
        groups: dict[tuple[int, int], list[int]] = {}
        for i, source in enumerate(sources):
            groups.setdefault(self.limits(len(source), capped), []).append(i)
        prefix, found = self.pieces.prefix, {}
        options.setdefault("repetition_penalty", self.fitted.repetition_penalty)
        for (least, most), members in groups.items():
            results = self.model.translate_batch(
                [self.pieces.framed(sources[i]) for i in members],
                [prefix] * len(members) if prefix else None,
                beam_size=self.decoding.beam,
                length_penalty=1,
                max_input_length=0,
                min_decoding_length=least + len(prefix),
                max_decoding_length=most + len(prefix),
                max_batch_size=64,
                disable_unk=True,
                suppress_sequences=[[piece] for piece in self.pieces.suppressed + never],
                return_scores=True,
                **options,
            )
            for i, result in zip(members, results, strict=True):
                beam = zip(result.hypotheses, result.scores, strict=True)
                found[i] = [(pieces[len(prefix) :], score) for pieces, score in beam]
        return [found[i] for i in range(len(sources))]

    def limits(self, length: int, capped: bool) -> tuple[int, int]:
        """Return the fewest and the most pieces for the translation of a source this long."""
        most, ratio = self.decoding.max_length, self.settings["length_ratio"]
        usual = ratio * LENGTH_STEP ** round(math.log(length, LENGTH_STEP))
        if capped:
            most = min(most, round(MOST_GROWTH * usual) + SPARE_PIECES)
        return min(most, max(1, int(self.fitted.least_length * usual))), most

    def parts_of(self, lines: Sequence[str], warn: bool = True) -> list[list[list[str]]]:
        parts = [self.parts(line) for line in lines]
        if warn and (long := sum(len(each) > 1 for each in parts)):
            log.warning("%d lines over %d pieces were translated in parts.", long, self.longest)
        return parts

    def parts(self, line: str) -> list[list[str]]:
        pieces, parts, start = self.pieces.encode(clean(line)), [], 0
        while len(pieces) > (end := start + self.longest):
            cut = next((i for i in range(end, start, -1) if pieces[i][0] in "▁ "), end)
            parts.append(pieces[start:cut])
            start = cut
        return [*parts, pieces[start:]] if pieces else parts


def load_pieces(folder: Path, settings: dict[str, Any]) -> Pieces:
    if not settings["frame"]:
        return SentencePieceTokenizer(folder, settings)
    from lorelab.translation.models.huggingface.tokenizer import (
        Frame,
        HuggingFaceTokenizer,
        load_tokenizer,
    )

    return HuggingFaceTokenizer(load_tokenizer(folder), Frame(**settings["frame"]))


def load_model(
    folder: Path, settings: dict[str, Any], int8: bool, workers: int
) -> tuple[ctranslate2.Translator, list[str]]:
    """Return the model, and the pieces that it can write."""
    if not (folder / "model.bin").exists():
        with tempfile.TemporaryDirectory() as converted:
            convert(folder, settings, Path(converted))
            return load_model(Path(converted), settings, int8, workers)
    threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
    if workers > 1:
        threads = max(1, (threads or os.cpu_count() or 1) // workers)
    compute_type = "int8" if int8 else "default"
    model = ctranslate2.Translator(
        str(folder), compute_type=compute_type, inter_threads=workers, intra_threads=threads
    )
    shared, own = folder / "shared_vocabulary.json", folder / "target_vocabulary.json"
    return model, read_model_json(shared if shared.exists() else own)


def convert(folder: Path, settings: dict[str, Any], target: Path) -> None:
    """Turn a `transformers/` folder into a CTranslate2 model."""
    if settings["frame"]:
        from lorelab.translation.export.huggingface import export_pretrained
        from lorelab.translation.models.huggingface.tokenizer import Frame

        return export_pretrained(folder, Frame(**settings["frame"]), target)
    from lorelab.tokens.subwords import load_subwords, pieces
    from lorelab.translation.export.ctranslate2 import export_ctranslate2
    from lorelab.translation.export.marian import import_marian

    model, positions = import_marian(folder)
    return export_ctranslate2(model, pieces(load_subwords(folder)), positions, target)
