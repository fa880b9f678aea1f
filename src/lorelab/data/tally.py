"""Telling the user what a reader dropped or altered. A step's record keeps every count."""

import logging
from collections import Counter

HARMLESS = (
    "header rows",
    "empty rows skipped",
    "catalogue headers skipped",
    "comment lines skipped",
    "document markers skipped",
    "rows with line breaks inside quotes",
    "texts with spacing or Unicode form normalised",
)
log = logging.getLogger(__name__)


def log_tally(what: str, tally: Counter[str]) -> None:
    for reason, count in tally.items():
        if count and reason not in HARMLESS:
            log.warning("Reading %s: %s (%d).", what, reason, count)
