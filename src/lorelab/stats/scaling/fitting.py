"""Finding the law with the least sum of Huber losses, as both papers do."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import scipy  # it loads its parts at first use, which planning never gets to

from lorelab.stats.scaling.law import as_entry, as_vector, constants_of, log_loss
from lorelab.stats.scaling.runs import Runs

HUBER_DELTA = 1e-3
RANGES = {
    "E": (1e-6, 1e6),
    "A": (1e-12, 1e40),
    "B": (1e-12, 1e40),
    "alpha": (0.005, 3),
    "beta": (0.005, 3),
    "R_D": (0.01, 1e5),
    "R_N": (0.01, 1e5),
}
START_EXPONENTS = (0.05, 0.1, 0.2, 0.35, 0.6, 1, 2)
START_LIMITS = (1, 10, 100)
MOST_STARTS = 50
# At SciPy's own tolerances a refit stops where it starts, and intervals come out far too narrow.
TIGHT = {"ftol": 1e-15, "gtol": 1e-12, "maxiter": 1000, "maxcor": 20}
Held = Mapping[str, float]


def objective(law: np.ndarray, runs: Runs) -> tuple[float, np.ndarray]:
    """Return the sum of Huber losses, and its gradient."""
    predicted, slopes = log_loss(law, runs)
    residuals = predicted - np.log(runs.loss)
    clipped = residuals.clip(-HUBER_DELTA, HUBER_DELTA)
    return float(clipped @ (residuals - clipped / 2)), slopes @ clipped


def refit(start: np.ndarray, runs: Runs, held: Held) -> np.ndarray:
    """Find the nearest minimum."""
    ranges = {n: (held[n],) * 2 if n in held else RANGES[n] for n in constants_of(runs)}
    bounds = np.array([[as_entry(name, end) for end in ends] for name, ends in ranges.items()])
    start = start.clip(*bounds.T)
    options = {"bounds": bounds, "options": TIGHT}
    return scipy.optimize.minimize(objective, start, (runs,), "L-BFGS-B", True, **options).x


def best_fit(runs: Runs, held: Held) -> np.ndarray:
    """Fit from the most promising starts: the data-constrained law if the runs have unique
    tokens."""

    def cost(law: np.ndarray) -> float:
        return objective(law, runs)[0]

    promising = sorted(starts(runs, held), key=cost)[:MOST_STARTS]
    return min((refit(start, runs, held) for start in promising), key=cost)


def starts(runs: Runs, held: Held) -> Iterator[np.ndarray]:
    """Yield laws to start from. Given its exponents the plain law is linear, so each start already
    lies near the runs."""
    alphas, betas = ([held[n]] if n in held else START_EXPONENTS for n in ("alpha", "beta"))
    limits = [{"R_D": d, "R_N": n} for d, n in product(START_LIMITS, repeat=2)]
    for alpha, beta in product(alphas, betas):
        terms = np.array([runs.loss**0, runs.parameters**-alpha, runs.tokens**-beta]) / runs.loss
        scales = terms.mean(axis=1)
        shares, _ = scipy.optimize.nnls(terms.T / scales, np.ones(len(runs.loss)))
        # A term that starts at nothing has no gradient, and would stay there.
        plain = dict(zip("EAB", shares.clip(min=0.02) / scales, strict=True))
        for more in [{}] if runs.unique_tokens is None else limits:
            yield as_vector(plain | {"alpha": alpha, "beta": beta} | more | dict(held))
