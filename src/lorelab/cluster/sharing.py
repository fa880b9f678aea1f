"""Putting short GPU steps into one job, since schedulers punish many short ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from lorelab.cluster.sbatch import Request

SHORT_MINUTES, MOST_SHARING = 60, 12
K = TypeVar("K")


def shared_jobs(requests: Mapping[K, Request], most_minutes: int) -> list[tuple[Request, list[K]]]:
    """Group the steps that are ready. A group asks for their total time and their most memory."""
    jobs: list[tuple[Request, list[K]]] = []
    for key, request in requests.items():
        for index, (shared, keys) in enumerate(jobs):
            minutes = shared.needs.minutes + request.needs.minutes
            has_room = len(keys) < MOST_SHARING and minutes <= most_minutes
            if has_room and can_share(request, requests[keys[0]]):
                memory = max(shared.needs.mem_mb, request.needs.mem_mb)
                needs = replace(shared.needs, minutes=minutes, mem_mb=memory)
                jobs[index] = replace(shared, needs=needs), [*keys, key]
                break
        else:
            jobs.append((request, [key]))
    return jobs


def can_share(a: Request, b: Request) -> bool:
    short = all(each.needs.gpus == 1 and each.needs.minutes <= SHORT_MINUTES for each in (a, b))
    return short and (a.options, a.needs.cpus) == (b.options, b.needs.cpus)
