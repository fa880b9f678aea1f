"""The config of one language in the encoder study. Defaults follow Urbizu et al."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from lorelab.artificial.step import language_fields
from lorelab.pipeline.settings import (
    Count,
    CountOrZero,
    Extent,
    Few,
    KeyProblem,
    Name,
    Settings,
    Share,
    as_list,
    suggest,
)
from lorelab.training.settings import Optimisation, Schedule, ShortPhase, check_short_first
from lorelab.tuning.variants import TrialValues, check_trials

MBERT = "google-bert/bert-base-multilingual-cased"
TUNABLE = (
    "finetuning.*",
    "tasks.*.finetuning.*",
    "baselines.*.finetuning.*",
    "baselines.*.adaptation.*",
    "pretraining.*",
    "vocabulary.size",
)


class Sampling(Settings):
    min_sentences: Count = 1
    """Documents with fewer sentences are left out."""
    held_out_words: Count = 50_000
    """Words of whole documents to hold out for the MLM scores."""
    overlap: Literal["remove", "report"] = "remove"
    """What to do with lines of the text that also occur in the held-out set, or in a task's
    validation or test set."""
    seed: CountOrZero = 1
    """The seed of the one shuffle from which all corpora are taken."""


class Unigram(Settings):
    size: Count = 50_000
    """The most pieces in a corpus's cased unigram vocabulary. Little text gives fewer."""
    character_coverage: float = Field(default=1.0, ge=0.98, le=1)
    """The share of the text whose characters get a piece. The paper's is 0.9995."""


class BertShape(Settings):
    layers: Few
    """Transformer layers."""
    width: Extent
    """The size of embeddings and hidden states."""
    feed_forward: Extent
    """The inner size of the feed-forward blocks."""
    heads: Count
    """Attention heads."""
    architecture: Literal["bert", "modern"] = "bert"
    """`modern` is the stock `ModernBert`: pre-norm, gated feed-forward blocks, rotary positions
    and local attention. It reads texts of up to 512 pieces, whatever length it was trained at."""

    @model_validator(mode="after")
    def divisible(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise KeyProblem("width", f"make it even and a multiple of heads ({self.heads})")
        if self.architecture == "modern" and self.width % (2 * self.heads):
            raise KeyProblem("width", f"rotary positions need a multiple of {2 * self.heads}")
        return self


PRESETS = {
    "bert_16m": BertShape(layers=4, width=256, feed_forward=1024, heads=4),
    "bert_51m": BertShape(layers=8, width=512, feed_forward=2048, heads=8),
    "bert_124m": BertShape(layers=12, width=768, feed_forward=3072, heads=12),
}


def is_preset(name: str, shape: Any) -> bool:
    """Whether a preset's shape is spelled out, as in the config that the report prints."""
    own = {key: str(value) for key, value in PRESETS[name]}
    given = {"architecture": "bert"} | shape if isinstance(shape, dict) else {}
    return {key: str(value) for key, value in given.items()} == own


class BertTraining(Optimisation):
    warmup: CountOrZero = 10_000
    """Updates over which the rate rises linearly from zero."""
    schedule: Schedule = "linear"
    """How the rate falls after warm-up. `linear` reaches zero at the last update."""
    betas: tuple[Share, Share] = (0.9, 0.999)
    """Adam's decay rates."""
    epsilon: float = Field(default=1e-6, gt=0)
    """Adam's ε."""
    bias_correction: bool = False
    """Whether Adam corrects its moments' bias. The original BERT optimiser does not."""
    weight_decay: float = Field(default=0.01, ge=0)
    """Decoupled weight decay. Biases and layer norms are spared."""
    clip_norm: float = Field(default=1.0, ge=0)
    """The largest gradient norm; 0 means no clipping."""
    updates: Count = 500_000
    """Updates in all, those of `short_first` included."""
    batch_size: Count = 256
    """Sequences in an update."""
    length: Extent = Field(default=512, ge=8)
    """The most pieces in a sequence, and the model's number of positions."""
    dropout: Share = 0.1
    """Dropout on hidden states and attention weights."""
    mask_rate: float = Field(default=0.15, gt=0, lt=1)
    """The share of pieces to predict. Held-out scores always use 0.15."""
    last_mask_rate: float | None = Field(default=None, gt=0, lt=1)
    """Let the share move in a line from `mask_rate` to this, at the last update."""
    whole_words: bool = True
    """Mask all pieces of a word together. Held-out scores are given both ways."""
    maskings: Count | None = 10
    """Cycle through this many fixed pairings and maskings; `null` draws fresh ones each epoch."""
    next_sentence: bool = True
    """Train on sentence pairs with the next-sentence loss, and not on running text."""
    short_first: tuple[ShortPhase, ...] = ()
    """Phases of short sequences at the start. They get a small BERT off its plateau."""
    positions: Literal["random", "sinusoids"] = "random"
    """How the learned position embeddings start."""
    checkpoints: Annotated[tuple[Count, ...], BeforeValidator(as_list)] = ()
    """Updates after which the weights are kept, besides the last."""
    validate_every: Count = 5000
    """Updates between measurements of the held-out loss."""
    seed: CountOrZero = 1
    """The seed of the initial weights, the data order and the masks."""

    @model_validator(mode="after")
    def consistent(self) -> Self:
        if any(update > self.updates for update in self.checkpoints):
            raise KeyProblem("checkpoints", f"training ends at {self.updates}; remove later ones")
        if any(phase.length > self.length - 2 for phase in self.short_first):
            raise KeyProblem("short_first", f"keep each length at or below {self.length - 2}")
        check_short_first(self.short_first, self.updates, "short_first")
        return self

    def kept_updates(self) -> list[int]:
        return sorted({*self.checkpoints, self.updates})

    def mask_rate_at(self, update: int) -> float:
        change = (self.last_mask_rate or self.mask_rate) - self.mask_rate
        return self.mask_rate + change * update / self.updates


class ArtificialStart(Settings):
    language: str
    """An [artificial language](languages.md), such as `nesting`, or `FILE.py:FUNCTION`."""
    options: dict[str, Any] = {}
    """Its options."""
    updates: Count
    """How many of the first `pretraining.updates` read it in place of the real text."""
    sentences: Count = 1_000_000
    """The most sentences to make. No more are made than these updates read."""
    seed: CountOrZero = 1
    """The seed of the sentences."""


class Finetuning(Optimisation):
    learning_rate: float = Field(default=3e-5, gt=0)
    """The peak rate, reached at the end of warm-up."""
    warmup: CountOrZero = 0
    """Updates over which the rate rises linearly from zero."""
    schedule: Schedule = "linear"
    """How the rate falls after warm-up. `linear` reaches zero at the last update."""
    betas: tuple[Share, Share] = (0.9, 0.999)
    """Adam's decay rates."""
    clip_norm: float = Field(default=1.0, ge=0)
    """The largest gradient norm; 0 means no clipping."""
    epochs: Count = 10
    """Passes over the training set. The one with the best validation score is tested."""
    most_pieces: Count | None = None
    """End sooner if `epochs` would read more pieces than this. It bounds a run's time."""
    batch_size: Count = 32
    """Examples in an update."""
    max_length: Count = Field(default=512, ge=8)
    """The most pieces in an input, if the model has that many positions. Longer texts are cut
    short and counted; longer tagged sentences are read in windows."""
    dropout: Share = 0.1
    """Dropout throughout the model."""
    keep_weights: bool = False
    """Keep each run's fine-tuned model. Otherwise a task's best run is trained once more."""


class Adaptation(Settings):
    """Masked-language training of a pretrained encoder on the largest corpus. Its vocabulary is
    first trimmed to the language, and given the letters that it lacks."""

    updates: Count = 10_000
    """Updates in all. The first tenth are warm-up, and the rate then falls to zero."""
    batch_size: Count = 64
    """Sequences in an update."""
    length: Extent = Field(default=128, ge=8)
    """The most pieces in a sequence."""
    learning_rate: float = Field(default=1e-4, gt=0)
    """The peak rate."""
    mask_rate: float = Field(default=0.2, gt=0, lt=1)
    """The share of pieces to predict."""
    dropout: Share = 0.1
    """Dropout throughout the model."""
    spare_pieces: CountOrZero = 20_000
    """Keep this many of the model's commonest pieces in the text's letters, even if the text lacks
    them. Foreign names need them."""

    def as_pretraining(self) -> BertTraining:
        return BertTraining(
            **self.model_dump(exclude={"spare_pieces"}),
            warmup=self.updates // 10,
            validate_every=max(100, self.updates // 10),
            bias_correction=True,
            maskings=None,
            next_sentence=False,
            whole_words=False,
        )


class PretrainedEncoder(Settings):
    """The name of a model alone stands for `{model: name}`."""

    model: str
    """Its Hugging Face name or folder."""
    adaptation: Adaptation | None = None
    """Adapt it to the language's text before fine-tuning. Give `{}`, or keys that differ."""
    finetuning: Finetuning = Finetuning()
    """Keys that differ from the language's and the task's `finetuning` for this model."""
    optional: bool = False
    """If the hub cannot be reached, say so and run all else."""


class TaskSelection(Settings):
    train: Count | None = None
    """Train on a random sample of at most this many examples."""
    held_out: float = Field(default=0.1, gt=0, lt=0.5)
    """The share to hold out for validation, and again for test, where there is no such split."""
    overlap: Literal["remove", "report"] = "remove"
    """What to do with training examples that also occur in the validation or test set."""
    seed: CountOrZero = 1
    """The seed of the sample and of the held-out examples."""


class Task(Settings):
    """The name of a data set alone stands for `{data: name}`."""

    data: str
    """The name of a data set of kind `tagging`, `classification` or `pairs`."""
    examples: TaskSelection = TaskSelection()
    """Which examples are used."""
    finetuning: Finetuning = Finetuning()
    """Keys that differ from the language's `finetuning` for this task."""


def from_name(task: Any) -> Any:
    return {"data": task} if isinstance(task, str) else task


class CharacterModels(Settings):
    hidden: Extent = 2048
    """LSTM units."""
    sequence_length: Count = 250
    """Characters in a training sequence."""
    batch_size: Count = 100
    """Sequences in an update."""
    epochs: Count = 10
    """Passes over the largest corpus."""


class FlairTraining(Settings):
    tagger_hidden: Extent = 256
    """Units of the BiLSTM-CRF tagger."""
    classifier_hidden: Extent = 128
    """Units of the BiLSTM classifier."""
    learning_rate: float = Field(default=0.1, gt=0)
    """SGD's first rate. It is halved after 3 epochs without a better validation score."""
    batch_size: Count = 32
    """Examples in an update."""
    epochs: Count = 100
    """The most epochs."""


class Flair(Settings):
    characters: CharacterModels = CharacterModels()
    """The forward and the backward character language model."""
    tasks: FlairTraining = FlairTraining()
    """Training on the tasks."""


class Compared(Settings):
    model: str
    """One of `models`, or `<model>.<name>` with a name of `artificial_first`."""
    words: Count
    """One of `words`."""
    update: Count | None = None
    """One of `pretraining.checkpoints`; by default the last update."""


def as_mapping(value: Any) -> Any:
    """Read `[a, {b: 1}]` as `{a: null, b: 1}`."""
    if isinstance(value, dict):
        return value
    items = (item if isinstance(item, dict) else {str(item): None} for item in as_list(value))
    return {key: entry for item in items for key, entry in item.items()}


class EncoderSetting(Settings):
    """One language: its corpora, a grid of BERTs, tasks and baselines."""

    text: Annotated[
        dict[str, Annotated[float, Field(gt=0)] | None], BeforeValidator(as_mapping)
    ] = {}
    """Data sets of kind `text`: one name, a list to pool, or shares: `{news: 0.75, wiki: 0.25}`."""
    held_out_text: str | None = None
    """A data set for the MLM scores, in place of documents held out from `text`."""
    sampling: Sampling = Sampling()
    """How documents are chosen."""
    words: Annotated[list[Count], BeforeValidator(as_list)] = []
    """The corpus sizes. Each corpus lies inside the larger ones."""
    vocabulary: Unigram = Unigram()
    """The subword model of each corpus."""
    models: dict[Name, BertShape] = {}
    """A list of presets (`bert_16m`, `bert_51m`, `bert_124m`) and of `{name: shape}`."""
    pretraining: BertTraining = BertTraining()
    """Pre-training of each model on each corpus."""
    artificial_first: dict[Name, ArtificialStart] = {}
    """For each entry, each model is also pre-trained as `<model>.<name>`, with its first updates
    on that language. Both get the same number of updates in all."""
    tasks: dict[Name, Annotated[Task, BeforeValidator(from_name)]] = {}
    """The tasks, by name. The paper's are `nerc`, `topic`, `sa` and `qnli`."""
    finetuning: Finetuning = Finetuning()
    """Fine-tuning of BERTs and Hugging Face baselines."""
    baselines: Annotated[
        dict[Name, PretrainedEncoder | str | None], BeforeValidator(as_mapping)
    ] = {}
    """A list of `untrained` (each model without pre-training), `flair`, `mbert`, and of
    `{name: pretrained encoder}`. The majority class and a simple model are always scored."""
    word_vectors: bool = False
    """Also give each task's simple model word vectors, learned from the largest corpus."""
    comparisons: dict[Name, list[Compared]] = {}
    """Lists of checkpoints to set side by side, each list in a table of its name. They are
    fine-tuned on every task, as the last checkpoints are."""
    flair: Flair = Flair()
    """The `flair` baseline."""
    seeds: Few = 5
    """Runs of each model on each task."""
    trials: TrialValues = {}
    """Values to [try](workflow.md#trying-several-values), by key:
    `{finetuning.learning_rate: [3e-5, 1e-4]}`. Each model goes on with its best for each task."""

    @model_validator(mode="after")
    def tunable(self) -> Self:
        for key in {"pretraining.updates", "pretraining.checkpoints"} & set(self.trials):
            raise KeyProblem("trials", f"{key} names folders; list `pretraining.checkpoints`")
        check_trials(self, self.trials, TUNABLE)
        return self

    @field_validator("models", mode="before")
    @classmethod
    def with_presets(cls, value: Any) -> Any:
        models = as_mapping(value)
        for name, shape in models.items():
            if shape is None and name not in PRESETS:
                raise KeyProblem(
                    name, f"no such preset; give its shape, or {suggest(name, PRESETS)}"
                )
            if name in PRESETS and shape is not None and not is_preset(name, shape):
                raise KeyProblem(name, "this is a preset's name; call your own shape otherwise")
        return {name: PRESETS[name] if shape is None else shape for name, shape in models.items()}

    @model_validator(mode="after")
    def consistent(self) -> Self:
        shares = [share for share in self.text.values() if share is not None]
        if shares and (
            len(shares) < len(self.text) or not math.isclose(sum(shares), 1, abs_tol=0.01)
        ):
            raise KeyProblem("text", "give every data set a share, and make the shares add up to 1")
        built_in = ["untrained", "flair", "mbert"]
        for name, model in self.baselines.items():
            if model is None and name not in built_in:
                remedy = f"name its model, or {suggest(name, built_in)}"
                raise KeyProblem(f"baselines.{name}", f"no such baseline; {remedy}")
            if model is not None and name in ("untrained", "flair", "majority", *self.models):
                raise KeyProblem(f"baselines.{name}", "this name is taken; choose another")
        for key in ("text", "words"):
            if self.needs_corpora() and not getattr(self, key):
                raise KeyProblem(key, "pre-training needs this key; add it")
        modern = any(shape.architecture == "modern" for shape in self.models.values())
        if modern and self.pretraining.next_sentence:
            raise KeyProblem("pretraining.next_sentence", "a modern model has none; set it false")
        if not self.models and ("untrained" in self.baselines or not self.tasks):
            raise KeyProblem("models", "there is no model to train; add one, such as bert_16m")
        if self.baselines and not self.tasks:
            raise KeyProblem("tasks", "baselines are scored on tasks; add one")
        for name in {"data", "vocabulary", "majority", "flair"} & set(self.models):
            raise KeyProblem(f"models.{name}", "this name is taken; choose another")
        if "mlm" in self.tasks:
            raise KeyProblem("tasks.mlm", "this name is taken; choose another")
        return self

    @model_validator(mode="after")
    def artificial_starts(self) -> Self:
        for name, start in self.artificial_first.items():
            key, last = f"artificial_first.{name}", self.pretraining.updates
            if not self.models:
                raise KeyProblem("models", "`artificial_first` needs a model; add one")
            if start.updates >= last:
                remedy = f"keep it below `pretraining.updates`, {last}"
                raise KeyProblem(f"{key}.updates", f"it leaves none for the real text; {remedy}")
            language_fields(start.language, start.options, self.vocabulary.size, key)
        return self

    @model_validator(mode="after")
    def comparisons_in_grid(self) -> Self:
        for name, entries in self.comparisons.items():
            for entry in entries:
                choices: dict[str, tuple[Any, list[Any]]] = {
                    "model": (entry.model, self.model_names()),
                    "words": (entry.words, self.words),
                    "update": (self.update_of(entry), self.pretraining.kept_updates()),
                }
                for key, (value, known) in choices.items():
                    if value not in known:
                        remedy = f"choose from {', '.join(map(str, known))}"
                        problem = f"the grid has no {key} {value}; {remedy}"
                        raise KeyProblem(f"comparisons.{name}", problem)
        return self

    def model_names(self) -> list[str]:
        endings = ["", *(f".{name}" for name in self.artificial_first)]
        return [model + ending for model in self.models for ending in endings]

    def update_of(self, entry: Compared) -> int:
        return entry.update or self.pretraining.updates

    def needs_corpora(self) -> bool:
        adapts = any(each.adaptation for each in self.pretrained_baselines().values())
        return bool(self.models or "flair" in self.baselines or self.word_vectors or adapts)

    def pretrained_baselines(self) -> dict[str, PretrainedEncoder]:
        models = {
            name: model or (name == "mbert" and MBERT) for name, model in self.baselines.items()
        }
        return {
            name: model if isinstance(model, PretrainedEncoder) else PretrainedEncoder(model=model)
            for name, model in models.items()
            if isinstance(model, PretrainedEncoder | str) and model
        }

    def task_finetuning(self, task: str) -> Finetuning:
        return self.finetuning.overridden_by(self.tasks[task].finetuning)

    def data_used(self) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each key that names a data set, that name, and the kinds that would do."""
        yield from (("text", name, ["text"]) for name in self.text)
        if self.held_out_text:
            yield "held_out_text", self.held_out_text, ["text"]
        for name, task in self.tasks.items():
            yield f"tasks.{name}", task.data, ["tagging", "classification", "pairs"]

    def models_used(self) -> Iterator[tuple[str, str, str]]:
        """Yield each key that names an outside model, that name, and a file that it must have."""
        for name, entry in self.pretrained_baselines().items():
            yield f"baselines.{name}", entry.model, "config.json"
