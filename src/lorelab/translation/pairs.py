"""Choosing the training, validation and test pairs."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

from lorelab.data.datasets import SPLITS
from lorelab.data.inspection.alignment import AlignmentWatch
from lorelab.data.overlap import overlap_key
from lorelab.data.readers import read_pairs
from lorelab.data.sampling import hold_out, sample
from lorelab.data.tally import log_tally
from lorelab.errors import LorelabError
from lorelab.files import write_lines
from lorelab.pipeline.records import Facts
from lorelab.pipeline.step import SCORED_SPLITS
from lorelab.translation.steps import SIDES, SelectPairs

Pair = tuple[str, str]
log = logging.getLogger(__name__)


def select_pairs(step: SelectPairs) -> Facts:
    tallies: dict[str, Counter[str]] = {split: Counter() for split in SPLITS}
    given = [split for split in SCORED_SPLITS if getattr(step.source.dataset, split)]
    splits = {split: list(read(step, split, tallies[split])) for split in given}
    train: Iterable[Pair] = read(step, "train", tallies["train"])
    if missing := [split for split in SCORED_SPLITS if split not in given]:
        train = take_held_out(step, list(train), missing, splits)

    overlap: Counter[str] = Counter()
    selection = step.selection
    if selection.overlap == "remove":
        train = (pair for pair, hit in with_overlap(train, splits, overlap) if not hit)
    chosen = sample(train, selection.train, selection.seed) if selection.train else list(train)
    if selection.overlap == "report":
        chosen = [pair for pair, _ in with_overlap(chosen, splits, overlap)]
    if selection.train and len(chosen) < selection.train:
        raise LorelabError(
            f"`pairs.train` asks for {selection.train:,} pairs, but {step.source.name} has only "
            f"{len(chosen):,} to train on. Lower it, or remove it to use them all."
        )
    splits["train"] = chosen

    for split in SPLITS:
        if not splits[split]:
            raise LorelabError(
                f"The {split} split of {step.source.name} has no pairs left. Check its files, "
                "and that training and test data differ."
            )
        for column, side in enumerate(SIDES):
            write_lines(step.text(split, side), (pair[column] for pair in splits[split]))
    shared = sum(hit for _, hit in with_overlap(splits["valid"], {"": splits["test"]}, Counter()))
    warn(step, overlap, shared, tallies)
    return {
        "pairs": {split: len(splits[split]) for split in SPLITS},
        "training_pairs_also_in": {split: overlap[split] for split in SCORED_SPLITS},
        "valid_pairs_also_in_test": shared,
        "reading": tallies,
    }


def read(step: SelectPairs, split: str, tally: Counter[str]) -> Iterator[Pair]:
    watch = AlignmentWatch(step.source.dataset.languages)
    for first, second in read_pairs(step.source.dataset, split, tally):
        watch.add(first, second)
        yield (second, first) if step.reverse else (first, second)
    tally.update(watch.signs())


def take_held_out(
    step: SelectPairs, pairs: list[Pair], missing: list[str], splits: dict[str, list[Pair]]
) -> list[Pair]:
    """Fill the `missing` entries of `splits`, and return the pairs that remain."""
    size = step.selection.held_out
    if 2 * size * len(missing) > len(pairs):
        raise LorelabError(
            f"{step.source.name} has {len(pairs):,} pairs, and holding out {size:,} for "
            f"{' and for '.join(missing)} would take most of them. Lower `pairs.held_out`."
        )
    # By the data set's first language, so that both directions share one split.
    keys = [overlap_key(pair[step.reverse]) for pair in pairs]
    split_of = hold_out(keys, dict.fromkeys(missing, size), step.selection.seed)
    for split in missing:
        splits[split] = [
            p for p, key in zip(pairs, keys, strict=True) if split_of.get(key) == split
        ]
    return [pair for pair, key in zip(pairs, keys, strict=True) if key not in split_of]


def with_overlap(
    pairs: Iterable[Pair], others: dict[str, list[Pair]], counts: Counter[str]
) -> Iterator[tuple[Pair, bool]]:
    """Yield each pair, and whether one of its sides occurs in `others`. Hits are counted by
    split."""
    known = {
        split: {key for pair in held for key in side_keys(pair)} for split, held in others.items()
    }
    for pair in pairs:
        keys = side_keys(pair)
        hits = [split for split in known if not known[split].isdisjoint(keys)]
        counts.update(hits)
        yield pair, bool(hits)


def side_keys(pair: Pair) -> list[tuple[int, str]]:
    return list(enumerate(map(overlap_key, pair)))


def warn(
    step: SelectPairs, overlap: Counter[str], shared: int, tallies: dict[str, Counter[str]]
) -> None:
    fate = "They were removed." if step.selection.overlap == "remove" else "They were kept."
    for split, count in sorted(overlap.items()):
        log.warning("%d training pairs share a side with the %s set. %s", count, split, fate)
    if shared:
        log.warning("%d validation pairs share a side with the test set.", shared)
    for split, tally in tallies.items():
        log_tally(f"the {split} split", tally)
