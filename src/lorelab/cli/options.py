"""Reading options that Typer has no form for."""

from collections.abc import Sequence
from typing import Any

import yaml
from typer.core import TyperCommand

from lorelab.errors import LorelabError
from lorelab.experiment.config import TextLoader, merged

MOST_VALUES = {"--languages": 2, "--parallel": 2, "--text": 10_000, "--task": 10_000}


class SeveralValues(TyperCommand):
    """Reads `--parallel a b` as `--parallel a --parallel b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread, option, taken = [], "", 0
        for argument in args:
            if argument.startswith("-"):
                option, taken = argument, 0
            else:
                spread += [option] if 0 < taken < MOST_VALUES.get(option, 0) else []
                taken += 1
            spread.append(argument)
        return super().parse_args(ctx, spread)


def parse_settings(assignments: Sequence[str]) -> dict[str, Any]:
    """Parse `a.b=c` as `{a: {b: c}}`. A value in brackets or braces is YAML."""
    settings: dict[str, Any] = {}
    for assignment in assignments:
        keys, equals, text = assignment.partition("=")
        if not equals or not keys:
            raise LorelabError(f"--set {assignment}: write KEY=VALUE, such as encoding=cp1251.")
        value: Any = text
        if text.startswith(("[", "{")):
            try:
                value = yaml.load(text, TextLoader)
            except yaml.YAMLError:
                remedy = "write a list as '[a, b]' and a mapping as '{a: b}'"
                raise LorelabError(f"--set {assignment}: {remedy}.") from None
        for key in reversed(keys.split(".")):
            value = {key: value}
        settings = merged(settings, value)
    return settings


def parse_numbers(option: str, assignments: Sequence[str]) -> dict[str, float]:
    numbers = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        try:
            numbers[name] = float(text)
        except ValueError:
            raise LorelabError(f"{option} {assignment}: write NAME=NUMBER.") from None
    return numbers
