"""Counting words, also in scripts that put no spaces between them."""

import regex

HAN = regex.compile(r"\p{Han}")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
SPELLED_OUT = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
# A convention, so that a budget of words means about as much text in every script.
CHARACTERS_PER_WORD = {HAN: 2, KANA: 2, SPELLED_OUT: 5}
UNSPACED = regex.compile("|".join(script.pattern for script in CHARACTERS_PER_WORD))
FIRST_UNSPACED = "\u0e00"


def count_words(text: str) -> int:
    """Count the words. `text` is clean, so single spaces part its words."""
    if text.isascii() or max(text) < FIRST_UNSPACED or not UNSPACED.search(text):
        return text.count(" ") + 1
    spaced = sum(any(map(str.isalnum, word)) for word in UNSPACED.sub(" ", text).split())
    unspaced = sum(len(script.findall(text)) / n for script, n in CHARACTERS_PER_WORD.items())
    return max(1, spaced + round(unspaced))


def is_unspaced(text: str) -> bool:
    return len(UNSPACED.findall(text)) > 0.2 * len(text)
