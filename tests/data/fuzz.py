"""Damages sample files at random. A reader may read or refuse the result, but never crash.

`make fuzz` runs it for minutes; the tests run a few rounds.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path

from data.exports import EXPORTED_PAIRS, EXPORTED_TAGS
from data.samples import (
    LABELLED_FILES,
    OTHER_PAIRS,
    PACKERS,
    RESAVED,
    TAGGED_FILES,
    TEXT_FILES,
    TWO_TEXTS,
    rezipped,
)

from lorelab.data.inspection.describing import describe_files
from lorelab.data.inspection.summary import summarise
from lorelab.errors import LorelabError

SAMPLES = {
    "parallel": RESAVED | OTHER_PAIRS | EXPORTED_PAIRS,
    "text": TEXT_FILES,
    "tagging": TAGGED_FILES | EXPORTED_TAGS,
    "classification": LABELLED_FILES,
    "pairs": TWO_TEXTS,
}
BITS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"',;|<>&[]{}\\#:0-\xff\xe9"),
    *(text.encode() for text in ["\n\n", "\ufeff", "\u2028", "null", "[]", "{}", "1e999", "²"]),
]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 1, 1, 4, 30, len(data)])
        other = rng.randint(0, len(data))
        if rng.random() < 0.3 and (spans := list(re.finditer(rb'"[^"]*"|\w+', data))):
            start, end = rng.choice(spans).span()
        bit = rng.choice([b"", rng.choice(BITS), rng.choice(BITS), data[other : other + 20]])
        data = data[:start] + bit + data[end:]
    return data


def fuzz(kind, seed, folder):
    """Whether the file of this seed was read."""
    rng = random.Random(f"{kind} {seed}")
    name, content = rng.choice(list(SAMPLES[kind].items()))
    data = content.encode() if isinstance(content, str) else content
    if rng.random() < 0.1:
        suffix, pack = rng.choice(list(PACKERS.items()))
        name, data = f"{name}.{suffix}", pack(data)
    elif name.endswith(".xlsx") and rng.random() < 0.8:
        data = rezipped(data, lambda _, part: damaged(part, rng) if rng.random() < 0.2 else part)
        return is_read(kind, folder / name, data, rng)
    return is_read(kind, folder / name, damaged(data, rng), rng)


def is_read(kind, path, data, rng):
    path.write_bytes(data)
    given = (kind, ("en", "ga")) if rng.random() < 0.7 else (None, ())
    try:
        return summarise(describe_files([str(path)], *given, {}))["records"] > 0
    except LorelabError:
        return False


def main(seconds):
    crashes = set()
    for kind in SAMPLES:
        outcomes, deadline = Counter(), time.process_time() + seconds
        with tempfile.TemporaryDirectory() as folder:
            for seed in count():
                try:
                    outcomes["read" if fuzz(kind, seed, Path(folder)) else "refused"] += 1
                except Exception as error:
                    outcomes["crashed"] += 1
                    if (cause := re.sub(r"\d+", "", repr(error))[:60]) not in crashes:
                        print(f"{kind}, seed {seed}: {error!r}", flush=True)
                    crashes.add(cause)
                if time.process_time() > deadline:
                    break
        print(kind, dict(outcomes), flush=True)
    sys.exit(bool(crashes))


if __name__ == "__main__":
    main(float(sys.argv[1]))
