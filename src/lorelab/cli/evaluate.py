"""`lorelab evaluate`: any model on another test set."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from lorelab.encoder.evaluation import evaluate_task


def evaluate_model(model: Path, files: Sequence[str], reading: Mapping[str, Any]) -> dict[str, Any]:
    return evaluate_task(model, files, reading)


def in_words(found: dict[str, Any]) -> str:
    lines = [f"{name:10}{value:.4g}" for name, value in found["metrics"].items()]
    if classes := found.get("classes"):
        rows = [{"class": name, **scores} for name, scores in classes.items()]
        lines += ["", tabulate(rows, "keys", floatfmt=".1f", disable_numparse=[0])]
    return "\n".join([f"{found['examples']:,} examples", *lines])
