"""Markdown in which users' text stays plain."""

import re

from tabulate import tabulate


def escaped(text: str) -> str:
    # An underscore inside a word is plain text already.
    marks = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(marks, r"\\\g<0>", " ".join(text.splitlines()))


def markdown_table(headers: list[str], rows: list[list[str]], numbers: int = 0) -> str:
    """Format a table. The last `numbers` columns are set flush right."""
    headers, *rows = ([escaped(text) for text in line] for line in (headers, *rows))
    sides = ["left"] * (len(headers) - numbers) + ["right"] * numbers
    return tabulate(rows, headers, "pipe", disable_numparse=True, colalign=sides if rows else None)
