"""The uncertainty of a fitted law: its intervals, its held-out error, and what is left open."""

import math

import numpy as np

from lorelab.stats.scaling.fitting import RANGES, Held, best_fit, objective, refit
from lorelab.stats.scaling.law import as_constants, constants_of, log_loss, predicted_loss
from lorelab.stats.scaling.runs import Runs

RESAMPLES, HELD_OUT_SHARE = 1000, 0.1
PROFILE = np.geomspace(0.3, 1000, 15).tolist()
# Values closer than this count as one size: files round them in different ways.
SAME_SIZE = 1.05
WIDEST_RATIO, WORST_ERROR, LEAST_SHARE = 3, 0.05, 0.001
Intervals = dict[str, tuple[float, float]]


def obstacles(runs: Runs, held: Held) -> list[str]:
    """Say why no fit to these runs could mean anything."""
    found, free = [], [name for name in constants_of(runs) if name not in held]
    axes = {"alpha": ("model sizes", runs.parameters), "beta": ("amounts of tokens", runs.tokens)}
    for exponent, (what, values) in axes.items():
        if exponent in free and (count := distinct(values)) < 3:
            found.append(f"It needs 3 {what}, and the runs have {count}. Add others.")
    points = len(set(zip(runs.parameters, runs.tokens, repeats_of(runs), strict=True)))
    if points <= len(free):
        found.append(f"{points} different points cannot fix {len(free)} constants. Add runs.")
    if not found and {"alpha", "beta"} <= set(free):
        size, data = np.log(runs.parameters), np.log(runs.tokens)
        if np.ptp(data - np.polyval(np.polyfit(size, data, 1), size)) < 2 * math.log(SAME_SIZE):
            found.append(
                "Parameters and tokens change in step, so their effects cannot be told apart. "
                "Train one model size on several amounts of tokens."
            )
    if "R_D" in free and repeats_of(runs).max() < SAME_SIZE:
        found.append("No run repeats its tokens. Add runs of several epochs.")
    return found


def distinct(values: np.ndarray) -> int:
    count, last = 0, 0.0
    for value in np.unique(values):
        if value > SAME_SIZE * last:
            count, last = count + 1, value
    return count


def repeats_of(runs: Runs) -> np.ndarray:
    return runs.tokens / (runs.tokens if runs.unique_tokens is None else runs.unique_tokens)


def intervals(law: np.ndarray, runs: Runs, held: Held) -> Intervals:
    """Bootstrap 95% intervals by drawing whole runs, as the points of one curve are not
    independent."""
    rows = [np.flatnonzero(runs.run == run) for run in np.unique(runs.run)]
    drawn = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    laws = [refit(law, runs.take(np.concatenate([rows[i] for i in each])), held) for each in drawn]
    low, high = map(as_constants, np.quantile(laws, [0.025, 0.975], axis=0))
    return {name: (low[name], high[name]) for name in low if name not in held}


def largest(runs: Runs) -> np.ndarray:
    """Mark the rows of the tenth of the runs with the most FLOPs, and then the most text."""
    order = np.lexsort([-repeats_of(runs), runs.flops])[::-1]
    ranked = list(dict.fromkeys(runs.run[order]))
    return np.isin(runs.run, ranked[: math.ceil(HELD_OUT_SHARE * len(ranked))])


def held_out_losses(runs: Runs, held: Held) -> np.ndarray | None:
    """Predict the rows of the largest runs from a fit to the others."""
    smaller = runs.take(~largest(runs))
    if not smaller.count or obstacles(smaller, held):
        return None
    return predicted_loss(best_fit(smaller, held), runs.take(largest(runs)))


def profile(law: np.ndarray, runs: Runs, held: Held) -> list[tuple[float, float]]:
    """Return the least objective for each value of R_D, which runs often leave wide open."""
    values = sorted([*PROFILE, as_constants(law)["R_D"]])
    return [(r, objective(refit(law, runs, {**held, "R_D": r}), runs)[0]) for r in values]


def doubts(law: np.ndarray, runs: Runs, spans: Intervals) -> list[str]:
    """Say why these constants should not be quoted, although a fit exists."""
    found, (_, of_size, of_data) = [], log_loss(law, runs)[1][:3]
    for what, share in (("parameters", of_size), ("tokens", of_data)):
        if np.ptp(share) < LEAST_SHARE:
            found.append(f"The loss does not fall with more {what}, as the law assumes.")
    # A and B move with the exponents, and are wide even in the best of fits.
    if loose := [name for name in spans if name not in ("A", "B") and is_loose(name, *spans[name])]:
        found.append(
            f"The runs leave {', '.join(loose)} open: an interval spans more than a factor of "
            f"{WIDEST_RATIO}, or reaches the edge of the search. Add runs over a wider range."
        )
    if runs.count < 2 * len(spans):
        found.append(f"{runs.count} runs are few for {len(spans)} constants and their intervals.")
    if (error := np.abs(predicted_loss(law, runs) / runs.loss - 1).mean()) > WORST_ERROR:
        found.append(f"The law misses the runs that it was fitted to by {error:.0%} on average.")
    return found


def is_loose(name: str, low: float, high: float) -> bool:
    least, most = RANGES[name]
    return high > WIDEST_RATIO * low or low < 1.01 * least or high > 0.99 * most
