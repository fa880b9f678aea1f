"""What `lorelab inspect` prints for people."""

import textwrap
from typing import Any

from lorelab.pipeline.settings import as_list

UNITS = {"parallel": "pairs", "text": "documents", "tagging": "sentences"}
MOST_LABELS = 30


def in_words(summary: dict[str, Any]) -> str:
    kind = summary["kind"]
    languages = " ({} to {})".format(*summary["languages"]) if "languages" in summary else ""
    rows = [
        ("Kind", f"{kind}{languages}"),
        ("Format", summary["format"]),
        ("Records", f"{summary['records']:,} {UNITS.get(kind, 'examples')}"),
        ("Duplicates", f"{summary['duplicates']:,}, ignoring case, spacing and punctuation"),
        *(("Beside them", f"{n:,} in {split}") for split, n in list(summary["splits"].items())[1:]),
        *(
            ("Reading", f"{reason}: {count:,}")
            for reason, count in summary["reading"].items()
            if reason not in summary["warnings"]
        ),
        *((name.capitalize(), field(each)) for name, each in summary["fields"].items()),
    ]
    if labels := [f"{label} {count:,}" for label, count in summary["labels"].items()]:
        more = f", and {len(labels) - MOST_LABELS:,} more" if len(labels) > MOST_LABELS else ""
        rows.append(("Labels", ", ".join(labels[:MOST_LABELS]) + more))
    for number, record in enumerate(summary["first"], 1):
        rows += [(f"Record {number}", f"{key}: {short(value)}") for key, value in record.items()]
    rows += [("Warning", warning) for warning in summary["warnings"]]
    if kind == "parallel" and not summary["warnings"]:
        rows.append(("Alignment", "no sign of a fault in the lengths"))
    heads = [head if i == 0 or head != rows[i - 1][0] else "" for i, (head, _) in enumerate(rows)]
    return "\n".join(f"{head:12}{text}" for head, (_, text) in zip(heads, rows, strict=True))


def field(counts: dict[str, Any]) -> str:
    lengths = "{min:,} to {max:,} a record, median {median:,}".format(**counts["words_per_record"])
    scripts = [f"{name} {share:.0%}" for name, share in counts["scripts"].items() if share > 0.005]
    lost = "; has U+FFFD, where characters were lost" if counts["replacement_characters"] else ""
    return f"{counts['words']:,} words; {lengths}; {', '.join(scripts) or 'no letters'}{lost}"


def short(value: Any) -> str:
    text = " ".join(" ".join(as_list(value)).split())
    return textwrap.shorten(text, 80, placeholder="…") if " " in text[:80] else text[:80]
