"""The steps of the translation study, and how a setting expands into them."""

from dataclasses import dataclass
from pathlib import Path

from lorelab.experiment.datasets import ParallelData, TextData
from lorelab.experiment.sources import Sources
from lorelab.experiment.step import Source, Step, step
from lorelab.experiment.translation_config import (
    Decoding,
    Language,
    Objective,
    PairTraining,
    Scoring,
    Selection,
    Seq2SeqTraining,
    Subwords,
    TextProcessing,
    TransformerShape,
    TranslationSetting,
)

SPLITS = ("train", "valid", "test")
SCORED_SPLITS = ("valid", "test")
SIDES = ("source", "target")
ARRAY_FILES = ("array.json", "ids.bin", "offsets.npy")
CORPUS_SENTENCES = 1_000_000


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
class ArtificialCorpus(Corpus):
    language: Language
    lengths: Corpus | None
    sentences: int | None
    seed: int


@step
class Training(Step):
    setting: str
    recipe: str
    vocabulary: Vocabulary
    shape: TransformerShape
    seed: int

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
    objective: Objective
    training: Seq2SeqTraining


@step
class Train(Training):
    stage = "translation_train"
    start: Pretrain | None
    training: PairTraining


@step
class Scored(Step):
    """A step that leaves translations and their scores."""

    setting: str
    recipe: str
    data: SelectPairs
    text: TextProcessing
    scoring: Scoring

    def results(self) -> list[Path]:
        return [self.folder / name for name in ("scores.csv", "valid.hyp", "test.hyp")]


@step
class Evaluate(Scored):
    stage = "translation_evaluate"
    vocabulary: Vocabulary
    trained: Train
    decoding: Decoding


@step
class CopySource(Scored):
    stage = "translation_copy"


@dataclass(frozen=True)
class SettingSteps:
    name: str
    data: SelectPairs
    vocabulary: Vocabulary
    corpora: list[Corpus]
    pretrained: list[Pretrain]
    runs: list[Evaluate]
    copy: CopySource

    def all(self) -> list[Step]:
        trained = [run.trained for run in self.runs]
        first = [self.data, self.vocabulary, *self.corpora]
        return [*first, *self.pretrained, *trained, *self.runs, self.copy]


def expand_setting(
    name: str, setting: TranslationSetting, folder: Path, sources: Sources
) -> SettingSteps:
    data = SelectPairs(
        folder=folder / "data",
        source=sources[setting.data],
        reverse=setting.reverse,
        selection=setting.pairs,
    )
    vocabulary = Vocabulary(
        folder=folder / "vocabulary", data=data, text=setting.text, subwords=setting.vocabulary
    )
    corpora = expand_corpora(setting, vocabulary, folder / "corpora", sources)
    pretrained = {
        f"{corpus}.{objective}": Pretrain(
            folder=folder / "pretrained" / f"{corpus}.{objective}" / "seed1",
            setting=name,
            recipe=f"{corpus}.{objective}",
            vocabulary=vocabulary,
            shape=setting.model,
            seed=1,
            corpus=corpora[corpus],
            objective=objective,
            training=setting.pretraining,
        )
        for objective in setting.objectives
        for corpus in setting.corpora
    }
    runs = [
        expand_run(name, setting, recipe, start, seed, vocabulary, folder / "runs")
        for recipe, start in [("scratch", None), *pretrained.items()]
        for seed in range(1, setting.seeds + 1)
    ]
    copy = CopySource(
        folder=folder / "copy",
        setting=name,
        recipe="copy",
        data=data,
        text=setting.text,
        scoring=setting.scoring,
    )
    return SettingSteps(
        name, data, vocabulary, list(corpora.values()), list(pretrained.values()), runs, copy
    )


def expand_run(
    name: str,
    setting: TranslationSetting,
    recipe: str,
    start: Pretrain | None,
    seed: int,
    vocabulary: Vocabulary,
    runs: Path,
) -> Evaluate:
    folder = runs / recipe / f"seed{seed}"
    trained = Train(
        folder=folder / "training",
        setting=name,
        recipe=recipe,
        vocabulary=vocabulary,
        shape=setting.model,
        seed=seed,
        start=start,
        training=setting.finetuning if start else setting.scratch_training(),
    )
    return Evaluate(
        folder=folder,
        setting=name,
        recipe=recipe,
        data=vocabulary.data,
        text=setting.text,
        scoring=setting.scoring,
        vocabulary=vocabulary,
        trained=trained,
        decoding=setting.decoding,
    )


def expand_corpora(
    setting: TranslationSetting, vocabulary: Vocabulary, folder: Path, sources: Sources
) -> dict[str, Corpus]:
    """Real text first, since the other corpora are made from it."""
    steps: dict[str, Corpus] = {}
    for name, corpus in setting.corpora.items():
        if corpus.text:
            steps[name] = TextCorpus(
                folder=folder / name,
                vocabulary=vocabulary,
                data=vocabulary.data,
                source=sources[corpus.text],
                side=corpus.like,
                sentences=corpus.sentences or CORPUS_SENTENCES,
            )
        elif corpus.side:
            steps[name] = SideCorpus(folder=folder / name, vocabulary=vocabulary, side=corpus.side)
    first_text = next((made for made in steps.values() if isinstance(made, TextCorpus)), None)
    for name, corpus in setting.corpora.items():
        if corpus.shuffle:
            steps[name] = ShuffledCorpus(
                folder=folder / name,
                vocabulary=vocabulary,
                original=steps[corpus.shuffle],
                seed=corpus.seed,
            )
        elif corpus.language:
            lengths = steps[corpus.lengths] if corpus.lengths else first_text
            steps[name] = ArtificialCorpus(
                folder=folder / name,
                vocabulary=vocabulary,
                language=corpus.language,
                lengths=lengths,
                sentences=corpus.sentences or (None if lengths else CORPUS_SENTENCES),
                seed=corpus.seed,
            )
    return steps
