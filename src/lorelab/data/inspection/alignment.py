"""Signs that pairs do not translate each other. They rest on lengths, and know no language."""

from collections.abc import Sequence

import numpy as np

from lorelab.data.overlap import overlap_key
from lorelab.data.readers.languages import base_code

BLOCK, SHIFTS = 50, [sign * size for size in range(1, 11) for sign in (1, -1)]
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
    """Look for a place where the sides slip. A lost line shifts all that follow, and their lengths
    then fit a neighbour's."""
    count = len(source)
    blocks = [np.arange(i, min(i + BLOCK, count)) for i in range(0, count - BLOCK // 2, BLOCK)]
    fits = np.array([correlation(source[rows], target[rows]) for rows in blocks])
    mostly_good = (fits > 0.8).sum() > len(blocks) / 2
    poor = [rows for rows, fit in zip(blocks, fits, strict=True) if fit < 0.4]
    if poor := [rows for rows in poor if mostly_good or better_shift(source, target, rows)]:
        shift = better_shift(source, target, poor[0])
        way = f"{abs(shift)} further {'down' if shift > 0 else 'up'}"
        return (
            f"About {sum(map(len, poor)):,} pairs, between pair {poor[0][0] + 1:,} and "
            f"{poor[-1][-1] + 1:,}, have sides whose lengths do not go together."
        ) + f" At first a source's length fits the target {way}: a line may be lost." * bool(shift)
    if count >= BLOCK and (whole := correlation(source, target)) < 0.5:
        return f"The lengths of the sides hardly go together (correlation {whole:.2f})."
    return None


def better_shift(source: np.ndarray, target: np.ndarray, rows: np.ndarray) -> int:
    for shift in SHIFTS:
        inside = rows[(rows + shift >= 0) & (rows + shift < len(source))]
        if correlation(source[inside], target[inside + shift]) > 0.7:
            return shift
    return 0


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
