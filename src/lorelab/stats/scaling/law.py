"""The law of Hoffmann et al. (2022), L = E + A / N^alpha + B / D^beta, and the data-constrained
one of Muennighoff et al. (2023), in which repeated tokens and surplus parameters count for less.

A law is a vector with an entry for each of its constants: the exponents as they are, and the
logarithms of the others. Its length tells which law it is.
"""

from collections.abc import Mapping

import numpy as np

from lorelab.stats.scaling.runs import Runs

CHINCHILLA = ("E", "A", "B", "alpha", "beta")
DATA_CONSTRAINED = (*CHINCHILLA, "R_D", "R_N")
EXPONENTS = ("alpha", "beta")


def constants_of(runs: Runs) -> tuple[str, ...]:
    return CHINCHILLA if runs.unique_tokens is None else DATA_CONSTRAINED


def as_entry(name: str, value: float) -> float:
    return value if name in EXPONENTS else float(np.log(value))


def as_vector(constants: Mapping[str, float]) -> np.ndarray:
    return np.array([as_entry(n, constants[n]) for n in DATA_CONSTRAINED if n in constants])


def as_constants(law: np.ndarray) -> dict[str, float]:
    entries = zip(DATA_CONSTRAINED, law.tolist(), strict=False)
    return {name: entry if name in EXPONENTS else float(np.exp(entry)) for name, entry in entries}


def predicted_loss(law: np.ndarray, runs: Runs) -> np.ndarray:
    return np.exp(log_loss(law, runs)[0])


def log_loss(law: np.ndarray, runs: Runs) -> tuple[np.ndarray, np.ndarray]:
    """Predict each run's log loss, with a row of its derivatives for each entry of the law."""
    e, a, b, alpha, beta, *limits = law
    size, data = np.log(runs.parameters), np.log(runs.tokens)
    if limits:
        assert runs.unique_tokens is not None
        unique = np.minimum(np.log(runs.unique_tokens), data)
        # The size that is compute-optimal for one pass over the unique tokens.
        fitting = (a - b + np.log(alpha / beta) + beta * unique) / alpha
        needed = np.minimum(size, fitting)
        of_repeats, _, by_r_d = worth(data - unique, limits[0])
        of_surplus, by_surplus, by_r_n = worth(size - needed, limits[1])
        size, data = needed + of_surplus, unique + of_repeats
    terms = np.exp([np.full_like(size, e), a - alpha * size, b - beta * data])
    total = terms.sum(axis=0)
    of_e, of_size, of_data = terms / total
    slopes = np.array([of_e, of_size, of_data, -size * of_size, -data * of_data])
    if limits:
        through_fitting = of_size * (by_surplus - 1)
        slopes[1:] += through_fitting * np.array(
            np.broadcast_arrays(1, -1, 1 / alpha - fitting, unique - 1 / beta)
        )
        slopes = np.vstack([slopes, -beta * of_data * by_r_d, -alpha * of_size * by_r_n])
    return np.log(total), slopes


def worth(log_ratio: np.ndarray, log_limit: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return what 1 + R times as much is worth: ln(1 + R*(1 - exp(-R / R*))), where ln R* is
    `log_limit`. Then its derivatives by the two arguments."""
    extra, limit = np.expm1(log_ratio.clip(max=100)), np.exp(log_limit)
    left = np.exp(-extra / limit)
    total = 1 + limit * (1 - left)
    return np.log(total), left * (extra + 1) / total, (total - 1 - extra * left) / total
