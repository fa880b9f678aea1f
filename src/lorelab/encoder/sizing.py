"""Encoder settings that fit the data and the effort, for `lorelab init`. These are rules of thumb,
not tuned for each case."""

from typing import Any, NamedTuple

from lorelab.pipeline.settings import Size, Values, format_count, rounded, within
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
    "laptop": Effort(20_000, 2_000_000, 4000, 4000, 800),
    "cluster": Effort(200_000, 10**9, 50_000, 500_000, 20_000),
}
SMALL = {"layers": 2, "width": 96, "feed_forward": 256, "heads": 3}
MEDIUM = {"layers": 2, "width": 128, "feed_forward": 512, "heads": 4}
PRESETS_FROM_WORDS = {"bert_16m": 0, "bert_51m": 5_000_000, "bert_124m": 25_000_000}


def held_out_words(size: Size, words: int) -> int:
    return within(words / 20, 100, EFFORTS[size].held_out_words)


def setting(size: Size, available: int, sample: list[str], unspaced: bool) -> Values:
    effort = EFFORTS[size]
    words = rounded(min(available, effort.words))
    factors, least = {"demo": ([], 0), "laptop": ([4], 20_000), "cluster": ([25, 5], 200_000)}[size]
    grid = [rounded(words / factor) for factor in factors if words / factor >= least] + [words]
    batch_size, length = (256, 128) if size == "cluster" else (32, 48 if size == "demo" else 64)
    epoch = words * PIECES_PER_WORD / (batch_size * length)
    updates = within(epoch * (500 if size == "cluster" else 40), 100, effort.bert_updates)
    pretraining: Values = {"updates": updates, "warmup": within(updates / 20, 10, 10_000)}
    pretraining |= {"batch_size": batch_size, "length": length, "validate_every": updates // 10}
    pretraining |= {"bias_correction": True, "maskings": None, "next_sentence": False}
    pretraining |= {"positions": "sinusoids"} | ({"whole_words": False} if unspaced else {})
    short = min(updates // 6, 500)
    pretraining["short_first"] = [{"length": n, "updates": short} for n in (4, 8, 16)]
    models: list[Any]
    if size == "cluster":
        models = [name for name, least in PRESETS_FROM_WORDS.items() if words >= least]
        pretraining["learning_rate"] = 3e-4
    else:
        models = [{"small": SMALL}] + ([{"medium": MEDIUM}] if size == "laptop" else [])
        pretraining |= {"learning_rate": 2e-3, "dropout": 0, "mask_rate": 0.3}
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


def task(size: Size, examples: int) -> Values:
    updates, batch = EFFORTS[size].task_updates, 32
    values: Values = {"finetuning": {"epochs": within(updates * batch / examples, 2, 10)}}
    if examples > (most := updates * batch // 2):
        values["examples"] = {"train": most}
    return values
