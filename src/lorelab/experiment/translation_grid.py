"""Expanding one setting of the translation study into its steps."""

from pathlib import Path

from lorelab.experiment.sources import Sources
from lorelab.experiment.step import Step
from lorelab.experiment.translation_config import TranslationSetting
from lorelab.experiment.translation_steps import (
    ArtificialCorpus,
    CopySource,
    Corpus,
    Evaluate,
    Pretrain,
    SelectPairs,
    ShuffledCorpus,
    SideCorpus,
    TextCorpus,
    Train,
    Vocabulary,
)

CORPUS_SENTENCES = 1_000_000


def expand_setting(
    name: str, setting: TranslationSetting, folder: Path, sources: Sources
) -> list[Step]:
    """Each step stands after those that it builds on."""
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
    trained = [run.trained for run in runs]
    return [data, copy, vocabulary, *corpora.values(), *pretrained.values(), *trained, *runs]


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
