"""XML files of pairs: TMX, WMT's test sets, and through `xliff.py` XLIFF."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.datasets import Data, ParallelData
from lorelab.data.readers.inline import local_name, segment_text
from lorelab.data.readers.languages import matching
from lorelab.data.readers.opening import Source, listing
from lorelab.data.readers.xliff import xliff_unit

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_xml(
    source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    readers = {"tu": _tmx_unit, "doc": _wmt_document, "trans-unit": xliff_unit, "unit": xliff_unit}
    for unit in elements(source, dataset, list(readers)):
        yield from readers[local_name(unit)](unit, source, dataset, tally)


def elements(source: Source, dataset: Data, names: list[str]) -> Iterator[Any]:
    """Yield each element of these names, and then free it. Entities are not expanded."""
    from lxml import etree

    with source.open() as stream:
        units = etree.iterparse(
            stream,
            tag=[f"{{*}}{name}" for name in names],
            encoding=dataset.encoding,
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, unit in units:
                yield unit
                unit.clear()
                while unit.getprevious() is not None:
                    del unit.getparent()[0]
        except etree.XMLSyntaxError as error:
            cause = f"is not well-formed XML ({error.msg}). Mend it, or set encoding or format."
            raise source.fault(error.lineno, cause) from None


def _tmx_unit(
    unit: Any, source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    texts = []
    for variant in _sides(unit.findall("{*}tuv"), source, dataset, tally):
        segment = None if variant is None else variant.find("{*}seg")
        texts.append("" if segment is None else segment_text(segment, source, tally))
    yield texts[0], texts[1]


def _wmt_document(
    document: Any, source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    versions = [child for child in document if local_name(child) in ("src", "ref")]
    sides = []
    for version in _sides(versions, source, dataset, tally):
        segments: dict[str, str] = {}
        for number, segment in enumerate(() if version is None else version.iter("{*}seg"), 1):
            name = segment.get("id", str(number))
            if name in segments:
                raise source.fault(segment.sourceline, f"segment {name} occurs twice. Mend it.")
            segments[name] = segment_text(segment, source, tally)
        sides.append(segments)
    for name in sides[0] | sides[1]:
        yield sides[0].get(name, ""), sides[1].get(name, "")


def _sides(
    versions: list[Any], source: Source, dataset: ParallelData, tally: Counter[str]
) -> list[Any]:
    """Return, for each of the two languages its first version, or None."""
    codes = [version.get(XML_LANG) or version.get("lang") or "" for version in versions]
    sides = []
    for language, other in (dataset.languages, dataset.languages[::-1]):
        found = matching(language, [code for code in codes if code.lower() != other.lower()])
        if len(set(found)) > 1:
            cause = f"{listing(found)} could each be {language}. Write the full code in languages."
            raise source.fault(versions[0].sourceline, cause)
        if len(found) > 1:
            tally["further translations of a text skipped"] += len(found) - 1
        sides.append(versions[codes.index(found[0])] if found else None)
    return sides
