"""Training the best translator on with corrections, and scoring it before and after."""

import shutil
from dataclasses import replace
from typing import Any

import numpy as np

from lorelab.data.corrections import LEARNED
from lorelab.files import stored_lines, write_json_lines, write_lines
from lorelab.pipeline.job import run_step
from lorelab.pipeline.records import Facts, facts_of
from lorelab.pipeline.step import SCORED_SPLITS, Source
from lorelab.tokens.store import TokenArray
from lorelab.translation.correct.pairs import LEAST_REPEATS, sorted_out
from lorelab.translation.correct.steps import CorrectedTranslator, GrownVocabulary, MixedPairs
from lorelab.translation.data.cleaning import Pair
from lorelab.translation.data.steps import Vocabulary
from lorelab.translation.decode.guards import WORD
from lorelab.translation.evaluate.metrics import CHRF, TextMetric, metric_named
from lorelab.translation.evaluate.runs import export_and_score
from lorelab.translation.evaluate.scoring import tokeniser_of
from lorelab.translation.evaluate.steps import Evaluate, EvaluatePretrained, Exported
from lorelab.translation.export.cards import write_cards
from lorelab.translation.models.settings import COMPONENTS
from lorelab.translation.models.steps import FINETUNING, Parent, PrepareTranslator
from lorelab.translation.train.settings import PairTraining
from lorelab.translation.train.steps import TunePretrained
from lorelab.translation.translator import Translator
from lorelab.tuning.corrections import judged, nothing_to_learn, say_what_is_left_out

# Each correction is read at least this often, in at least so many passes.
VISITS, PASSES, BATCH_TOKENS = 6, 2, 1000
# A few corrections are to be learned by heart, and many are to teach what holds elsewhere.
FEW = {"dropout": 0, "learning_rate": 2e-3}
MANY = {"dropout": 0.1, "learning_rate": 4e-3}
MOST_ADAM_RATE = 5e-4
FOLLOWED_CHRF = 0.8


def correct_translator(step: CorrectedTranslator) -> Facts:
    base, old = step.base, step.base.data
    data = MixedPairs(
        folder=step.folder / "data",
        old=old,
        content=step.content,
        corrections=step.corrections,
        **{name: getattr(old, name) for name in ("source", "reverse", "selection")},
    )
    used, held_out, disputed = sorted_out(data)
    say_what_is_left_out(step, held_out, disputed)
    write_lines(step.folder / LEARNED, (source for source, _ in used))
    by_language = (dict(zip(old.languages, pair, strict=True)) for pair in used)
    write_json_lines(step.folder / "pairs.jsonl", by_language)
    if not used:
        return nothing_to_learn(step, len(held_out))
    before = Translator(base.folder)
    run_step(data)
    trained = own_model(base, data) if isinstance(base, Evaluate) else outside_model(base, data)
    run = replace(trained, folder=step.folder, recipe="corrected")
    # The base's search stays, so that only the corrections make the difference.
    search = {name: before.settings[name] for name in ("fitted", "length_ratio")}
    taught = {word for source, _ in used for word in WORD.findall(source)}
    lower_case = before.settings["lower_case"]
    search["lower_case"] = [word for word in lower_case if word.capitalize() not in taught]
    facts, scripts = export_and_score(run, search)
    shutil.rmtree(step.folder / "start")
    write_cards(step.as_run(len(used)), scripts)

    metric = metric_named(base.scoring.choose_by)
    counts = {s: [split_counts(each, s, metric) for each in (base, run)] for s in SCORED_SPLITS}
    found = [on_corrections(each, used, base) for each in (before, Translator(step.folder))]
    facts["followed"], facts["chrf_on_corrections"] = zip(*found, strict=True)
    # Learning a few sentences by heart costs up to about a point on the others.
    facts |= judged(metric, counts, allowed_loss=metric.point)
    return facts | {"used": len(used), "held_out": len(held_out)}


def done(step: Any) -> Any:
    run_step(step)
    return step


def own_model(base: Evaluate, data: MixedPairs) -> Evaluate:
    folder, earlier, last = data.folder.parent, base.vocabulary, base.trained
    vocabulary = GrownVocabulary(
        folder=folder / "vocabulary",
        data=data,
        text=earlier.text,
        subwords=earlier.subwords,
        earlier=earlier,
    )
    start = Parent(
        folder=folder / "start", corpus_name=base.recipe, model=last, vocabulary=done(vocabulary)
    )
    trained = replace(
        last,
        folder=folder / "training",
        planned_as="",
        start=done(start),
        vocabulary=vocabulary,
        training=briefly(last.training, data, vocabulary),
        engine="torch",
        transferred=COMPONENTS,
        frozen=(),
    )
    return replace(base, trained=done(trained), vocabulary=vocabulary)


def outside_model(base: EvaluatePretrained, data: MixedPairs) -> EvaluatePretrained:
    folder = data.folder.parent
    export = Source(base.recipe, base.folder / "transformers", (base.fingerprint,), None)
    prepared = done(replace(base.prepared, folder=folder / "start", original=export, data=data))
    training = briefly(base.trained.training if base.trained else FINETUNING, data, prepared)
    trained = TunePretrained(
        folder=folder / "training", prepared=prepared, training=training, seed=1
    )
    return replace(base, prepared=prepared, trained=done(trained))


def briefly(
    last: PairTraining, data: MixedPairs, arrays: Vocabulary | PrepareTranslator
) -> PairTraining:
    """Keep the last weights. Validation would prefer those that have not yet learned the new."""
    pieces = TokenArray.open(arrays.array("train", "target")).lengths().sum()
    repeats = facts_of(data)["repeats"]
    updates = max(10, round(max(PASSES, VISITS / repeats) * pieces / BATCH_TOKENS))
    changes: Facts = {"updates": updates, "validate_every": updates, "warmup": updates // 10}
    changes |= {"batch_tokens": BATCH_TOKENS, "accumulate": 1, "average": 1, "clip_norm": 1.0}
    changes |= {"schedule": "linear"} | (FEW if repeats > LEAST_REPEATS else MANY)
    if last.optimiser == "adam":
        changes["learning_rate"] = min(last.learning_rate, MOST_ADAM_RATE)
    return last.model_copy(update=changes)


def split_counts(run: Exported, split: str, metric: TextMetric) -> list[list[int]]:
    found = list(stored_lines(run.folder / f"{split}.hyp"))
    wanted = list(stored_lines(run.data.text(split, "target")))
    return metric.counts(found, wanted, run.text.lowercase, tokeniser_of(run))[0]


def on_corrections(translator: Translator, pairs: list[Pair], run: Exported) -> tuple[int, float]:
    """Return how many corrections a model follows, and its chrF on them all."""
    sources, targets = map(list, zip(*pairs, strict=True))
    counts, _ = CHRF.counts(translator.translate(sources), targets, run.text.lowercase, "none")
    followed = sum(CHRF.from_totals(each) >= FOLLOWED_CHRF for each in counts)
    return followed, CHRF.from_totals(np.sum(counts, axis=0).tolist())
