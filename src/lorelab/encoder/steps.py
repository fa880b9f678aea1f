"""The steps of the encoder study. `grid.py` expands a language into them."""

import json
from pathlib import Path
from typing import Any, ClassVar

from lorelab.artificial.step import FromLanguage
from lorelab.data.datasets import SPLITS, TaskData, TextData
from lorelab.data.hub import HubModel
from lorelab.encoder import compute, config
from lorelab.pipeline.keeping import made_folders
from lorelab.pipeline.pending import is_finished, lost_model_files
from lorelab.pipeline.records import known_fact, required_record
from lorelab.pipeline.step import (
    ARRAY_FILES,
    ITEM_COUNTS,
    ExternalStep,
    Source,
    Step,
    folder_of,
    label,
)
from lorelab.pipeline.workload import (
    ALL_GPUS,
    BASE_MB,
    BASE_MINUTES,
    LONGEST_MINUTES,
    Needs,
    Workload,
    scoring_needs,
)
from lorelab.reporting.steps import Summary
from lorelab.stats.scores import best_of
from lorelab.tokens.subwords import PIECES_PER_WORD
from lorelab.tuning.steps import Tuned

TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
DOCUMENT_FILES = [
    f"{split}/{name}" for split in ("train", "held_out") for name in (*ARRAY_FILES, "documents.npy")
]
FACTORS = ("language", "task", "model", "corpus_words", "steps", "seed")


def factors(*values: str | int | None) -> dict[str, Any]:
    """Describe a run, in the columns of the published scores."""
    return {name: "" if v is None else v for name, v in zip(FACTORS, values, strict=True)}


class SelectExamples(Step):
    stage = "encoder_task_data"
    function = "lorelab.encoder.examples:select_examples"
    prepares_data = True
    language: str = label()
    task: str = label()
    source: Source[TaskData]
    selection: config.TaskSelection

    def examples(self, split: str) -> Path:
        return self.folder / f"{split}.jsonl"

    def products(self) -> list[Path]:
        return [self.examples(split) for split in SPLITS]

    def training_pieces(self) -> int:
        if words := known_fact(self, "training_words"):
            return round(words * PIECES_PER_WORD)
        examples = (known_fact(self, "examples") or {}).get("train") or self.selection.train
        return (examples or compute.EXAMPLES) * compute.PIECES_PER_EXAMPLE


class FindOverlap(Step):
    stage = "encoder_overlap"
    function = "lorelab.encoder.overlap:find_overlap"
    prepares_data = True
    result_files = ("found.json",)
    sources: tuple[Source[TextData], ...]
    names: tuple[str, ...]
    tasks: tuple[SelectExamples, ...]
    remove: bool

    @property
    def found(self) -> Path:
        return self.results()[0]


class Exclusions(Step):
    """The tasks' passages to keep out of the corpora, as they are when these are first drawn.
    A task that comes later must not cost all pre-training, so `leaks.py` only warns of it."""

    stage = "encoder_exclusions"
    function = "lorelab.encoder.overlap:fix_exclusions"
    order_only = ("overlap",)
    result_files = ("excluded.json",)
    sources: tuple[Source[TextData], ...]
    overlap: FindOverlap | None

    @property
    def excluded(self) -> Path:
        return self.results()[0]


class ShuffleDocuments(Step):
    """The one shuffle of a language's documents, and its held-out set."""

    stage = "encoder_shuffle"
    function = "lorelab.encoder.documents:shuffle_documents"
    prepares_data = True
    product_files = ("held_out.txt", "order.npy")
    language: str = label()
    sources: tuple[Source[TextData], ...]
    shares: tuple[float, ...]
    """Empty when the sources are pooled."""
    held_out_source: Source[TextData] | None
    sampling: config.Sampling
    exclusions: Exclusions | None

    @property
    def held_out(self) -> Path:
        return self.products()[0]

    @property
    def order(self) -> Path:
        return self.products()[1]


class SampleCorpus(Step):
    stage = "encoder_data"
    function = "lorelab.encoder.documents:sample_corpus"
    prepares_data = disposable = True
    product_files = ("train.txt",)
    shuffle: ShuffleDocuments
    sources: tuple[Source[TextData], ...]
    words: int

    @property
    def text(self) -> Path:
        return self.products()[0]

    def disk_bytes(self) -> int:
        return (compute.CHARACTERS_PER_WORD + 4) * self.words  # as text, and as pieces


class EncoderVocabulary(Step):
    stage = "encoder_vocabulary"
    function = "lorelab.encoder.vocabulary:build_vocabulary"
    prepares_data = True
    product_files = ("subwords.model", *TOKENIZER_FILES, *DOCUMENT_FILES)
    corpus: SampleCorpus
    shuffle: ShuffleDocuments
    unigram: config.Unigram

    @property
    def size(self) -> int:
        """The real size, or its ceiling until the vocabulary is built."""
        return known_fact(self, "size") or self.unigram.size


class ArtificialText(FromLanguage):
    stage = "encoder_artificial"
    function = "lorelab.encoder.artificial:build_artificial_text"
    product_files = (*ARRAY_FILES, "documents.npy")
    vocabulary: EncoderVocabulary
    sentences: int
    tokens: int
    """Fewer sentences will do if they hold this many."""


class PretrainBert(Step):
    stage = "encoder_pretrain"
    function = "lorelab.encoder.pretrain:pretrain"
    result_files = ("log.jsonl",)
    most_gpus = ALL_GPUS
    citations = ("training",)
    language: str
    model: str
    vocabulary: EncoderVocabulary
    shape: config.BertShape
    training: config.BertTraining
    artificial: ArtificialText | None = None
    artificial_updates: int = 0

    @property
    def method(self) -> int:
        """At first, Muon also trained the heads."""
        return 2 if self.training.optimiser == "muon" else 1

    @property
    def words(self) -> int:
        return self.vocabulary.corpus.words

    def factors(self) -> dict[str, Any]:
        training = self.training
        return factors(
            self.language, "mlm", self.model, self.words, training.updates, training.seed
        )

    def weights(self, update: int) -> Path:
        return self.folder / f"step{update}.safetensors"

    def products(self) -> list[Path]:
        return [self.weights(update) for update in self.training.kept_updates()]

    def workload(self) -> Workload:
        return compute.bert_workload(self.shape, self.training, self.vocabulary.size)

    def disk_bytes(self) -> int:
        return self.workload().weight_bytes * len(self.training.kept_updates())

    def cites(self) -> set[str]:
        return super().cites() | {self.shape.architecture}


class ModelFolder(Step):
    """A step whose folder is a Hugging Face model."""

    product_files: ClassVar[tuple[str, ...]] = (
        "config.json",
        "model.safetensors",
        *TOKENIZER_FILES,
    )

    def size(self) -> tuple[config.BertShape, int]:
        """Return the model's shape, and its number of pieces."""
        return compute.OUTSIDE_SIZE


class Checkpoint(ModelFolder):
    stage = "encoder_checkpoint"
    function = "lorelab.encoder.checkpoints:publish_checkpoint"
    result_files = ("scores.csv",)
    pretrained: PretrainBert
    vocabulary: EncoderVocabulary
    update: int

    def factors(self) -> dict[str, Any]:
        return self.pretrained.factors() | {"steps": self.update}

    def model_folders(self) -> list[Path]:
        return [self.folder]

    def size(self) -> tuple[config.BertShape, int]:
        return self.pretrained.shape, self.vocabulary.size

    def needs(self, gpus: int, cpus: int) -> Needs:
        return scoring_needs(self.pretrained.weights(self.update), gpus, cpus)


class Untrained(ModelFolder):
    """The weights from which pre-training starts."""

    stage = "encoder_untrained"
    function = "lorelab.encoder.checkpoints:publish_untrained"
    vocabulary: EncoderVocabulary
    shape: config.BertShape
    length: int
    positions: str
    seed: int

    def size(self) -> tuple[config.BertShape, int]:
        return self.shape, self.vocabulary.size


class DownloadModel(ModelFolder, HubModel):
    stage = "download_model"
    function = "lorelab.encoder.hub:download_model"
    with_head: bool = False
    """Whether to keep the head that predicts masked pieces."""

    def disk_bytes(self) -> int:
        return 4 * compute.count_parameters(*self.size(), 512).total

    def cites(self) -> set[str]:
        return {"mbert" if self.name == config.MBERT else self.name}


class TrimModel(ModelFolder):
    """A pretrained encoder with a vocabulary for one language, and the text in its pieces."""

    stage = "encoder_trim"
    function = "lorelab.encoder.trimming:trim_model"
    product_files = (*ModelFolder.product_files, *DOCUMENT_FILES)
    original: DownloadModel | Source[Path]
    corpus: SampleCorpus
    shuffle: ShuffleDocuments
    spare_pieces: int

    def size(self) -> tuple[config.BertShape, int]:
        return compute.OUTSIDE_SIZE[0], known_fact(self, "size") or 2 * self.spare_pieces

    def disk_bytes(self) -> int:
        return 4 * compute.count_parameters(*self.size(), 512).total

    def needs(self, gpus: int, cpus: int) -> Needs:
        return scoring_needs(folder_of(self.original) / "model.safetensors", 0, 1)


class AdaptModel(ModelFolder):
    stage = "encoder_adapt"
    function = "lorelab.encoder.adaptation:adapt"
    result_files = ("log.jsonl",)
    most_gpus = ALL_GPUS
    citations = ("training",)
    language: str = label()
    model: str = label()
    trimmed: TrimModel
    adaptation: config.Adaptation

    def size(self) -> tuple[config.BertShape, int]:
        return self.trimmed.size()

    def workload(self) -> Workload:
        shape, pieces = self.size()
        return compute.bert_workload(shape, self.adaptation.as_pretraining(), pieces)


class WordVectors(Step):
    stage = "encoder_vectors"
    function = "lorelab.encoder.simple.vectors:learn_vectors"
    product_files = ("vectors.npz",)
    corpus: SampleCorpus


class TaskRun(Step):
    """A step that leaves predictions for a task, and their scores."""

    result_files = ("scores.csv", ITEM_COUNTS)
    is_floor: ClassVar[bool] = False
    """Whether it needs no model."""
    language: str
    task: str
    model: str
    words: int | None = None
    update: int | None = None
    seed: int | None = None
    data: SelectExamples

    def factors(self) -> dict[str, Any]:
        return factors(self.language, self.task, self.model, self.words, self.update, self.seed)

    @property
    def is_simple(self) -> bool:
        """Whether it is the baseline that learns in seconds, from the examples alone."""
        return False


class Finetune(TaskRun, Tuned):
    stage = "encoder_finetune"
    function = "lorelab.encoder.finetune:finetune"
    disposable = True
    tried_fields = ("start", "finetuning")
    start: ModelFolder | Source[Path]
    finetuning: config.Finetuning

    @property
    def method(self) -> int:
        """At first, Muon also trained the heads."""
        return 2 if self.finetuning.optimiser == "muon" else 1

    def model_folders(self) -> list[Path]:
        return [self.folder / "model"] * self.finetuning.keep_weights

    def workload(self) -> Workload:
        size = compute.OUTSIDE_SIZE if isinstance(self.start, Source) else self.start.size()
        tokens = self.finetuning.epochs * self.data.training_pieces()
        return compute.finetuning_workload(
            *size, min(tokens, self.finetuning.most_pieces or tokens)
        )

    def disk_bytes(self) -> int:
        return self.workload().weight_bytes * self.finetuning.keep_weights

    def cites(self) -> set[str]:
        return super().cites().union({"training", "paired_test"}, *(s.cites() for s in self.needed))


class Simple(TaskRun):
    """A CRF for tags, or a linear model for texts."""

    stage = "encoder_simple"
    function = "lorelab.encoder.simple.training:train_simple"
    vectors: WordVectors | None = None

    @property
    def is_simple(self) -> bool:
        return not self.vectors

    def model_folders(self) -> list[Path]:
        return [self.folder / "model"]

    def cites(self) -> set[str]:
        return {"crf" if self.data.source.dataset.kind == "tagging" else "linear"}


class BestModel(Step):
    """`model/` is the best network. `simple/` is there only if a simple model beats it."""

    stage = "encoder_best"
    function = "lorelab.encoder.best_model:keep_best"
    result_files = TaskRun.result_files
    runs: tuple[Finetune, ...]
    # What it takes to train the best run again, if that has not kept its weights.
    starts: tuple[Step | Source[Path], ...]
    data: SelectExamples
    simple: tuple[Simple, ...]

    def winner(self) -> TaskRun | None:
        """Return the best run on validation data. Of equals, one that has read more text wins."""
        return best_of([*self.runs, *reversed(self.simple)])

    @property
    def origin(self) -> Path:
        return self.folder / "origin.json"

    def origin_text(self, run: Finetune) -> str:
        return json.dumps([run.fingerprint, required_record(run)["finished"]], indent=2) + "\n"

    def has_best_network(self) -> bool:
        """Whether `model/` is whole and still the best. A further run that does not win must not
        cost another training."""
        chosen = self.origin.exists() and all(map(is_finished, self.runs))
        if not chosen or not (best := best_of(self.runs)):
            return not self.runs
        lost = any(path.is_relative_to(self.folder / "model") for path in lost_model_files(self))
        whole = not lost and all(path.exists() for path in (self.origin, *self.products()))
        return whole and self.origin.read_text() == self.origin_text(best)

    def products(self) -> list[Path]:
        return [self.folder / "model/model.safetensors"] * bool(self.runs)

    def model_folders(self) -> list[Path]:
        return [self.folder / "model"] * bool(self.runs) + made_folders(self, "simple")

    def cards(self) -> dict[Path, Step]:
        runs = {"model": best_of(self.runs), "simple": self.winner()}
        return {card: runs[card.parent.name] or self for card in super().cards()}

    @property
    def trains(self) -> bool:
        best = best_of(self.runs)
        kept = best and best.model_folders() and not lost_model_files(best)
        return not kept and not self.has_best_network()

    def reads_products_of(self) -> list[Step]:
        return self.upstream if self.trains else []

    def workload(self) -> Workload | None:
        if self.has_best_network() or all(run.finetuning.keep_weights for run in self.runs):
            return None
        return max((run.workload() for run in self.runs), key=lambda each: each.flops)

    def needs(self, gpus: int, cpus: int) -> Needs:
        if self.trains:
            return (best_of(self.runs) or self.runs[0]).needs(gpus, cpus)
        return Needs(0, 1, BASE_MB, BASE_MINUTES)


class Majority(TaskRun):
    stage = "encoder_majority"
    function = "lorelab.encoder.scores:score_majority"
    is_floor = True


class CharacterModel(ExternalStep):
    stage = "flair_characters"
    function = "lorelab.encoder.flair:train_characters"
    tool = "flair"
    product_files = ("best-lm.pt",)
    corpus: SampleCorpus
    shuffle: ShuffleDocuments
    forward: bool
    training: config.CharacterModels

    @property
    def weights(self) -> Path:
        return self.products()[0]

    def workload(self) -> Workload:
        parameters = 4 * self.training.hidden * (self.training.hidden + 100)
        characters = self.training.epochs * self.corpus.words * compute.CHARACTERS_PER_WORD
        return Workload(parameters, characters, 6 * parameters, *compute.LIKE_BERT)


class FlairTask(TaskRun, ExternalStep):
    stage = "flair_task"
    function = "lorelab.encoder.flair:train_task"
    tool = "flair"
    characters: tuple[CharacterModel, ...]
    training: config.FlairTraining

    def workload(self) -> Workload:
        # The character models are frozen, and Flair keeps their output between epochs.
        parameters = sum(model.workload().parameters for model in self.characters)
        characters = self.data.training_pieces() * compute.CHARACTERS_PER_PIECE
        return Workload(parameters, characters, 2 * parameters, *compute.LIKE_BERT)

    def needs(self, gpus: int, cpus: int) -> Needs:
        """It cannot resume, so it asks for the longest job. Each word's vector stays in memory."""
        floats = self.data.training_pieces() * sum(m.training.hidden for m in self.characters)
        return Needs(min(gpus, 1), cpus, 2 * BASE_MB + 8 * floats // 10**6, LONGEST_MINUTES)

    def disk_bytes(self) -> int:
        return 0


class LawFiles(Summary):
    """A fit takes up to a minute, so its table and its figure share it."""

    stage = "laws"
    function = "lorelab.encoder.laws:fit_grid"

    @property
    def points(self) -> Path:
        return Path(self.root, "laws", f"{self.name}.csv")

    @property
    def fit(self) -> Path:
        return self.points.with_suffix(".json")

    def results(self) -> list[Path]:
        return [self.points, self.fit]
