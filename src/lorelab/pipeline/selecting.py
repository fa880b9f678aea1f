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


def with_earlier_steps(steps: Iterable[Step]) -> list[Step]:
    """List each step after all that it builds on. Downloads, which all share, are left out."""
    placed: dict[Step, None] = {}

    def place(step: Step) -> None:
        if step not in placed and not step.downloads:
            for earlier in step.needed:
                place(earlier)
            placed[step] = None

    for step in steps:
        place(step)
    return list(placed)
