"""Entities that are marked by character offsets, as Label Studio and doccano export them."""

import ast
import json
import re
from collections import Counter
from typing import Any, NamedTuple

from lorelab.data.readers.opening import Source
from lorelab.data.tally import SPANS_READ
from lorelab.pipeline.settings import as_list

SPAN_LIST = re.compile(r"""\s*\[\s*(\{[^}]*?["']start(_offset)?["']|[\[(]\s*"?\d+"?\s*,\s*"?\d+)""")
UNANNOTATED = "\0unannotated"
# Tools that count UTF-16 units or CRLF are off by a few characters.
MOST_DRIFT = 200


class Span(NamedTuple):
    start: int
    end: int
    label: str


def label_studio_task(record: dict[str, Any]) -> dict[str, Any]:
    """Flatten a task of Label Studio's full export. Its `label` is the spans or the choices of its
    ground truth, or else of its last annotation. Predictions are not labels."""
    data, given = record["data"], record.get("annotations") or record.get("completions")
    texts = [value for value in data.values() if isinstance(value, str)]
    done = [
        each for each in given or () if isinstance(each, dict) and not each.get("was_cancelled")
    ]
    label: Any = UNANNOTATED
    if done:
        results = sorted(done, key=lambda each: each.get("ground_truth") is True)[-1].get("result")
        found = [part.get("value") for part in as_list(results) if isinstance(part, dict)]
        values = [value for value in found if isinstance(value, dict)]
        choices = [choice for value in values for choice in as_list(value.get("choices", []))]
        label = [value for value in values if "start" in value] or choices
    return ({"text": texts[0]} if len(texts) == 1 else data) | {"label": label}


def is_span_list(value: Any) -> bool:
    return bool(SPAN_LIST.match(value if isinstance(value, str) else json.dumps(value)))


def tagged_words(
    text: str, value: Any, source: Source, line: int, tally: Counter[str]
) -> tuple[list[str], list[str]]:
    """Split a text at spaces and at the edges of spans. Of two that overlap the longer stays."""
    covered, kept = bytearray(len(text)), []
    for span in sorted(
        set(spans_of(text, value, source, line)), key=lambda s: (s.start - s.end, s)
    ):
        if covered.find(1, span.start, span.end) >= 0:
            tally["spans that overlap a longer one dropped"] += 1
        else:
            covered[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    tally[SPANS_READ] += 1
    words: list[str] = []
    tags: list[str] = []
    position = 0
    for start, end, label in [*sorted(kept), Span(len(text), len(text), "")]:
        outside, inside, position = text[position:start].split(), text[start:end].split(), end
        words += outside + inside
        tags += ["O"] * len(outside) + [f"{'I' if i else 'B'}-{label}" for i in range(len(inside))]
    return words, tags


def spans_of(text: str, value: Any, source: Source, line: int) -> list[Span]:
    try:
        if isinstance(value, str):
            value = (
                json.loads(value or "[]") if '"' in value or not value else ast.literal_eval(value)
            )
        return [located(text, item) for item in value or ()]
    except (
        ValueError,
        TypeError,
        LookupError,
        SyntaxError,
        RecursionError,
        OverflowError,
    ) as error:
        cause = f"has a span that cannot be placed in its text ({error})"
        raise source.fault(line, f"{cause}. Export it again, or set label_column.") from None


def located(text: str, item: Any) -> Span:
    if not isinstance(item, dict):
        item = dict(zip(("start", "end", "label"), item, strict=True))
    start, end = (
        int(float(item.get(edge, item.get(f"{edge}_offset")))) for edge in ("start", "end")
    )
    [label] = as_list(item["labels"] if "labels" in item else item["label"])
    if (wanted := item.get("text")) and text[start:end] != wanted:
        first = max(0, start - MOST_DRIFT)
        near = [
            first + m.start()
            for m in re.finditer(re.escape(wanted), text[first : end + MOST_DRIFT])
        ]
        if not near:
            raise ValueError(f"{wanted!r} is not at {start}")
        start = min(near, key=lambda place: abs(place - start))
        end = start + len(wanted)
    if not 0 <= start < end <= len(text) or not isinstance(label, str) or not label.strip():
        raise ValueError(f"{start} to {end}, labelled {label!r}")
    return Span(start, end, label)
