"""Signs that pairs do not translate each other. They rest on lengths, and know no language."""

from collections.abc import Sequence

import numpy as np

from lorelab.data.overlap import overlap_key
from lorelab.data.readers.languages import base_code

BLOCK, SHIFTS = 50, (1, -1, 2, -2, 3, -3, 4, -4, 5, -5)
ENGLISH = {"the", "of", "and", "that", "with", "for", "this", "you", "are", "from"}


def signs_of_misalignment(pairs: Sequence[tuple[str, str]], languages: Sequence[str]) -> list[str]:
    source, target = np.log([[len(side) for side in pair] for pair in pairs]).T
    signs = [slip(source, target), swap(pairs, languages)]
    ratios = target - source
    odd = (np.abs(ratios - np.median(ratios)) > np.log(3)) & (np.maximum(source, target) > 3.4)
    same = np.array([overlap_key(left) == overlap_key(right) for left, right in pairs])
    for flags, what in ((odd, "one side three times as long as usual"), (same, "equal sides")):
        if flags.mean() > 0.01:
            signs.append(f"{flags.sum():,} pairs have {what}, the first pair {flags.argmax() + 1}.")
    return [sign for sign in signs if sign]


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if a.std() > 1e-9 and b.std() > 1e-9 else np.nan


def slip(source: np.ndarray, target: np.ndarray) -> str | None:
    """A lost line shifts all that follow, and their lengths then fit a neighbour's."""
    count = len(source)
    for start in range(0, count - BLOCK // 2, BLOCK):
        rows = np.arange(start, min(start + BLOCK, count))
        own = correlation(source[rows], target[rows])
        for shift in SHIFTS if own < 0.5 else ():
            inside = rows[(rows + shift >= 0) & (rows + shift < count)]
            if correlation(source[inside], target[inside + shift]) > max(0.7, own + 0.3):
                place = f"{abs(shift)} {'further down' if shift > 0 else 'further up'}"
                return (
                    f"From about pair {start + 1:,}, a source's length fits the target {place}. "
                    "A line may be missing."
                )
    if count >= BLOCK and (whole := correlation(source, target)) < 0.5:
        return f"The lengths of the sides hardly go together (correlation {whole:.2f})."
    return None


def swap(pairs: Sequence[tuple[str, str]], languages: Sequence[str]) -> str | None:
    codes = list(map(base_code, languages))
    if codes.count("en") != 1:
        return None
    counts = [
        sum(word in ENGLISH for text in side for word in text.lower().split())
        for side in zip(*pairs[:1000], strict=True)
    ]
    english = codes.index("en")
    if counts[1 - english] > 5 * counts[english] + 5:
        return f"The side read as {languages[1 - english]} looks English. Swap the languages."
    return None
