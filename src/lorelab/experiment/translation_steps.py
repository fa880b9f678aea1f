"""The steps of the translation study. `translation_grid.py` expands a setting into them."""

from pathlib import Path
from typing import Any, Literal

from lorelab.experiment.artificial import FromLanguage
from lorelab.experiment.datasets import SPLITS, ParallelData, TextData
from lorelab.experiment.step import ARRAY_FILES, ITEM_COUNTS, Source, Step, step
from lorelab.experiment.translation_config import (
    COMPONENTS,
    CorpusTraining,
    Decoding,
    Engine,
    Objective,
    PairTraining,
    Scoring,
    Selection,
    Subwords,
    TextProcessing,
    TransformerShape,
)

SIDES = ("source", "target")


@step
class SelectPairs(Step):
    stage = "translation_data"
    source: Source[ParallelData]
    reverse: bool
    selection: Selection

    @property
    def languages(self) -> tuple[str, str]:
        first, second = self.source.dataset.languages
        return (second, first) if self.reverse else (first, second)

    def text(self, split: str, side: str) -> Path:
        return self.folder / f"{split}.{side}"

    def products(self) -> list[Path]:
        return [self.text(split, side) for split in SPLITS for side in SIDES]


@step
class Vocabulary(Step):
    stage = "translation_vocabulary"
    data: SelectPairs
    text: TextProcessing
    subwords: Subwords

    def array(self, split: str, side: str) -> Path:
        return self.folder / f"{split}.{side}"

    def products(self) -> list[Path]:
        arrays = [self.array(split, side) for split in ("train", "valid") for side in SIDES]
        files = [array / name for array in arrays for name in ARRAY_FILES]
        return [self.folder / "subwords.model", *files]


@step
class Corpus(Step):
    stage = "translation_corpus"
    vocabulary: Vocabulary

    @property
    def has_pairs(self) -> bool:
        return isinstance(self, SplicedCorpus) or (isinstance(self, FromLanguage) and self.parallel)

    def products(self) -> list[Path]:
        return [self.folder / name for name in ARRAY_FILES]


@step
class TextCorpus(Corpus):
    data: SelectPairs
    source: Source[TextData]
    side: str
    sentences: int


@step
class SideCorpus(Corpus):
    side: str


@step
class ShuffledCorpus(Corpus):
    original: Corpus
    seed: int


@step
class SplicedCorpus(Corpus):
    jump: float
    copies: float = 0.0
    sentences: int
    seed: int


@step
class ArtificialCorpus(Corpus, FromLanguage):
    lengths: Corpus | None
    sentences: int | None


@step
class CorpusStatistics(Step):
    """What the tables and figures show of a corpus, so that they need not read it."""

    stage = "translation_statistics"
    corpus: Corpus
    vocabulary: Vocabulary


@step
class Training(Step):
    setting: str
    recipe: str
    vocabulary: Vocabulary
    shape: TransformerShape
    seed: int
    engine: Engine = "torch"

    @property
    def tool(self) -> str | None:
        return None if self.engine == "torch" else self.engine

    @property
    def weights(self) -> Path:
        return self.folder / "model.safetensors"

    def results(self) -> list[Path]:
        return [self.folder / "log.jsonl"]

    def products(self) -> list[Path]:
        return [self.weights]


@step
class Pretrain(Training):
    stage = "translation_pretrain"
    corpus: Corpus
    objective: Objective | Literal["translation"]
    training: CorpusTraining


@step
class Train(Training):
    stage = "translation_train"
    start: Pretrain | None
    training: PairTraining
    transferred: tuple[str, ...] = COMPONENTS
    frozen: tuple[str, ...] = ()

    def factors(self) -> dict[str, Any]:
        """The run's description, in the spellings of the published scores."""
        start = self.start
        return {
            "corpus": start.corpus.folder.name if start else "none",
            "objective": start.objective if start else "none",
            "transferred": "+".join(self.transferred) if start else "none",
            "frozen": "+".join(self.frozen) or "none",
            "engine": self.engine,
            "pretrain_seed": start.seed if start else "",
            "seed": self.seed,
        }


@step
class Scored(Step):
    """A step that leaves translations and their scores."""

    setting: str
    recipe: str
    data: SelectPairs
    text: TextProcessing
    scoring: Scoring

    def results(self) -> list[Path]:
        return [self.folder / name for name in ("scores.csv", "valid.hyp", "test.hyp", ITEM_COUNTS)]


@step
class Evaluate(Scored):
    stage = "translation_evaluate"
    vocabulary: Vocabulary
    trained: Train
    decoding: Decoding

    @property
    def tool(self) -> str | None:
        return self.trained.tool


@step
class CopySource(Scored):
    stage = "translation_copy"


@step
class DownloadComet(Step):
    stage = "download_comet"
    name: str
    content: str | None
    """The checksum of the user's folder, or None for a model of the hub."""

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoints" / "model.ckpt"

    @property
    def hub_cache(self) -> Path:
        """Holds the tokenizer and the config of the encoder, which COMET looks up as it loads."""
        return self.folder / "hub_cache"

    def products(self) -> list[Path]:
        return [self.checkpoint, self.folder / "hparams.yaml", self.hub_cache]


@step
class Comet(Step):
    stage = "comet_score"
    scored: Scored
    data: SelectPairs
    model: DownloadComet

    @property
    def tool(self) -> str:
        return "comet"

    def results(self) -> list[Path]:
        return [self.folder / "scores.csv", self.folder / ITEM_COUNTS]
