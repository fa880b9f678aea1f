"""The steps of the translation study. `grid.py` expands a setting into them."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from lorelab.artificial.step import FromLanguage
from lorelab.data.datasets import SPLITS, ParallelData, TextData
from lorelab.pipeline import step
from lorelab.pipeline.keeping import made_folders
from lorelab.pipeline.records import facts_of, known_fact
from lorelab.pipeline.step import label
from lorelab.pipeline.workload import ALL_GPUS, BASE_MINUTES, Needs, Workload, scoring_needs
from lorelab.stats.scores import best_of
from lorelab.translation import config, workload
from lorelab.tuning.steps import Tuned

SIDES = ("source", "target")
AS_IT_IS = "as it is"
COMET_BYTES, COMET_MB = 2_300_000_000, 12_000


class SelectPairs(step.Step):
    stage = "translation_data"
    function = "lorelab.translation.pairs:select_pairs"
    prepares_data = True
    source: step.Source[ParallelData]
    reverse: bool
    selection: config.Selection
    more: tuple[step.Source[ParallelData], ...] = ()
    weights: tuple[float, ...] = ()

    @property
    def languages(self) -> tuple[str, str]:
        first, second = self.source.dataset.languages
        return (second, first) if self.reverse else (first, second)

    @property
    def method(self) -> int:
        """At first, `reverse` drew other held-out pairs than the forward direction."""
        dataset = self.source.dataset
        return 2 if self.reverse and not (dataset.valid and dataset.test) else 1

    def text(self, split: str, side: str) -> Path:
        return self.folder / f"{split}.{side}"

    def products(self) -> list[Path]:
        return [self.text(split, side) for split in SPLITS for side in SIDES]


class Vocabulary(step.Step):
    stage = "translation_vocabulary"
    function = "lorelab.translation.vocabulary:build_vocabulary"
    prepares_data = True
    data: SelectPairs
    text: config.TextProcessing
    subwords: config.Subwords

    def array(self, split: str, side: str) -> Path:
        return self.folder / f"{split}.{side}"

    def products(self) -> list[Path]:
        arrays = [self.array(split, side) for split in ("train", "valid") for side in SIDES]
        files = [array / name for array in arrays for name in step.ARRAY_FILES]
        return [self.folder / "subwords.model", *files]

    @property
    def size(self) -> int:
        """The real size, or its ceiling until the vocabulary is built."""
        return known_fact(self, "size") or self.subwords.size

    def cites(self) -> set[str]:
        return super().cites() | ({"moses"} if self.text.moses else set())


class Corpus(step.Step):
    stage = "translation_corpus"
    prepares_data = disposable = True
    product_files = step.ARRAY_FILES
    has_words: ClassVar[bool] = True
    name: str = step.label()
    vocabulary: Vocabulary

    @property
    def has_pairs(self) -> bool:
        """Whether its sequences are sources and targets in turn."""
        return False

    @property
    def in_words(self) -> str:
        """What follows its name in the methods."""
        raise NotImplementedError

    @property
    def name_in_paper(self) -> str:
        """The paper's corpus that it is like, if any."""
        return ""

    def disk_bytes(self) -> int:
        return (2 * workload.PIECES_PER_SENTENCE + 8) * (
            known_fact(self, "sentences") or workload.SENTENCES
        )


class TextCorpus(Corpus):
    function = "lorelab.translation.corpora:build_text_corpus"
    data: SelectPairs
    source: step.Source[TextData]
    side: str
    sentences: int

    @property
    def in_words(self) -> str:
        return f"is running text of the data set {self.source.name}"

    @property
    def name_in_paper(self) -> str:
        return "english" if self.side == "source" else "german"


class SideCorpus(Corpus):
    function = "lorelab.translation.corpora:build_side_corpus"
    side: str

    @property
    def in_words(self) -> str:
        return f"is the {self.side} side of the training pairs"


class ShuffledCorpus(Corpus):
    function = "lorelab.translation.corpora:build_shuffled_corpus"
    name_in_paper = "english_shuf"
    original: Corpus
    seed: int

    @property
    def in_words(self) -> str:
        return f"has the pieces of {self.original.name} in random order"


class SplicedCorpus(Corpus):
    function = "lorelab.translation.corpora:build_spliced_corpus"
    has_pairs = True
    citations = ("splice",)
    jump: float
    copies: float = 0.0
    lengthen: float = 0.0
    both_ways: bool = False
    sentences: int
    seed: int

    @property
    def in_words(self) -> str:
        return (
            f"has {self.sentences:,} pairs that were joined from aligned phrases of the training "
            "pairs, after He et al. (2023)" + ", half of them turned around" * self.both_ways
        )


class BackTranslatedCorpus(TextCorpus):
    function = "lorelab.translation.back_translation:build_back_translated_corpus"
    has_pairs, name_in_paper = True, ""
    citations = ("back_translation",)
    disposable = False
    translator: "Pretrain"
    others: Corpus

    @property
    def in_words(self) -> str:
        return f"is {self.source.name}, back-translated by the model of {self.others.name}"

    def needs(self, gpus: int, cpus: int) -> Needs:
        needs = scoring_needs(self.translator.weights, 0, cpus)
        return replace(needs, minutes=needs.minutes + self.sentences // (5000 * cpus))


class ArtificialCorpus(Corpus, FromLanguage):
    function = "lorelab.translation.corpora:build_artificial_corpus"
    has_words = False
    lengths: Corpus | None
    sentences: int | None

    @property
    def has_pairs(self) -> bool:
        return self.parallel

    @property
    def in_words(self) -> str:
        return f"is in the artificial language {self.language}"

    @property
    def name_in_paper(self) -> str:
        return self.language


class CorpusStatistics(step.Step):
    """What the tables and figures show of a corpus, so that they need not read it."""

    stage = "translation_statistics"
    function = "lorelab.translation.statistics:describe_corpus"
    corpus: Corpus
    vocabulary: Vocabulary


class Training(step.ExternalStep):
    result_files = ("log.jsonl",)
    product_files = ("model.safetensors",)
    setting: str
    recipe: str
    vocabulary: Vocabulary
    shape: config.TransformerShape
    seed: int
    engine: config.Engine = "torch"

    @property
    def tool(self) -> str | None:
        return None if self.engine == "torch" else self.engine

    @property
    def weights(self) -> Path:
        return self.products()[0]


class Pretrain(Training):
    stage = "translation_pretrain"
    function = "lorelab.translation.train:pretrain"
    corpus: Corpus
    objective: config.Objective | Literal["translation"]
    training: config.CorpusTraining
    start: "Pretrain | None" = None

    @property
    def corpus_name(self) -> str:
        return self.corpus.name

    @property
    def origin(self) -> str:
        return f"after pre-training as {self.recipe}"

    @property
    def most_gpus(self) -> int:
        return 1 if self.tool else ALL_GPUS

    def workload(self) -> Workload:
        tokens, predicted = self.training.most_tokens, workload.predicted_share(self.objective)
        return workload.transformer_workload(self.shape, self.vocabulary.size, tokens, predicted)

    def cites(self) -> set[str]:
        return super().cites() | {self.objective, "paired_test"}


class Scratch(step.Nothing):
    """The start from random weights. Like every start, it describes itself for the tables."""

    corpus_name = objective = "none"
    origin, seed = "from scratch", ""

    def __reduce__(self) -> str:
        """Stay the one `SCRATCH` when Snakemake pickles a step for its job."""
        return "SCRATCH"


SCRATCH = Scratch()


class Parent(step.Step):
    """Another run's model, with a row for each piece of this setting's vocabulary."""

    stage = "translation_parent"
    function = "lorelab.translation.parent:adopt_parent"
    product_files = ("model.safetensors",)
    citations = ("parent",)
    objective, seed = "parent", ""
    corpus_name: str = label()
    model: step.Source[Path]
    vocabulary: Vocabulary

    @property
    def origin(self) -> str:
        return f"after those of the parent model {self.corpus_name}"

    @property
    def weights(self) -> Path:
        return self.products()[0]


Start = Scratch | Pretrain | Parent


class Train(Training, Tuned):
    stage = "translation_train"
    function = "lorelab.translation.train:train_on_pairs"
    citations = ("training",)
    disposable = True
    tried_fields = ("vocabulary", "shape", "start", "training")
    start: Start
    training: config.PairTraining
    transferred: tuple[str, ...] = config.COMPONENTS
    frozen: tuple[str, ...] = ()
    share: float = 1.0
    """Of the training pairs."""
    control: str = label("")
    """What sets it apart, if it is a further run from scratch."""

    @property
    def copied(self) -> tuple[str, ...]:
        """The components that it takes from its start."""
        return () if self.start is SCRATCH else self.transferred

    def workload(self) -> Workload:
        tokens = self.training.most_tokens
        if self.training.patience:
            chosen = self.vocabulary.data.selection.train or workload.PAIRS
            pairs = known_fact(self.vocabulary, "training_pairs") or chosen
            tokens = min(
                tokens, workload.EPOCHS_TO_EARLY_STOP * pairs * workload.PIECES_PER_SENTENCE
            )
        return workload.transformer_workload(self.shape, self.vocabulary.size, tokens, 1)

    def factors(self) -> dict[str, Any]:
        """Describe the run, in the spellings of the published scores."""
        return {
            "corpus": self.start.corpus_name,
            "objective": self.start.objective,
            "transferred": "+".join(self.copied) or "none",
            "frozen": "+".join(self.frozen) or "none",
            "engine": self.engine,
            "pretrain_seed": self.start.seed,
            "seed": self.seed,
        }


class Scored(step.Step):
    """A step that leaves translations and their scores."""

    result_files: ClassVar[tuple[str, ...]] = (
        "scores.csv",
        "valid.hyp",
        "test.hyp",
        step.ITEM_COUNTS,
    )
    splits: ClassVar[tuple[str, ...]] = step.SCORED_SPLITS
    setting: str
    recipe: str
    data: SelectPairs
    text: config.TextProcessing
    scoring: config.Scoring

    @property
    def labels(self) -> tuple[str, str]:
        """What the tables show as its pre-training corpus and objective."""
        raise NotImplementedError


class Evaluate(Scored, step.ExternalStep):
    stage = "translation_evaluate"
    function = "lorelab.translation.evaluate:evaluate"
    disposable = True
    vocabulary: Vocabulary
    trained: Train
    decoding: config.Decoding

    @property
    def labels(self) -> tuple[str, str]:
        start = self.trained.start
        scratch = f"none ({self.trained.control or 'scratch'})"
        return (scratch, "–") if start is SCRATCH else (start.corpus_name, start.objective)

    @property
    def tool(self) -> str | None:
        return self.trained.tool

    def model_folders(self) -> list[Path]:
        return [self.folder / "model"] + [self.folder / "transformers"] * (not self.text.moses)

    def disk_bytes(self) -> int:
        return self.trained.disk_bytes() * (1 if self.text.moses else 2)

    def needs(self, gpus: int, cpus: int) -> Needs:
        return scoring_needs(self.trained.weights, gpus, cpus)


class CopySource(Scored):
    stage = "translation_copy"
    function = "lorelab.translation.scoring:score_copy"
    labels = "copy the source", "–"


class OtherSystem(Scored):
    stage = "translation_system"
    function = "lorelab.translation.scoring:score_system"
    result_files = ("scores.csv", "test.hyp", step.ITEM_COUNTS)
    splits = ("test",)
    file: step.Source[Path]

    @property
    def labels(self) -> tuple[str, str]:
        return self.recipe, "another system"


class ParentAsItIs(Scored):
    stage = "translation_as_it_is"
    function = "lorelab.translation.parent:score_parent"
    parent: step.Source[Path]

    @property
    def labels(self) -> tuple[str, str]:
        return self.recipe.partition(".")[0], AS_IT_IS


class BestTranslator(step.Step):
    stage = "translation_best"
    function = "lorelab.translation.best_model:keep_best"
    result_files = Scored.result_files
    runs: tuple[Scored, ...]

    def model_folders(self) -> list[Path]:
        return made_folders(self, "model", "transformers")

    def cards(self) -> dict[Path, step.Step]:
        return dict.fromkeys(super().cards(), best_of(self.runs) or self)


class DownloadComet(step.Step):
    stage = "download_comet"
    function = "lorelab.translation.comet:download_comet"
    downloads = True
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

    def disk_bytes(self) -> int:
        return 0 if self.content else COMET_BYTES


class Comet(step.ExternalStep):
    stage = "comet_score"
    function = "lorelab.translation.comet:score_comet"
    result_files = ("scores.csv", step.ITEM_COUNTS)
    tool = "comet"
    most_gpus = 1
    scored: Scored
    data: SelectPairs
    model: DownloadComet

    def needs(self, gpus: int, cpus: int) -> Needs:
        return Needs(min(gpus, 1), cpus, COMET_MB, BASE_MINUTES if gpus else 8 * BASE_MINUTES)


def pairs_trained_on(run: Train) -> int:
    """The first release trained on all that fit the length limit, and did not record that."""
    return facts_of(run).get("training_pairs") or facts_of(run.vocabulary)["training_pairs"]
