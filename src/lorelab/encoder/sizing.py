"""Encoder settings that fit the data and the effort, for `lorelab init`. These are rules of thumb,
not tuned for each case."""

from typing import Any, NamedTuple

from lorelab.pipeline.settings import (
    Size,
    Values,
    format_count,
    merged,
    parse_count,
    rounded,
    within,
)
from lorelab.tokens.subwords import PIECES_PER_WORD, fitting_vocabulary_size


class Effort(NamedTuple):
    """Each number is the most; less data gets less."""

    held_out_words: int
    words: int
    pieces: int
    bert_updates: int
    task_updates: int


EFFORTS = {
    "demo": Effort(5000, 500_000, 2000, 1500, 250),
    "laptop": Effort(20_000, 2_000_000, 4000, 4000, 600),
    "cluster": Effort(200_000, 10**9, 50_000, 500_000, 20_000),
}
MODERN = {"architecture": "modern"}
MODELS: dict[str, Values] = {
    "demo": {"small": {"layers": 2, "width": 96, "feed_forward": 160, "heads": 3} | MODERN},
    "laptop": {"modern": {"layers": 3, "width": 128, "feed_forward": 192, "heads": 4} | MODERN},
}
# At an effort of 1, a pretrained encoder reads so many pieces of a task, and of the text.
TASK_PIECES, ADAPTATION_PIECES = 400_000, 70_000
# Pieces bound the time, since a language that the encoder never saw has far more to a word.
MOST_EPOCHS = 20
BESIDE_PRETRAINED, MOST_PASSES = 0.25, 100
PRESETS_FROM_WORDS = {"bert_16m": 0, "bert_51m": 5_000_000, "bert_124m": 25_000_000}
# What `--pretrained auto` takes, and how much that downloads.
AUTOMATIC = {
    "laptop": ("FacebookAI/xlm-roberta-base", "1.1 GB"),
    "cluster": ("FacebookAI/xlm-roberta-large", "2.2 GB"),
}


def held_out_words(size: Size, words: int) -> int:
    return within(words / 20, 100, EFFORTS[size].held_out_words)


def setting(size: Size, available: int, sample: list[str], unspaced: bool) -> Values:
    effort = EFFORTS[size]
    words = rounded(min(available, effort.words))
    smaller = [words / factor for factor in (25, 5) if size == "cluster"]
    grid = [rounded(each) for each in smaller if each >= 200_000] + [words]
    batch_size, length = (256, 128) if size == "cluster" else (36, 48 if size == "demo" else 64)
    epoch = words * PIECES_PER_WORD / (batch_size * length)
    updates = within(epoch * (500 if size == "cluster" else 40), 100, effort.bert_updates)
    pretraining = schedule(updates) | {"batch_size": batch_size, "length": length}
    pretraining |= {"bias_correction": True, "maskings": None, "next_sentence": False}
    pretraining |= {"whole_words": False} if unspaced else {}
    models: list[Any] = [MODELS.get(size)]
    if size == "cluster":
        models = [name for name, least in PRESETS_FROM_WORDS.items() if words >= least]
        short = [{"length": n, "updates": min(updates // 6, 500)} for n in (4, 8, 16)]
        pretraining |= {"learning_rate": 3e-4, "positions": "sinusoids", "short_first": short}
        pretraining["warmup"] = within(updates / 20, 10, 10_000)
    else:
        pretraining |= {"optimiser": "muon", "learning_rate": 5e-3, "weight_decay": 0.1}
        pretraining |= {"dropout": 0, "mask_rate": 0.3, "last_mask_rate": 0.15}
    # A sample shows most characters, and the size is only a ceiling.
    characters = 2 * len(set("".join(sample)))
    return {
        "words": list(map(format_count, grid)),
        "vocabulary": {"size": fitting_vocabulary_size(words, characters, effort.pieces)},
        "models": models,
        "pretraining": pretraining,
        "finetuning": {
            "learning_rate": 5e-5 if size == "cluster" else 1e-3,
            "keep_weights": size != "cluster",
        },
    }


def schedule(updates: int) -> Values:
    warmup = within(updates / 40, 10, 10_000)
    return {"updates": updates, "warmup": warmup, "validate_every": updates // 10}


def with_effort(values: Values, task_words: int, effort: float) -> Values:
    """Resize a laptop's setting. `task_words` are those of its largest training set. A pretrained
    encoder usually wins, and gains most from fine-tuning, so that gets most of the time."""
    pretraining, outside = values["pretraining"], values["pretrained"]
    pieces = parse_count(values["words"][-1]) * PIECES_PER_WORD
    epoch = pieces / (pretraining["batch_size"] * pretraining["length"])
    most = round(effort * EFFORTS["laptop"].bert_updates * (BESIDE_PRETRAINED if outside else 1))
    changes = {"pretraining": schedule(within(MOST_PASSES * epoch, 100, max(100, most)))}
    if outside:
        whole = MOST_EPOCHS * task_words * PIECES_PER_WORD
        read = within(effort * TASK_PIECES, 10_000, max(10_000, round(whole)))
        changes["pretrained"] = {
            "finetuning": {"epochs": MOST_EPOCHS, "most_pieces": format_count(read)}
        }
    if adaptation := outside.get("adaptation"):
        each = adaptation["batch_size"] * adaptation["length"]
        updates = within(min(effort * ADAPTATION_PIECES, 3 * pieces) / each, 10, 30_000)
        changes["pretrained"]["adaptation"] = {"updates": updates}
    return merged(values, changes)


def pretrained(size: Size, model: str, words: int) -> Values:
    """Size an outside encoder's adaptation and fine-tuning. On a CPU, time is the limit."""
    batch_size, length = (64, 256) if size == "cluster" else (16, 64)
    passes = 10 if size == "cluster" else 3
    most = {"demo": 20, "laptop": 200, "cluster": 30_000}[size]
    updates = within(passes * words * PIECES_PER_WORD / (batch_size * length), 10, most)
    adaptation: Values = {"updates": updates, "batch_size": batch_size, "length": length}
    finetuning: Values = {"learning_rate": 2e-5, "batch_size": 16, "warmup": 40, "restart": True}
    if size == "cluster":
        adaptation["learning_rate"] = 5e-5
    else:
        adaptation |= {"dropout": 0, "mask_rate": 0.3}
        finetuning |= {"learning_rate": 7e-5, "epochs": 7, "max_length": 128}
        finetuning["most_pieces"] = "30k" if size == "demo" else "270k"
    return {"model": model, "optional": True, "adaptation": adaptation, "finetuning": finetuning}


def task(size: Size, examples: int) -> Values:
    updates, batch = EFFORTS[size].task_updates, 32
    values: Values = {"finetuning": {"epochs": within(updates * batch / examples, 2, 10)}}
    if examples > (most := updates * batch // 2):
        values["examples"] = {"train": most}
    return values
