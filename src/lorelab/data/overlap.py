"""Telling whether two texts are the same but for case, spacing and punctuation."""

import regex

NOT_WORDLIKE = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


def overlap_key(text: str) -> str:
    # A text of nothing but punctuation equals only itself.
    return NOT_WORDLIKE.sub("", text.casefold()) or text
