"""The report's first sentences. What is compared is chosen on validation data."""

import statistics
from collections.abc import Sequence
from typing import TypeVar

from lorelab.analysis.optima import lowest_point
from lorelab.experiment.best import main_score
from lorelab.experiment.due import is_finished
from lorelab.experiment.encoder_steps import Finetune, PretrainBert, TaskRun
from lorelab.experiment.settings import format_count
from lorelab.experiment.step import Step
from lorelab.experiment.translation_steps import Evaluate
from lorelab.report.models import METRICS
from lorelab.report.runs import cell, grouped_by, of_kind, seeds_in_words

S = TypeVar("S", bound=Step)


def findings(steps: Sequence[Step]) -> list[tuple[str, str]]:
    """Each with what it is about."""
    finished = list(filter(is_finished, steps))
    settings = grouped_by(of_kind(finished, Evaluate), lambda run: run.setting)
    languages = grouped_by(of_kind(finished, PretrainBert), lambda run: run.language)
    tasks = grouped_by(of_kind(finished, TaskRun), lambda run: f"{run.language} {run.task}")
    found = [(name, on_translation(runs)) for name, runs in settings.items()]
    found += [(name, on_pretraining(runs)) for name, runs in languages.items()]
    found += [(name, on_task(runs)) for name, runs in tasks.items()]
    return [(name, text) for name, text in found if text]


def on_translation(runs: list[Evaluate]) -> str:
    recipes = grouped_by(runs, lambda run: run.recipe)
    scratch = recipes.pop("scratch", None)
    if not scratch or not recipes:
        return ""
    best = best_group(list(recipes.values()))
    return contrast(f"The best pre-training, {best[0].recipe},", best, "from scratch", scratch)


def on_pretraining(runs: list[PretrainBert]) -> str:
    if not (best := lowest_point(runs)):
        return ""
    lowest = [point for run in runs if (point := lowest_point([run]))]
    past = sum(point.update < point.run.training.updates for point in lowest)
    return (
        f"The lowest held-out loss, {best.loss:.3f} nats per character, is that of "
        f"{best.run.model} on {format_count(best.run.words)} words at update {best.update:,}. "
        f"Of {len(lowest)} models, {past or 'none'} did best before the last update."
    )


def on_task(runs: list[TaskRun]) -> str:
    systems = grouped_by(runs, lambda run: (run.model, run.words, run.update)).values()
    own = [group for group in systems if isinstance(group[0], Finetune) and group[0].update]
    baselines = [group for group in systems if group not in own]
    if not own or not baselines:
        return ""
    best, rival = best_group(own), best_group(baselines)
    name = f"{best[0].model} on {format_count(best[0].words or 0)} words"
    name += f" after {format_count(best[0].update or 0)} updates" * (
        len({g[0].update for g in own}) > 1
    )
    other = rival[0].model + (" without pre-training" if rival[0].update == 0 else "")
    return contrast(f"The best BERT, {name},", best, f"for the best baseline, {other}", rival)


def best_group(groups: list[list[S]]) -> list[S]:
    return max(groups, key=lambda runs: statistics.fmean(main_score(r, "valid")[1] for r in runs))


def contrast(name: str, runs: Sequence[Step], other: str, rivals: Sequence[Step]) -> str:
    metric = main_score(runs[0], "test")[0]
    ours, theirs = cell(runs, "test", metric, ".1f"), cell(rivals, "test", metric, ".1f")
    assert ours and theirs and ours.mean is not None and theirs.mean is not None
    return (
        f"{name} has a test {METRICS.get(metric, metric)} of {ours}, against {theirs} {other} "
        f"({ours.mean - theirs.mean:+z.1f}; {seeds_in_words(len(runs))})."
    )
