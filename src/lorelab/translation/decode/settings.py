"""The settings of the search for a translation."""

from lorelab.pipeline.settings import (
    Extent,
    Few,
    Settings,
)


class Decoding(Settings):
    beam: Few = 4
    """The beam size. Hypotheses are ranked by log-probability per piece."""
    max_length: Extent = 200
    """The most pieces in a translation."""
    fit: bool = False
    """[Fit](translation.md#fitting-the-search) a least length and a penalty for repeats to the
    validation set."""
    fit_sentences: Extent = 500
    """The most validation sentences that each attempt of `fit` translates."""
    guards: bool = False
    """Prepare for [real text](documents.md#guards): split lines into sentences, read capitals, stop
    loops, and let no number, code, placeholder or tag be lost, changed or made up."""
    truecase: bool = False
    """Let the guards read a word [without its capital](documents.md#guards) if the training pairs
    have it only so. Pretrained translators know capitals, and ignore this."""
