"""The one normalisation that all text goes through."""

import unicodedata
from collections import Counter


def clean(text: str) -> str:
    """Normalise to NFC with single spaces. NFKC would change spellings such as `kʷatʰa`."""
    text = text.replace("\ufeff", "").replace("\0", "")
    return " ".join(unicodedata.normalize("NFC", text).split())


def clean_counted(text: str, tally: Counter[str]) -> str:
    cleaned = clean(text)
    if cleaned and cleaned != text:
        tally["texts with spacing or Unicode form normalised"] += 1
    return cleaned
