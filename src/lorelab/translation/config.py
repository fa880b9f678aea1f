"""The config of one translation setting. Defaults follow Tamura et al.'s English-Irish runs."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import combinations, product
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from lorelab.artificial.step import language_fields
from lorelab.pipeline.settings import (
    Few,
    KeyProblem,
    Name,
    Settings,
    as_list,
    suggest,
)
from lorelab.training.settings import check_short_first
from lorelab.translation.corpora.settings import CorpusEntry
from lorelab.translation.data.settings import Selection, Subwords, TextProcessing
from lorelab.translation.decode.settings import Decoding
from lorelab.translation.evaluate.settings import Scoring
from lorelab.translation.models.settings import (
    COMPONENTS,
    Engine,
    PretrainedTranslator,
    TransformerShape,
    from_model_name,
)
from lorelab.translation.train.settings import CorpusTraining, Objective, PairTraining
from lorelab.tuning.variants import TrialValues, check_trials

# In the order of the paper's table, without its first and last row: nothing, and everything.
PARTIAL_TRANSFERS = [
    "+".join(first + rest)
    for first in ((), COMPONENTS[:1])
    for size in range(4)
    for rest in combinations(COMPONENTS[1:], size)
][1:-1]
LAST_PHASES = ("finetuning.*", "scratch.*", "corpora.*.finetuning.*", "pretrained.*.finetuning.*")
TUNABLE = (*LAST_PHASES, "vocabulary.size", "model.*", "pretraining.*", "corpora.*.*")
Pretrained = dict[Name, Annotated[PretrainedTranslator, BeforeValidator(from_model_name)]]


class Ablations(Settings):
    """The components are `emb` (the shared matrix), `enc`, `xattn` (cross-attention with its
    layer norm) and `dec` (the rest of the decoder). Ablations use the first objective."""

    corpora: Annotated[list[str], BeforeValidator(as_list)] = []
    """The corpora whose models are taken apart; by default all."""
    transfer: Annotated[list[str], BeforeValidator(as_list)] = []
    """Sets of components to copy, such as `emb+enc`, or `all` for each of the 14 partial sets.
    The other components start afresh."""
    freeze: Annotated[list[str], BeforeValidator(as_list)] = []
    """Components to hold fixed, one at a time, after copying everything; or `all`."""
    seeds: Few | None = None
    """Runs of each, if fewer than the setting's `seeds`."""

    @field_validator("transfer")
    @classmethod
    def partial_sets(cls, given: list[str]) -> list[str]:
        if given == ["all"]:
            return PARTIAL_TRANSFERS
        sets = [set(check_components(each.split("+"))) for each in given]
        if set(COMPONENTS) in sets:
            raise ValueError("copying all four is the ordinary run; remove that set")
        return [each for each in PARTIAL_TRANSFERS if set(each.split("+")) in sets]

    @field_validator("freeze")
    @classmethod
    def components(cls, given: list[str]) -> list[str]:
        return list(COMPONENTS) if given == ["all"] else check_components(given)


def check_components(names: list[str]) -> list[str]:
    for name in sorted(set(names) - set(COMPONENTS)):
        raise ValueError(f"{name!r} is no component; {suggest(name, COMPONENTS)}")
    return [name for name in COMPONENTS if name in names]


class DataCurve(Settings):
    """The runs share the vocabulary and the pre-trained models of all the pairs."""

    shares: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], BeforeValidator(as_list)] = []
    """Shares of the training pairs, such as `[0.25, 0.5]`. Smaller ones lie inside larger ones."""
    corpora: Annotated[list[str], BeforeValidator(as_list)] = []
    """The corpora whose recipes stand beside the run from scratch; by default all."""
    seeds: Few = 1
    """Runs for each share and each recipe."""


class OtherDirection(Settings):
    """It takes all else from its setting, and has the same validation and test pairs."""

    finetuning: PairTraining = PairTraining()
    """Keys that differ from the setting's."""
    pretrained: Pretrained = {}
    """Its own models to start from."""
    corrections: str | None = None
    """Its own folder of corrections."""


class TranslationSetting(Settings):
    """One vocabulary, its corpora and its runs."""

    data: str
    """The name of a data set of kind `parallel`."""
    more_data: dict[str, Annotated[float, Field(gt=0, le=100)]] = {}
    """Further data sets of these languages, each with the weight of its training pairs: 2 takes
    them twice, and 0.5 half of them. Those of `data` have weight 1."""
    helpers: Annotated[list[str], BeforeValidator(as_list)] = []
    """Data sets from this source language into [others](translation.md#helper-languages). The
    vocabulary learns them, and so does a corpus with `helper_share`."""
    other_direction: OtherDirection | None = None
    """Also make `<target>-<source>`, from the model of the first corpus with `both_ways`. Give
    `{}`, or its own keys."""
    corrections: str | None = None
    """A folder of [corrections](corrections.md), from which the best model goes on to learn."""
    reverse: bool = False
    """Translate from the data set's second language into its first."""
    pairs: Selection = Selection()
    """Which pairs are used."""
    text: TextProcessing = TextProcessing()
    """What happens to text before it is cut into subwords."""
    vocabulary: Subwords = Subwords()
    """The subword model."""
    corpora: dict[Name, CorpusEntry] = {}
    """The corpora to pre-train on, by name."""
    pretrained: Pretrained = {}
    """Models to start from, by name. Each is scored as it is, and fine-tuned."""
    systems: dict[Name, str] = {}
    """Other systems' translations of the test set, by name: a file with a line for each pair."""
    objectives: Annotated[list[Objective], Field(min_length=1), BeforeValidator(as_list)] = ["mass"]
    """Each corpus is pre-trained with each of these. The main tables show the first. A corpus of
    pairs has only its own, `translation`."""
    model: TransformerShape = TransformerShape()
    """The Transformer."""
    engine: Engine = "torch"
    """What trains and translates: lorelab's own model, or fairseq, which needs conda."""
    pretraining: CorpusTraining = CorpusTraining()
    """Training on a corpus."""
    finetuning: PairTraining = PairTraining()
    """Training a pre-trained model on the pairs."""
    scratch: PairTraining = PairTraining()
    """Keys that differ from `finetuning` when training from scratch."""
    equal_compute: PairTraining | None = None
    """Adds runs from scratch with the FLOPs of each recipe's two phases together. Give `{}`, or
    keys that differ from `scratch`."""
    equal_compute_seeds: Few | None = None
    """How many such runs, if fewer than `seeds`."""
    decoding: Decoding = Decoding()
    """Beam search."""
    scoring: Scoring = Scoring()
    """BLEU and chrF."""
    seeds: Few = 3
    """Runs on the pairs for each recipe."""
    pretraining_seeds: Few = 1
    """Pre-training runs for each corpus and objective. Each is fine-tuned with every seed."""
    ablations: Ablations = Ablations()
    """Runs that copy only some of a pre-trained model, or freeze a part of it."""
    data_curve: DataCurve = DataCurve()
    """Runs on a part of the pairs, which show what more of them would bring."""
    comet: str | None = None
    """A COMET model's Hugging Face name or folder, to score the main table's runs. Needs conda."""
    trials: TrialValues = {}
    """Values to [try](workflow.md#trying-several-values), by key:
    `{finetuning.learning_rate: [3e-3, 6e-3]}`. Each recipe goes on with its best."""
    trial_share: float = Field(default=1, gt=0, le=1)
    """Trials get this share of each phase's updates, and only the best values then get all. Below
    1, runs from scratch take the first values untried, unless a key starts with `scratch`."""

    @model_validator(mode="after")
    def shared_phases(self) -> Self:
        early = [k for k in self.trials if not any(fnmatchcase(k, each) for each in LAST_PHASES)]
        if self.trial_share < 1 and any(each.back_translate for each in self.corpora.values()):
            raise KeyProblem("trial_share", "back-translation needs a whole model; remove this key")
        if self.other_direction and not self.two_way_corpus():
            raise KeyProblem("other_direction", "it needs a corpus with `both_ways: true`; add one")
        for key in early if self.other_direction else ():
            if self.trial_share == 1 or key.startswith("model."):
                remedy = "fix its value" if self.trial_share < 1 else "set `trial_share` below 1"
                raise KeyProblem("trials", f"{key} changes what both directions share; {remedy}")
        if bool(self.helpers) != any(each.helper_share for each in self.corpora.values()):
            raise KeyProblem("helpers", "they go with a corpus's `helper_share`; give both")
        return self

    def two_way_corpus(self) -> str | None:
        return next((name for name, corpus in self.corpora.items() if corpus.both_ways), None)

    def turned(self) -> Self:
        """Return the setting of `other_direction`."""
        own, name = self.other_direction, self.two_way_corpus()
        assert own and name
        entry = self.corpora[name]
        finetuning = entry.finetuning.overridden_by(own.finetuning)
        kept = ["data", "more_data", "pairs", "text", "vocabulary", "model", "engine", "seeds"]
        kept += ["pretraining", "finetuning", "scratch", "decoding", "scoring", "comet"]
        return self.model_construct(
            **{key: getattr(self, key) for key in kept},
            reverse=not self.reverse,
            corpora={name: entry.model_copy(update={"finetuning": finetuning})},
            pretrained=own.pretrained,
            corrections=own.corrections,
        )

    @model_validator(mode="after")
    def tunable(self) -> Self:
        # The trials pre-train with the first seed alone.
        check_trials(self, self.trials, TUNABLE if self.pretraining_seeds == 1 else LAST_PHASES)
        return self

    @model_validator(mode="after")
    def references(self) -> Self:
        if self.seeds * self.pretraining_seeds > 1000:
            raise KeyProblem("pretraining_seeds", "times `seeds` it is over 1000; lower either")
        real = [name for name, corpus in self.corpora.items() if corpus.text or corpus.side]
        for name, corpus in self.corpora.items():
            if name in ("none", "scratch", "copy"):
                raise KeyProblem(f"corpora.{name}", "the tables use this name; choose another")
            self.check_pretraining(corpus, f"corpora.{name}")
            for key in ("shuffle", "lengths"):
                if (other := getattr(corpus, key)) and other not in real:
                    raise KeyProblem(
                        f"corpora.{name}.{key}",
                        f"this setting has no corpus of real text called {other!r}; "
                        + suggest(other, real),
                    )
        for name, corpus in self.corpora.items():
            earlier = list(self.corpora)[: list(self.corpora).index(name)]
            helpers = [other for other in earlier if self.corpora[other].both_ways]
            if corpus.back_translate and corpus.after not in helpers:
                remedy = "name an earlier corpus that has `both_ways: true`"
                raise KeyProblem(f"corpora.{name}.after", remedy)
        for key, others in {"pretrained": (), "systems": self.pretrained}.items():
            for name in {"none", "scratch", "copy", *self.corpora, *others} & set(
                getattr(self, key)
            ):
                raise KeyProblem(f"{key}.{name}", "this name is taken; choose another")
        for name, file in self.systems.items():
            if not Path(file).is_file():
                raise KeyProblem(f"systems.{name}", f"{file} is no file; correct the path")
        for key in ("ablations", "data_curve"):
            for name in sorted(set(getattr(self, key).corpora) - set(self.corpora)):
                problem = f"this setting has no corpus called {name!r}"
                raise KeyProblem(f"{key}.corpora", f"{problem}; {suggest(name, self.corpora)}")
        if (self.ablations.transfer or self.ablations.freeze) and not self.corpora:
            raise KeyProblem("ablations", "they need a pre-trained model; add `corpora`")
        if self.equal_compute and not self.corpora:
            raise KeyProblem("equal_compute", "there is no pre-training to equal; add `corpora`")
        return self

    def check_pretraining(self, corpus: CorpusEntry, key: str) -> None:
        has_pairs, training = (
            bool(corpus.splice or corpus.back_translate),
            self.pretraining.overridden_by(corpus.pretraining),
        )
        if corpus.language:
            fields = language_fields(corpus.language, corpus.options, self.vocabulary.size, key)
            has_pairs = fields["parallel"]
        if has_pairs and training.short_first:
            remedy = "give this corpus `pretraining: {short_first: []}`"
            raise KeyProblem(key, f"`short_first` cannot cut pairs; {remedy}")
        owner = f"{key}." if "short_first" in corpus.pretraining.model_fields_set else ""
        check_short_first(training.short_first, training.updates, f"{owner}pretraining.short_first")

    @model_validator(mode="after")
    def engine_has_optimiser(self) -> Self:
        phases = {key: getattr(self, key) for key in ("pretraining", "finetuning", "scratch")}
        phases |= {"equal_compute": self.equal_compute} if self.equal_compute else {}
        for (name, corpus), key in product(self.corpora.items(), ("pretraining", "finetuning")):
            phases[f"corpora.{name}.{key}"] = getattr(corpus, key)
        for key, phase in phases.items():
            if self.engine == "fairseq" and phase.optimiser != "adam":
                raise KeyProblem(f"{key}.optimiser", "fairseq has only adam; remove this key")
            if self.engine == "fairseq" and phase.consistency:
                raise KeyProblem(f"{key}.rdrop", "fairseq has no such loss; remove this key")
        if self.engine == "fairseq" and (self.decoding.guards or self.decoding.fit):
            raise KeyProblem("decoding", "fairseq has neither `guards` nor `fit`; remove them")
        if self.decoding.truecase and not self.decoding.guards:
            raise KeyProblem("decoding", "`truecase` needs `guards: true`; add that, or remove it")
        return self

    def data_used(self) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each key that names a data set, that name, and the kinds that would do."""
        yield "data", self.data, ["parallel"]
        yield from (("more_data", name, ["parallel"]) for name in self.more_data)
        yield from (("helpers", name, ["parallel"]) for name in self.helpers)
        for (name, corpus), key in product(self.corpora.items(), ("text", "back_translate")):
            if text := getattr(corpus, key):
                yield f"corpora.{name}.{key}", text, ["text"]

    def models_used(self) -> Iterator[tuple[str, str, str]]:
        """Yield each key that names an outside model, that name, and a file that it must have."""
        if self.comet:
            yield "comet", self.comet, "hparams.yaml"
        for name, entry in self.pretrained.items():
            is_run = Path(entry.model, "transformers").is_dir()
            yield f"pretrained.{name}", entry.model, "transformers" if is_run else "config.json"
        if self.other_direction:
            for key, model, marker in self.turned().models_used():
                yield f"other_direction.{key}", model, marker
