"""Signs that pairs do not translate each other. They rest on lengths, and know no language."""

from array import array
from collections.abc import Sequence

import numpy as np

from lorelab.data.overlap import overlap_key
from lorelab.data.readers.languages import base_code

BLOCK, SHIFTS = 50, [sign * size for size in range(1, 11) for sign in (1, -1)]
ENGLISH = {"the", "of", "and", "that", "with", "for", "this", "you", "are", "from"}


class AlignmentWatch:
    """Notes a few numbers of each pair that passes, so that a corpus need not fit in memory."""

    def __init__(self, languages: Sequence[str]) -> None:
        self.languages, self.first = languages, list[tuple[str, str]]()
        self.lengths, self.same = array("f"), bytearray()

    def add(self, source: str, target: str) -> None:
        self.lengths.extend([len(source) or 1, len(target) or 1])
        self.same.append(overlap_key(source) == overlap_key(target))
        self.first += [(source, target)] if len(self.first) < 1000 else []

    def signs(self) -> list[str]:
        if not self.first:
            return []
        source, target = np.log(np.array(self.lengths, float).reshape(-1, 2)).T
        signs = [slip(source, target), swap(self.first, self.languages)]
        ratios = target - source
        odd = (np.abs(ratios - np.median(ratios)) > np.log(3)) & (np.maximum(source, target) > 3.4)
        flagged = {"one side three times as long as usual": odd, "equal sides": np.array(self.same)}
        for what, flags in flagged.items():
            if flags.mean() > 0.01:
                first = flags.argmax() + 1
                signs.append(f"{flags.sum():,} pairs have {what}, the first pair {first}.")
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
        for side in zip(*pairs, strict=True)
    ]
    english = codes.index("en")
    if counts[1 - english] > 5 * counts[english] + 5:
        return f"The side read as {languages[1 - english]} looks English. Swap the languages."
    return None
