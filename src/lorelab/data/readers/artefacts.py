"""What other tools leave in text: entities, subword marks, identifiers, a second encoding."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lorelab.data.datasets import Data
from lorelab.data.readers.cleaning import clean_counted
from lorelab.data.tally import UNESCAPED

HEAD = 1000
ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{2,5}|#x[\dA-Fa-f]{2,5});")
# A byte from 0x80 to 0xBF, as Latin-1 or Windows-1252 shows it.
FOLLOWING = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
SIGNS = {
    "The text has HTML entities such as &quot;. Set unescape: true to decode them, or false to "
    "keep them.": ENTITY,
    "The text is already cut into subwords, as in plan@@ ted. Give it as it was written.": (
        re.compile(r"\w@@(?: |$)|▁\w|\w ##\w")
    ),
    "The text seems to have been encoded twice, as in TÃ¡ for Tá. Get the original, or mend it "
    "with a tool such as ftfy.": re.compile(f"[Â-Û]{FOLLOWING}|[à-ï]{FOLLOWING}{{2}}"),
    "The text has Anki's [sound:...] marks. Export the notes with their header lines, or set "
    "format: anki.": re.compile(r"\[sound:"),
}
# Any text has a stray case or two.
COMMON_FROM = 0.02
IDENTIFIER = re.compile(r"((?:[\w.:-]+ ){0,3}[\w.:/-]{0,40}\d[\w.:/-]{0,20}) ?(?:\t|$)")
RANGE = "<range>"


class Cleaner:
    """Cleans one file's texts, and notes the signs of a fault that are common among them."""

    def __init__(self, dataset: Data, first_texts: Iterable[str], tally: Counter[str]) -> None:
        head = "\n".join(first_texts)
        # Moses and XML writers escape each of these signs, so that none stands bare.
        throughout = ENTITY.search(head) and not re.search("[&<>\"']", ENTITY.sub("", head))
        self.unescapes = bool(throughout) if dataset.unescape is None else dataset.unescape
        settled = self.unescapes or dataset.unescape is not None
        self.signs = {
            text: sign for text, sign in SIGNS.items() if not (settled and sign is ENTITY)
        }
        self.tally, self.found = tally, Counter[str]()
        self.texts = self.sampled = 0

    def __call__(self, text: str) -> str:
        if self.unescapes and (decoded := unescaped(text)) != text:
            self.tally[UNESCAPED] += 1
            text = decoded
        # Past the start of a large file, a sample will do.
        self.texts += 1
        if self.texts <= 10 * HEAD or self.texts % 16 == 0:
            self.sampled += 1
            self.found.update(doubt for doubt, sign in self.signs.items() if sign.search(text))
        return clean_counted(text, self.tally)

    def finish(self) -> None:
        for doubt in self.signs:
            if self.found[doubt] > COMMON_FROM * self.sampled:
                self.tally[doubt] += 1


def unescaped(text: str) -> str:
    """Decode only what ends in a semicolon, so that `?a=1&copy=2` stays."""
    return re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), text)


def has_identifiers(lines: Sequence[str]) -> bool:
    """Tell whether nearly all lines start with a number or a reference, and a tab."""
    filled = [line for line in lines if line.strip()]
    marked = sum("\t" in line and bool(IDENTIFIER.match(line.lstrip("\ufeff"))) for line in filled)
    return marked > 0.7 * len(filled)


def split_identifier(line: str) -> tuple[str, str]:
    found = IDENTIFIER.match(line := line.lstrip("\ufeff"))
    return (found[1], line[found.end() :]) if found else ("", line)
