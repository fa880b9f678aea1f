"""The report's account of what the translation study did."""

from collections.abc import Iterator

from lorelab.data.readers.languages import in_english
from lorelab.pipeline.records import known_fact
from lorelab.pipeline.selecting import of_kind
from lorelab.reporting.cells import seeds_in_words
from lorelab.reporting.methods import (
    listed,
    on_fidelity,
    on_trials,
    optimisation_in_words,
    runnable,
)
from lorelab.reporting.names import capitalised
from lorelab.translation.data.apostrophes import APOSTROPHES
from lorelab.translation.evaluate.steps import Exported
from lorelab.translation.grid import TranslationGrid
from lorelab.translation.report.descriptions import phases_of
from lorelab.translation.report.paper import TAMURA
from lorelab.translation.report.prose.names import objective_in_words
from lorelab.translation.train.settings import PairTraining, Seq2SeqTraining


def on_setting(grid: TranslationGrid) -> str:
    return " ".join(filter(None, [*on_data(grid), *on_training(grid)]))


def on_data(grid: TranslationGrid) -> Iterator[str]:
    setting, data = grid.setting, grid.data
    counts = known_fact(data, "pairs")
    count = f"{counts['train']:,}" if counts else "the"
    names = listed([source.name for source in (data.source, *data.more)])
    yield "We translate from {} to {},".format(*map(in_english, data.languages))
    yield f"and train on {count} sentence pairs of the data set {names}."
    if setting.pairs.overlap == "remove":
        yield "Training pairs that share a side with a scored pair were removed."
    if setting.pairs.clean:
        yield "Misaligned pairs were realigned or dropped by their lengths."
    if APOSTROPHES in (known_fact(data, "cleaned") or ()):
        yield "Apostrophes that stood apart in the training pairs were closed up."
    if setting.text.lowercase:
        yield "All text was lower-cased."
    if setting.text.moses:
        yield "Text was tokenised with Moses."
    yield from (f"The corpus {name} {each.in_words}." for name, each in grid.corpora.items())


def on_training(grid: TranslationGrid) -> Iterator[str]:
    setting, models = grid.setting, dict[str, list[str]]()
    for run in (each.trained.settled() for each in grid.evaluated):
        shape = run.shape
        size = f"{shape.encoder_layers} encoder and {shape.decoder_layers} decoder layers of width "
        models.setdefault(f"{size}{shape.width}, with {run.vocabulary.size:,} pieces", []).append(
            run.recipe
        )
    for size, recipes in models.items():
        whose = f" of {listed(recipes)}" if len(models) > 1 else ""
        yield f"The Transformer{whose} has {size}, and was trained in {run.tool or 'PyTorch'}."
    yield "Its pieces come from a joint SentencePiece BPE model of the training pairs."
    if kept := [r.recipe for r in grid.with_role("child") if r.vocabulary is not grid.vocabulary]:
        yield f"Those of {listed(kept)} are its parent's."
    if objectives := [objective_in_words(run.objective) for run in grid.pretrained]:
        yield f"The pre-training objective was {listed(objectives)}."
    if "MASS" in objectives:
        yield "MASS has the offset window of its original code."
    for name, phase in phases_of([each.trained for each in grid.evaluated]).items():
        yield f"{phase_in_words(name)} took {training_in_words(phase.training)}."
    tuned = {run.recipe for run in grid.runs if isinstance(run, Exported) and run.trained}
    present = {run.labels[0] for run in runnable(grid.with_role("outside"))}
    for name, entry in (each for each in setting.pretrained.items() if each[0] in present):
        how = "as it is, and fine-tuned" if name in tuned else "as it is"
        yield f"The model {name} is {entry.model}, which we scored {how}."
    if rounded := [run.recipe for run in of_kind(runnable(grid.runs), Exported) if run.int8]:
        yield f"The weights of {listed(rounded)} were rounded to int8."
    yield on_trials(grid.trials.values)
    if grid.trials.values and setting.trial_share < 1:
        yield f"Those trials had {setting.trial_share:.0%} of the updates."
        yield "" if grid.tunes_scratch else "The run from scratch took the first values untried."
    if grid.shared:
        yield f"The pre-training is that of {grid.shared.setting}, on pairs in both directions."
    yield f"Each recipe ran with {seeds_in_words(setting.seeds)},"
    yield f"and translated with beam {setting.decoding.beam}."
    if setting.decoding.guards:
        yield "Lines were split into sentences, and numbers, codes and unknown characters were"
        yield "copied by rule, with no others allowed."
    if setting.vocabulary.placeholders:
        yield "Placeholders for these were put into the training pairs at aligned words."
    if setting.decoding.truecase:
        yield "Words that the training sources have only in lower case were read that way."
    if setting.decoding.fit:
        yield "A least length and a repetition penalty were chosen on the validation set."
    yield "Scores come from sacreBLEU."
    if grid.pretrained:
        yield "The design follows Tamura et al. (2023)."
        yield on_fidelity(all(map(TAMURA.factors, grid.evaluated)))


def phase_in_words(name: str) -> str:
    if name.startswith("equal compute"):
        return f"The control of {name}"
    return "Training from scratch" if name == "scratch" else capitalised(name)


def training_in_words(training: Seq2SeqTraining) -> str:
    text = f"{training.updates:,} updates of {training.batch_tokens * training.accumulate:,} tokens"
    text += f" with dropout {training.dropout:g}" if training.dropout else ""
    text += f", using {optimisation_in_words(training)}"
    if not isinstance(training, PairTraining):
        return text
    kept = "checkpoint" if training.average == 1 else f"mean of the {training.average} checkpoints"
    limit = "up to " if training.patience else ""
    return f"{limit}{text}; we kept the {kept} with the lowest validation loss"
