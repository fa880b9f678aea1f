"""The records of `samples.py` as annotation tools and hubs export them."""

import io
import json
from xml.sax.saxutils import escape

import pyarrow
from data.reading import PAIRS
from data.samples import json_lines, table
from pyarrow import parquet

TEXT = "Tá Máire Ní Bhriain i gCorcaigh."
SPANS = [(3, 19, "PER"), (22, 31, "LOC")]
ENTITIES = {
    "tokens": ["Tá", "Máire", "Ní", "Bhriain", "i", "gCorcaigh", "."],
    "tags": ["O", "B-PER", "I-PER", "I-PER", "O", "B-LOC", "O"],
}
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [name]} for a, b, name in SPANS]
CLASSES = ["O", "B-PER", "I-PER", "B-LOC"]


def as_parquet(rows, features=None):
    rows = pyarrow.Table.from_pylist(rows)
    metadata = {"huggingface": json.dumps({"info": {"features": features or {}}})}
    parquet.write_table(rows.replace_schema_metadata(metadata), content := io.BytesIO())
    return content.getvalue()


def webanno(count):
    marks = ["_", "PER[1]", "PER[1]", "PER[1]", "_", "LOC", "_"]
    words = list(enumerate(zip(ENTITIES["tokens"], marks, strict=True), 1))
    return "#FORMAT=WebAnno TSV 3.3\n#T_SP=ner.type.NamedEntity|value\n\n" + "".join(
        f"\n#Text={TEXT}\n" + "".join(f"{n}-{i}\t0-1\t{w}\t{m}\t\n" for i, (w, m) in words)
        for n in range(1, count + 1)
    )


def label_studio(count):
    cancelled = {"was_cancelled": True, "result": []}
    annotations = [{"result": [{"type": "labels", "value": each} for each in VALUES]}, cancelled]
    return json.dumps([{"id": 1, "data": {"text": TEXT}, "annotations": annotations}] * count)


def tagged_parquet(count):
    row = {"tokens": ENTITIES["tokens"], "ner_tags": list(map(CLASSES.index, ENTITIES["tags"]))}
    feature = {"feature": {"names": CLASSES, "_type": "ClassLabel"}, "_type": "Sequence"}
    return as_parquet([row] * count, {"ner_tags": feature})


def rows_of(words, tags):
    return "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"


# Each function writes the one sentence a number of times.
TAGGED_WRITERS = {
    "inception.tsv": webanno,
    "studio.json": label_studio,
    "studio.csv": lambda n: table([("id", "label", "text"), *[(1, json.dumps(VALUES), TEXT)] * n]),
    "doccano.jsonl": lambda n: json_lines([{"id": 1, "text": TEXT, "label": SPANS}] * n),
    "tags.parquet": tagged_parquet,
    "io.conll": lambda n: rows_of(ENTITIES["tokens"], [t[2:] or t for t in ENTITIES["tags"]]) * n,
    "wikiann": lambda n: rows_of([f"ga:{w}" for w in ENTITIES["tokens"]], ENTITIES["tags"]) * n,
}


def xliff(rows, version):
    units = [f"<source>{escape(a)}</source><target>{escape(b)}</target>" for a, b in rows]
    units.append("<source>Not translated</source>")
    if version == 1:
        body = "".join(f'<trans-unit id="1">{unit}</trans-unit>' for unit in units)
        file = f'<file source-language="en-GB" target-language="ga"><body>{body}</body></file>'
        return f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">{file}</xliff>'
    body = "".join(f'<unit id="1"><segment>{unit}</segment></unit>' for unit in units)
    return f'<xliff version="2.0" srcLang="en" trgLang="ga"><file id="f">{body}</file></xliff>'


def anki(rows):
    notes = ((f"<b>{a}</b>", f"{b}[sound:a.mp3]", "home") for a, b in rows)
    return "#separator:tab\n#html:true\n#tags column:3\n" + table(notes, "\t", lineterminator="\n")


PAIR_WRITERS = {
    "first.xlf": lambda rows: xliff(rows, 1),
    "second.xliff": lambda rows: xliff(rows, 2),
    "hub.parquet": lambda rows: as_parquet([{"translation": {"ga": b, "en": a}} for a, b in rows]),
    "deck.txt": anki,
    "bars.en-ga": lambda rows: "".join(f"{a} ||| {b}\n" for a, b in rows),
    "long-names.csv": lambda rows: table(
        [("Text in Irish", "Text in English"), *(row[::-1] for row in rows)], lineterminator="\n"
    ),
}
EXPORTED_PAIRS = {name: write(PAIRS) for name, write in PAIR_WRITERS.items()}
EXPORTED_TAGS = {name: write(4) for name, write in TAGGED_WRITERS.items()}
