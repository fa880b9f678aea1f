"""The same few records in every format, and the functions that write them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import zstandard
from data.reading import PAIRS


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zst": zstandard.compress,
    "zip": lambda data: zipped({"a.txt": data, "__MACOSX/._a.txt": b"\0"}),
    "tgz": lambda data: gzip.compress(tarred({"./a.txt": data})),
    "tar.zst": lambda data: zstandard.compress(tarred({"a.txt": data})),
}


def table(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def plain(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def tmx(rows):
    unit = '<tu><tuv xml:lang="GA"><seg>{1}</seg></tuv><tuv lang="en-GB"><seg>{0}</seg></tuv></tu>'
    return f"<tmx><body>{''.join(unit.format(*map(escape, row)) for row in rows)}</body></tmx>"


def segments(texts):
    return "".join(f'<seg id="{n}">{text}</seg>\n' for n, text in enumerate(texts, 1))


def wmt(rows):
    source, target = (segments(map(escape, side)) for side in zip(*rows, strict=True))
    return (
        f'<dataset><doc id="d"><src lang="en"><p>{source}</p></src>'
        f'<hyp lang="ga"><p>{source}</p></hyp><ref lang="ga"><p>{target}</p></ref></doc></dataset>'
    )


WRITERS = {
    "commas.csv": lambda rows: table([("en", "ga"), *rows]),
    "semicolons.csv": lambda rows: table([("en", "ga"), *rows], ";"),
    "tabs.csv": lambda rows: table([("en", "ga"), *rows], "\t", quoting=csv.QUOTE_ALL),
    "flat.jsonl": lambda rows: json_lines({"id": 1, "ga": b, "en": a} for a, b in rows),
    "nested.jsonl": lambda rows: json_lines({"translation": {"en": a, "ga": b}} for a, b in rows),
    "array.json": lambda rows: json.dumps([{"src": a, "tgt": b} for a, b in rows], indent=1),
    "memory.tmx": tmx,
    "wmt.xml": wmt,
}
RESAVED = {
    "plain.tsv": plain(PAIRS),
    "plain.txt": plain(PAIRS),
    "excel.tsv": table(PAIRS, "\t"),
    "headless.csv": table(PAIRS),
    "numbered.csv": table((n, *pair) for n, pair in enumerate(PAIRS)),
    "pandas.csv": table([("", 0, 1), *((n, *pair) for n, pair in enumerate(PAIRS))]),
    "names.csv": table([("GAEILGE ", "note", "English"), *((b, "", a) for a, b in PAIRS)]),
    "titled.csv": table([("My corpus", ""), (), ("Text (EN)", "Text (GA)"), ("", ""), *PAIRS]),
    "titled.tsv": plain([("My corpus", ""), *PAIRS]),
    "hinted.csv": "sep=;\n" + table([("eng", "gle"), *PAIRS], ";"),
    "joined.csv": table([("en", "ga"), *PAIRS[:2], ("en", "ga"), *PAIRS[2:]]),
    "sheet.xlsx": workbook(pairs=[["Title"], [], ["Irish", "English"], *(p[::-1] for p in PAIRS)]),
    "notes.xlsx": workbook(notes=[["Read me"]], pairs=[["en", "ga"], *PAIRS]),
    "headless.xlsx": workbook(pairs=PAIRS),
} | {name: writer(PAIRS) for name, writer in WRITERS.items()}


SENTENCES = [
    [("Seán", "B-PER"), ("Ó", "I-PER"), ('"', "O"), ("NA", "O"), ('"', "O")],
    [("#", "O"), ("007", "O"), ("Gaillimh", "B-LOC")],
]
TAGGED = [{"tokens": [w for w, _ in s], "tags": [t for _, t in s]} for s in SENTENCES]
LABELLED = [("Tá sé go maith.", "007"), ('"Níl," arsa sí.', "NA"), ("null", "007")]


def conll(line, sentences=SENTENCES, between="\n"):
    return between.join(
        "".join(line.format(w=w, t=t, i=i, s=s) + "\n" for i, (w, t) in enumerate(words, 1))
        for s, words in enumerate(sentences, 1)
    )


TAGGED_FILES = {
    "spaces.txt": conll("{w} {t}"),
    "tabs.tsv": conll("{w}\t{t}"),
    "tabs.csv": conll("{w}\t{t}"),
    "esp.train": conll("{w} NC {t}"),
    "tag-second.conll": conll("{w}\t{t}\tnoun"),
    "numbered.conll": "# sent_id = 1\n# a comment\n" + conll("{i}\t{w}\t{t}"),
    "2003.conll": "-DOCSTART- -X- -X- O\n\n" + conll("{w} NN B-NP {t}"),
    "header.tsv": "Tag\tWord\n" + conll("{t}\t{w}"),
    "ids.tsv": "sentence_id\tword\ttag\n" + conll("{s}\t{w}\t{t}", between=""),
    "ud.conllu": "# text = x\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + conll("{i}\t{w}\t_\t{t}\t_\t_\t0\troot\t_\t_"),
    "lists.jsonl": "".join(json.dumps(sentence) + "\n" for sentence in TAGGED),
    "lists.tsv": "tokens\ttags\n" + "".join(f"{s['tokens']}\t{s['tags']}\n" for s in TAGGED),
    "joined.tsv": "".join(f"{' '.join(s['tokens'])}\t{' '.join(s['tags'])}\n" for s in TAGGED),
}


def rezipped(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return zipped({name: change(name, archive.read(name)) for name in archive.namelist()})


def po(rows):
    quoted = ([json.dumps(text, ensure_ascii=False) for text in row] for row in rows)
    messages = "".join(f"\nmsgid {a}\nmsgstr {b}\n" for a, b in quoted)
    return 'msgid ""\nmsgstr "Language: ga\\n"\n' + messages


OTHER_PAIRS = {"messages.po": po(PAIRS)}
IRISH = [target for _, target in PAIRS]
CHAPTERS = f"<div>{segments(IRISH[:2])}</div><div>{segments(IRISH[2:])}</div>"
TEXT_FILES = {
    "blank.txt": "\n".join([*IRISH[:2], "", *IRISH[2:]]),
    "bible.xml": f"<cesDoc>{CHAPTERS}</cesDoc>",
    "column.csv": table([("id", "Content"), *enumerate(IRISH)]),
    "lines.jsonl": json_lines({"url": "x", "text": line} for line in IRISH),
    "cells.xlsx": workbook(news=[["text"], *([line] for line in IRISH)]),
}
LABELLED_FILES = {
    "named.csv": table([("Text", "Label"), *LABELLED]),
    "bare.tsv": plain(LABELLED * 2),
    "fast.txt": "".join(f"__label__{label} {text}\n" for text, label in LABELLED),
    "lines.jsonl": json_lines({"label": label, "tweet": text} for text, label in LABELLED),
    "cells.xlsx": workbook(task=[["sentence", "sentiment"], *LABELLED]),
}
QUESTIONS = [
    {"id": n, "question": question, "answers": [{"text": answer, "answer_start": start}]}
    for n, question, answer, start in [(1, "Cé?", "Seán", 5), (2, "Cá?", "Cill", 20)]
]
TWO_TEXTS = {
    "named.tsv": plain([("premise", "hypothesis", "label"), *((*p, "yes") for p in PAIRS)]),
    "lines.jsonl": json_lines({"question": a, "sentence": b, "label": 1} for a, b in PAIRS),
    "squad.json": json.dumps(
        {"data": [{"paragraphs": [{"context": "Seo é Seán. Tá sé i Cill.", "qas": QUESTIONS}]}]}
    ),
}
