"""TMX, and the XML and SGML of WMT's test sets."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lorelab.data.datasets import ParallelData
from lorelab.data.readers.languages import matching
from lorelab.data.readers.lines import joined, read_lines
from lorelab.data.readers.opening import Source, listing

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
NATIVE_CODE = ("bpt", "ept", "ph", "it", "ut")  # TMX elements that hold formatting, not text


def read_sgml(
    source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    """Yield each segment's identifier and text. These files are not XML: `&` and `<` stand bare."""
    text = joined(source, read_lines(source, dataset.encoding, tally))
    document = ""
    for tag in re.finditer(
        r"(?is)<doc\b([^>]*)>|<seg\b([^>]*?)(?:/>|>(.*?)(</seg>|<seg\b|\Z))", text
    ):
        if tag[1] is not None:
            document = _attribute(tag[1], "docid")
        elif tag[4] is not None and tag[4].lower() != "</seg>":
            line = text.count("\n", 0, tag.start()) + 1
            raise source.fault(line, "a <seg> is not closed. Mend it, or get the file again.")
        else:
            yield f"{document}/{_attribute(tag[2], 'id')}", tag[3] or ""


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf"""(?i)\b{name}\s*=\s*["']?([^"'\s]*)""", attributes)
    return found[1] if found else ""


def read_xml(
    source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    """Yield the pairs of a TMX file or of a WMT test set. Entities are not expanded."""
    from lxml import etree

    with source.open() as stream:
        units = etree.iterparse(
            stream,
            tag=("{*}tu", "{*}doc"),
            encoding=dataset.encoding,
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, unit in units:
                read = _tmx_unit if _name(unit) == "tu" else _wmt_document
                yield from read(unit, source, dataset, tally)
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
        texts.append("" if segment is None else _text(segment, source, tally))
    yield texts[0], texts[1]


def _wmt_document(
    document: Any, source: Source, dataset: ParallelData, tally: Counter[str]
) -> Iterator[tuple[str, str]]:
    versions = [child for child in document if _name(child) in ("src", "ref")]
    sides = []
    for version in _sides(versions, source, dataset, tally):
        segments: dict[str, str] = {}
        for number, segment in enumerate(() if version is None else version.iter("{*}seg"), 1):
            name = segment.get("id", str(number))
            if name in segments:
                raise source.fault(segment.sourceline, f"segment {name} occurs twice. Mend it.")
            segments[name] = _text(segment, source, tally)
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


def _text(element: Any, source: Source, tally: Counter[str]) -> str:
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            cause = f"has the entity {child.text}, which is not expanded. Write its text instead."
            raise source.fault(element.sourceline, cause)
        if _name(child) in NATIVE_CODE:
            tally["formatting codes removed"] += 1
        else:
            parts.append(_text(child, source, tally))
        parts.append(child.tail or "")
    return "".join(parts)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
