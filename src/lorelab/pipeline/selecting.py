"""Picking and grouping steps."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from lorelab.pipeline.step import Step

S = TypeVar("S", bound=Step)
K = TypeVar("K", bound=Hashable)


def of_kind(steps: Iterable[Step], kind: type[S]) -> list[S]:
    return [step for step in steps if isinstance(step, kind)]


def grouped_by(runs: Iterable[S], key: Callable[[S], K]) -> dict[K, list[S]]:
    """Group the runs, in the order in which the keys first occur."""
    groups: dict[K, list[S]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def in_order(steps: Iterable[Step]) -> list[Step]:
    """Put each step after those among them that it builds on, and otherwise keep the order."""
    given, placed = dict.fromkeys(steps), dict[Step, None]()

    def place(step: Step) -> None:
        if step in given and step not in placed:
            for earlier in step.needed:
                place(earlier)
            placed[step] = None

    for step in given:
        place(step)
    return list(placed)
