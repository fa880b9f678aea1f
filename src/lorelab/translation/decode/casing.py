"""Truecasing. To a small model, `Commission` is another word than the `commission` that it has
learned, and it spells out nonsense for it. Headings are full of such words."""

from collections.abc import Container
from dataclasses import replace

import regex

from lorelab.translation.decode.guards import WORD, Guarded, marks_of

# A shorter word of a translation is seldom a copy, even if the source has it too.
SHORTEST_COPY = 4


def truecased(guarded: Guarded, lower_case: Container[str]) -> Guarded:
    """Take the capital from each of these words, unless it starts the sentence. A word that is all
    in capitals keeps them, since `WHO` is not `who`."""
    numbers, capitals = marks_of(guarded.items, "number", "word"), {}

    def as_learned(found: regex.Match[str]) -> str:
        word = found[0]
        if word != word.capitalize() or word.lower() not in lower_case:
            return word
        if not any(c.isalpha() or c in numbers for c in found.string[: found.start()]):
            return word
        capitals[word.lower()] = word
        return word.lower()

    marked, given = WORD.sub(as_learned, guarded.marked), set(WORD.findall(guarded.marked))
    copied = {w: own for w, own in capitals.items() if len(w) >= SHORTEST_COPY and w not in given}
    return replace(guarded, marked=marked, capitals=copied)


def with_capitals(translation: str, guarded: Guarded) -> str:
    """Give the words that the model has copied their capitals back."""
    return WORD.sub(lambda found: guarded.capitals.get(found[0], found[0]), translation)
