"""Expanding one setting of the translation study into its steps."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Literal

from lorelab.artificial.step import language_fields
from lorelab.data.sources import DOWNLOADS, Sources
from lorelab.pipeline.checksums import checksum
from lorelab.pipeline.step import Step
from lorelab.translation import steps
from lorelab.translation.config import Objective, PairTraining, TranslationSetting
from lorelab.translation.workload import predicted_share, translation_flops
from lorelab.tuning.planning import Trials
from lorelab.tuning.variants import folder_name, variants

CORPUS_SENTENCES = 1_000_000


class TranslationGrid:
    """A setting's steps, in the groups that the tables show."""

    def __init__(
        self, name: str, setting: TranslationSetting, root: Path, sources: Sources, trial: str = ""
    ) -> None:
        self.folder = folder = root / "translation" / name / trial
        tried = variants(setting, setting.trials)
        self.trials = Trials()
        self.trial_grids = {
            values: TranslationGrid(name, variant, root, sources, f"trials/{folder_name(values)}")
            for values, variant in tried.items()
        }
        setting = next(iter(tried.values()), setting)
        self.name, self.setting, self.root = name, setting, root
        self.first_seeds: dict[str, steps.Evaluate] = {}
        self.data = data = steps.SelectPairs(
            folder=folder / "data",
            source=sources[setting.data],
            reverse=setting.reverse,
            selection=setting.pairs,
        )
        self.vocabulary = vocabulary = steps.Vocabulary(
            folder=folder / "vocabulary", data=data, text=setting.text, subwords=setting.vocabulary
        )
        self.copy = steps.CopySource(
            folder=folder / "copy",
            setting=name,
            recipe="copy",
            data=data,
            text=setting.text,
            scoring=setting.scoring,
        )
        self.corpora = expand_corpora(setting, vocabulary, folder / "corpora", sources)
        self.statistics = [
            steps.CorpusStatistics(
                folder=each.folder / "statistics", corpus=each, vocabulary=vocabulary
            )
            for each in map(self.corpora.__getitem__, setting.corpora)
        ]
        self.pretrained: list[steps.Pretrain] = []
        self.scratch = self.runs("scratch", steps.SCRATCH, setting.scratch)
        self.whole: list[steps.Evaluate] = []
        """The runs that take all of a pre-trained model of the first pre-training seed."""
        self.other_seeds: list[steps.Evaluate] = []
        main, *others = dict.fromkeys(setting.objectives)
        first = [run for corpus in setting.corpora for run in self.add_recipe(corpus, main)]
        for objective, corpus in product(others, setting.corpora):
            if not self.corpora[corpus].has_pairs:
                self.add_recipe(corpus, objective)
        self.equal_compute = self.add_equal_compute(main)
        self.main: list[steps.Scored] = [self.copy, *self.scratch, *self.equal_compute, *first]
        self.on_curve = [*self.scratch, *of_corpora(first, setting.data_curve.corpora)]
        self.data_curve = [
            self.variant(run, f"pairs-{100 * share:g}pc", share=share, seed=seed)
            for share in sorted(set(setting.data_curve.shares))
            for run in self.on_curve
            if run.trained.seed == 1
            for seed in range(1, setting.data_curve.seeds + 1)
        ]
        self.add_ablations(first)
        self.comet = [
            steps.Comet(folder=run.folder / "comet", root=root, scored=run, data=data, model=model)
            for model in ([sources.shared(comet_download(setting.comet))] if setting.comet else [])
            for run in self.main
        ]

    @property
    def evaluated(self) -> list[steps.Evaluate]:
        """The runs on all the pairs."""
        pretrained = [*self.whole, *self.other_seeds, *self.partial, *self.frozen]
        return [*self.scratch, *self.equal_compute, *pretrained]

    @property
    def all_steps(self) -> list[Step]:
        """Each stands after those that it builds on."""
        prepared = [self.data, self.copy, self.vocabulary, *self.corpora.values(), *self.statistics]
        runs = [*self.evaluated, *self.data_curve]
        starts = [*self.pretrained, *self.trials.steps]
        return [*prepared, *starts, *(run.trained for run in runs), *runs, *self.comet]

    def add_recipe(self, name: str, objective: Objective) -> list[steps.Evaluate]:
        """Add a corpus's pre-training and its runs. Return those of the first pre-training seed."""
        corpus, entry = self.corpora[name], self.setting.corpora[name]
        own: Objective | Literal["translation"] = "translation" if corpus.has_pairs else objective
        recipe = f"{name}.{own}"
        starts = [
            steps.Pretrain(
                folder=self.folder / "pretrained" / recipe / f"seed{seed}",
                corpus=corpus,
                objective=own,
                training=self.setting.pretraining.overridden_by(entry.pretraining),
                **self.training_fields(recipe, seed),
            )
            for seed in range(1, self.setting.pretraining_seeds + 1)
        ]
        self.pretrained += starts
        self.whole += (runs := self.runs(recipe, starts[0], entry.finetuning))
        for start in starts[1:]:
            self.other_seeds += self.runs(f"{recipe}.pre{start.seed}", start, entry.finetuning)
        return runs

    def add_equal_compute(self, objective: Objective) -> list[steps.Evaluate]:
        """Make the runs from scratch that take the FLOPs of pre-training and fine-tuning."""
        setting, size = self.setting, self.setting.vocabulary.size
        if not setting.equal_compute:
            return []
        flops = [translation_flops(setting.model, size, p) for p in (predicted_share(objective), 1)]
        tokens = (
            setting.pretraining.most_tokens * flops[0] / flops[1] + setting.finetuning.most_tokens
        )
        training = self.scratch[0].trained.training.overridden_by(setting.equal_compute)
        if "updates" not in setting.equal_compute.model_fields_set:
            updates = round(tokens / (training.accumulate * training.batch_tokens))
            training = training.model_copy(update={"updates": updates})
        changes = {"training": training, "control": "equal compute"}
        runs = self.scratch[: setting.equal_compute_seeds]
        return [self.variant(run, "equal-compute", **changes) for run in runs]

    def training_fields(self, recipe: str, seed: int) -> dict[str, Any]:
        return {
            "root": self.root,
            "setting": self.name,
            "recipe": recipe,
            "vocabulary": self.vocabulary,
            "shape": self.setting.model,
            "engine": self.setting.engine,
            "seed": seed,
        }

    def add_ablations(self, whole: list[steps.Evaluate]) -> None:
        ablations = self.setting.ablations
        self.ablated = of_corpora(whole, ablations.corpora)
        seeds = ablations.seeds or self.setting.seeds
        runs = [run for run in self.ablated if run.trained.seed <= seeds]
        self.partial = [
            self.variant(run, f"only-{parts}", transferred=tuple(parts.split("+")))
            for parts in ablations.transfer
            for run in runs
        ]
        self.frozen = [
            self.variant(run, f"frozen-{part}", frozen=(part,))
            for part in ablations.freeze
            for run in runs
        ]

    def variant(self, run: steps.Evaluate, suffix: str, **changes: Any) -> steps.Evaluate:
        recipe = f"{run.recipe}.{suffix}"
        folder = self.run_folder(recipe, changes.get("seed", run.trained.seed)) / "training"
        return self.evaluation(replace(run.trained, folder=folder, recipe=recipe, **changes))

    def runs(self, recipe: str, start: steps.Start, changes: PairTraining) -> list[steps.Evaluate]:
        trainings = (
            steps.Train(
                folder=self.run_folder(recipe, seed) / "training",
                start=start,
                training=self.setting.finetuning.overridden_by(changes),
                **self.training_fields(recipe, seed),
            )
            for seed in range(1, self.setting.seeds + 1)
        )
        tried = {values: grid.first_seeds[recipe] for values, grid in self.trial_grids.items()}
        runs = [
            self.evaluation(self.trials.tune(each, tried, lambda run: run.trained))
            for each in trainings
        ]
        self.first_seeds[recipe] = runs[0]
        return runs

    def run_folder(self, recipe: str, seed: int) -> Path:
        return self.folder / "runs" / recipe / f"seed{seed}"

    def evaluation(self, trained: steps.Train) -> steps.Evaluate:
        return steps.Evaluate(
            folder=self.run_folder(trained.recipe, trained.seed),
            root=self.root,
            setting=self.name,
            recipe=trained.recipe,
            data=self.data,
            text=self.setting.text,
            scoring=self.setting.scoring,
            vocabulary=self.vocabulary,
            trained=trained,
            decoding=self.setting.decoding,
        )


def of_corpora(runs: list[steps.Evaluate], names: list[str]) -> list[steps.Evaluate]:
    """Pick the runs that started on these corpora. No names mean all."""
    return [run for run in runs if not names or run.trained.start.corpus_name in names]


def comet_download(name: str) -> steps.DownloadComet:
    """Plan a COMET model's download. A folder of the user's is fetched too, since it lacks its
    encoder's tokenizer."""
    content = checksum(Path(name)) if Path(name).is_dir() else None
    place = f"comet-{content[:8]}" if content else name.replace("/", "--")
    return steps.DownloadComet(folder=DOWNLOADS / place, name=name, content=content)


def expand_corpora(
    setting: TranslationSetting, vocabulary: steps.Vocabulary, folder: Path, sources: Sources
) -> dict[str, steps.Corpus]:
    """Make the corpora's steps: real text first, since the other corpora are made from it."""
    corpora: dict[str, steps.Corpus] = {}

    def common(name: str) -> dict[str, Any]:
        return {"folder": folder / name, "name": name, "vocabulary": vocabulary}

    for name, corpus in setting.corpora.items():
        if corpus.text:
            corpora[name] = steps.TextCorpus(
                **common(name),
                data=vocabulary.data,
                source=sources[corpus.text],
                side=corpus.like,
                sentences=corpus.sentences or CORPUS_SENTENCES,
            )
        elif corpus.side:
            corpora[name] = steps.SideCorpus(**common(name), side=corpus.side)
    first_text = next(
        (made for made in corpora.values() if isinstance(made, steps.TextCorpus)), None
    )
    for name, corpus in setting.corpora.items():
        if corpus.shuffle:
            corpora[name] = steps.ShuffledCorpus(
                **common(name),
                original=corpora[corpus.shuffle],
                seed=corpus.seed,
            )
        elif corpus.splice:
            corpora[name] = steps.SplicedCorpus(
                **common(name),
                jump=corpus.splice,
                copies=corpus.copies,
                sentences=corpus.sentences or CORPUS_SENTENCES,
                seed=corpus.seed,
            )
        elif corpus.language:
            lengths = corpora[corpus.lengths] if corpus.lengths else first_text
            corpora[name] = steps.ArtificialCorpus(
                **common(name),
                lengths=lengths,
                sentences=corpus.sentences or (None if lengths else CORPUS_SENTENCES),
                seed=corpus.seed,
                **language_fields(corpus.language, corpus.options, setting.vocabulary.size),
            )
    return corpora
