"""Streaming readers for the files that people have. docs/data.md lists the formats.

Every reader takes a `tally`, which counts by reason whatever was dropped or altered. A file
that could be read in two ways is refused, with the setting that decides.
"""

from lorelab.data.readers.cleaning import clean
from lorelab.data.readers.documents import read_documents
from lorelab.data.readers.examples import read_examples
from lorelab.data.readers.pairs import read_pairs

__all__ = ["clean", "read_documents", "read_examples", "read_pairs"]
