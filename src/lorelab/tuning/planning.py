"""Joining a run to its trials, which share every step that their values leave as it is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

from lorelab.pipeline.step import Step
from lorelab.tuning.steps import Tuned

T = TypeVar("T", bound=Tuned)


class Trials:
    def __init__(self) -> None:
        self.known: dict[str, Step] = {}

    def tune(self, run: T, scored: Mapping[str, Step], training_of: Callable[[Any], Step]) -> T:
        """Give `run` its trials. `scored` has its first seed under each trial's values. Where the
        values make no difference to it, it stays as it is."""
        names = {trial.fingerprint: name for name, trial in list(scored.items())[::-1]}
        if len(names) < 2:
            return run
        self.know(run.needed)
        distinct = {name: trial for name, trial in scored.items() if name in names.values()}
        trials = tuple(map(self.shared, distinct.values()))
        tried = tuple(map(training_of, trials))
        inputs = tuple(dict.fromkeys(step for each in tried for step in each.needed))
        return replace(
            run, trials=trials, trial_inputs=inputs, trial_names=tuple(distinct), tried=tried
        )

    def know(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if step.fingerprint not in self.known:
                self.known[step.fingerprint] = step
                self.know(step.needed)

    def shared(self, value: Any) -> Any:
        """Return the value with each step in it replaced by the known one of the same meaning."""
        if type(value) is tuple:
            return tuple(map(self.shared, value))
        if not isinstance(value, Step) or value.downloads:
            return value
        if value.fingerprint not in self.known:
            own = {each.name: self.shared(getattr(value, each.name)) for each in fields(value)}
            self.known[value.fingerprint] = replace(value, **own)
        return self.known[value.fingerprint]
