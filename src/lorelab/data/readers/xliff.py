"""XLIFF 1.2 and 2: a pair for each translated segment."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.datasets import ParallelData
from lorelab.data.readers.inline import local_name, segment_text
from lorelab.data.readers.languages import matching
from lorelab.data.readers.opening import Source, listing

UNTRANSLATED = ("new", "needs-translation")


def xliff_unit(
    unit: Any, source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    """Yield the pairs of a `trans-unit` or a `unit`. Suggestions beside them are no pairs."""
    backwards, levels = is_backwards(unit, source, dataset), [unit, *unit.iterancestors()]
    wanted = next(filter(None, (level.get("translate") for level in levels)), "yes") != "no"
    for original, translation in segments(unit):
        if not wanted or translation is None or translation.get("state") in UNTRANSLATED:
            tally["untranslated segments dropped"] += 1
        elif original is not None:
            left, right = (segment_text(each, source, tally) for each in (original, translation))
            yield (right, left) if backwards else (left, right)


def segments(unit: Any) -> list[tuple[Any, Any]]:
    parts = unit.findall("{*}segment") if local_name(unit) == "unit" else [unit]
    whole = [(part.find("{*}source"), part.find("{*}target")) for part in parts]
    originals, translations = (
        {mark.get("mid"): mark for mark in unit.findall(f"{{*}}{side}//{{*}}mrk[@mtype='seg']")}
        for side in ("seg-source", "target")
    )
    return (
        [(mark, translations.get(name)) for name, mark in originals.items()]
        if originals and translations
        else whole
    )


def is_backwards(unit: Any, source: Source, dataset: ParallelData) -> bool:
    """Tell whether the file translates into the data set's first language."""
    codes = [
        next(filter(None, (level.get(key) for level in unit.iterancestors() for key in keys)), "")
        for keys in (("source-language", "srcLang"), ("target-language", "trgLang"))
    ]
    for backwards, languages in ((False, dataset.languages), (True, dataset.languages[::-1])):
        if all(
            not c or wanted in matching(c, list(languages))
            for c, wanted in zip(codes, languages, strict=True)
        ):
            return backwards
    wanted = ", ".join(dataset.languages)
    raise source.fault(unit.sourceline, f"has {listing(codes)}, but languages is [{wanted}].")
