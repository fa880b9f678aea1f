"""How the symbols of an artificial language get rows of the embedding matrix."""

import numpy as np

from lorelab.artificial.generator import Language
from lorelab.artificial.step import FromLanguage
from lorelab.tokens.store import Chunk
from lorelab.tokens.subwords import SPECIALS


def artificial_pieces(step: FromLanguage, lengths: np.ndarray, piece_counts: np.ndarray) -> Chunk:
    """Generate sentences of these lengths. `piece_counts` are those of the real training data."""
    types = len(piece_counts) - SPECIALS
    language = Language(step.language, dict(step.options))
    symbols, lengths = language.generate(lengths, types, step.seed)
    assignment = assign_by_rank(np.bincount(symbols, minlength=types), piece_counts[SPECIALS:])
    return (assignment + SPECIALS).astype(np.int32)[symbols], lengths


def assign_by_rank(symbol_counts: np.ndarray, piece_counts: np.ndarray) -> np.ndarray:
    """Return, for each symbol, the piece of the same frequency rank. Ties go to the lower index."""
    assignment = np.empty(len(symbol_counts), dtype=np.int64)
    assignment[np.argsort(-symbol_counts, kind="stable")] = np.argsort(-piece_counts, kind="stable")
    return assignment
