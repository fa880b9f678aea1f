"""The settings that a config's `trials` stand for."""

import math
from collections.abc import Collection
from fnmatch import fnmatchcase
from itertools import product
from typing import Annotated, Any, TypeVar

import regex
from pydantic import BeforeValidator, Field, ValidationError

from lorelab.pipeline.settings import KeyProblem, Settings, as_list, explain
from lorelab.pipeline.step import digest

MOST_TRIALS, LONGEST_FOLDER = 100, 100
TrialValues = dict[str, Annotated[list[Any], Field(min_length=1), BeforeValidator(as_list)]]
S = TypeVar("S", bound=Settings)


def variants(setting: S, trials: TrialValues) -> dict[str, S]:
    """Return the setting with each combination of the values, under a name that says which."""
    written, found = setting.model_dump(mode="json", exclude_unset=True, exclude={"trials"}), {}
    for values in product(*trials.values()) if trials else ():
        raw, chosen = written, list(zip(trials, values, strict=True))
        for key, value in chosen:
            raw = with_value(raw, key.split("."), value)
        name = ", ".join(f"{key} {value}" for key, value in chosen)
        try:
            found[name] = type(setting).model_validate(raw)
        except ValidationError as error:
            raise KeyProblem("trials", f"with {name}: {explain(error, raw)}") from None
    return found


def with_value(raw: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    inside = raw if isinstance(raw, dict) else {}
    return inside | {keys[0]: with_value(inside.get(keys[0]), keys[1:], value)}


def check_trials(setting: Settings, trials: TrialValues, tunable: Collection[str]) -> None:
    """`tunable` holds patterns of the keys that may be tried."""
    for key in trials:
        if not any(fnmatchcase(key, pattern) for pattern in tunable):
            raise KeyProblem("trials", f"{key} cannot be tried; choose from {', '.join(tunable)}")
    if (count := math.prod(map(len, trials.values()))) > MOST_TRIALS:
        raise KeyProblem("trials", f"{count:,} combinations are over {MOST_TRIALS}; list fewer")
    variants(setting, trials)


def folder_name(trial: str) -> str:
    name = regex.sub(r"[^\w.-]+", "_", trial)
    return name if len(name.encode()) <= LONGEST_FOLDER else digest(trial)[:12]
