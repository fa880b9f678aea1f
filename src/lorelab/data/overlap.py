"""Finding held-out text in training text, whatever its case, spacing and punctuation."""

from collections.abc import Iterable

import ahocorasick
import regex

from lorelab.data.readers.sentences import split_sentences

NOT_WORDLIKE = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
# A shorter text turns up inside others by chance, so it counts only as a whole line.
MIN_LETTERS = 30


def overlap_key(text: str) -> str:
    # A text of nothing but punctuation equals only itself.
    return NOT_WORDLIKE.sub("", text.casefold()) or text


def passage_keys(text: str) -> set[str]:
    """Return the keys of a text and of its longer sentences, which a corpus may hold apart."""
    sentences = map(overlap_key, split_sentences(text))
    return {overlap_key(text), *(key for key in sentences if len(key) >= MIN_LETTERS)}


class Passages:
    """Keys to look for in lines of running text."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys, self.long = set(keys), ahocorasick.Automaton()
        for key in self.keys:
            if len(key) >= MIN_LETTERS:
                self.long.add_word(key, key)
        self.long.make_automaton()

    def found_in(self, line: str) -> set[str]:
        key = overlap_key(line)
        inside = {found for _, found in self.long.iter(key)} if len(self.long) else set()
        return inside | {key} if key in self.keys else inside
