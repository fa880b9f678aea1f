"""Keeping users' text plain in Markdown."""

import re


def plain(text: str) -> str:
    # An underscore inside a word is plain text already.
    marks = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(marks, r"\\\g<0>", " ".join(text.splitlines()))
