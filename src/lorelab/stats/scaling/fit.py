"""Both laws for a set of runs, in the form of `lorelab fit --json` (docs/scaling.md)."""

from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lorelab.errors import LorelabError
from lorelab.stats.scaling import uncertainty
from lorelab.stats.scaling.fitting import RANGES, Held, best_fit, objective
from lorelab.stats.scaling.law import as_constants, constants_of, predicted_loss
from lorelab.stats.scaling.runs import Runs

Fit = dict[str, Any]


def fit_laws(runs: Runs, held: Held) -> Fit:
    """Fit the Chinchilla law, and within it the data-constrained one if the runs have unique
    tokens."""
    known = constants_of(runs)
    for name, value in held.items():
        if name not in known:
            raise LorelabError(f"The law has no constant {name}. Choose from {', '.join(known)}.")
        if not (least := RANGES[name][0]) <= value <= (most := RANGES[name][1]):
            raise LorelabError(f"{name} cannot be {value:g}. Keep it from {least:g} to {most:g}.")
    runs = runs.lowest_so_far()
    plain = replace(runs, unique_tokens=None)
    return fit_law(plain, {name: held[name] for name in held if name in constants_of(plain)}) | {
        "measure": runs.measure,
        "runs": runs.count,
        "points": len(runs.loss),
        "data_constrained": None if runs.unique_tokens is None else fit_law(runs, held),
    }


# On seven constants the optimiser's threads only wait for each other, for several times as long.
@threadpool_limits.wrap(limits=1)
def fit_law(runs: Runs, held: Held) -> Fit:
    fit: Fit = dict.fromkeys([*constants_of(runs), "objective", "error", "held_out"])
    fit |= {"intervals": {}, "profile": [], "problems": uncertainty.obstacles(runs, held)}
    if not fit["problems"]:
        law = best_fit(runs, held)
        spans = uncertainty.intervals(law, runs, held)
        fit |= as_constants(law) | {
            "objective": objective(law, runs)[0],
            "error": float(errors(predicted_loss(law, runs), runs).mean()),
            "held_out": held_out(runs, held),
            "intervals": spans,
            "profile": uncertainty.profile(law, runs, held) if "R_D" in spans else [],
            "problems": uncertainty.doubts(law, runs, spans),
        }
    return fit | {"determined": not fit["problems"]}


def held_out(runs: Runs, held: Held) -> dict[str, Any] | None:
    if (predicted := uncertainty.held_out_losses(runs, held)) is None:
        return None
    largest = runs.take(uncertainty.largest(runs))
    return {
        "runs": largest.count,
        "error": float(errors(predicted, largest).mean()),
        "largest_error": float(errors(predicted, largest).max()),
        "observed": largest.loss.tolist(),
        "predicted": predicted.tolist(),
    }


def errors(predicted: np.ndarray, runs: Runs) -> np.ndarray:
    return np.abs(predicted / runs.loss - 1)


def by_name(fit: Fit) -> dict[str, Fit]:
    laws = {"Chinchilla": fit, "Data-constrained": fit["data_constrained"]}
    return {name: law for name, law in laws.items() if law}
