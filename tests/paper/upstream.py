"""Small made files in the layouts of the papers' data, and a loopback server for them."""

import gzip
import io
import json
import random
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from toy import NAMES, sentence

rng = random.Random(1)
SIZES = (60, 12, 12)


def text():
    return " ".join(sentence(rng)).capitalize() + "."


def lines(items, encoding="utf-8", end="\n"):
    return "".join(item + end for item in items).encode(encoding)


def pairs(count):
    sources = [text() for _ in range(count)]
    return sources, [line.upper().replace("A", "Ä") for line in sources]


def tgz(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def wmt_part(stem, stray=""):
    english, german = pairs(120)
    english[3] = english[3].replace(" ", f" {stray}", 1)
    other = {stem.replace("de-en", "fr-en") + ".en": b"Another pair of languages.\n"}
    return tgz(other | {f"{stem}.en": lines(english), f"{stem}.de": lines(german)})


def sgml(kind, segments):
    body = (f'<seg id="{i}">{line} R&D <3</seg>' for i, line in enumerate(segments, 1))
    head = [f'<{kind} setid="newstest2016" srclang="any">', '<doc sysid="ref" docid="a.1">', "<p>"]
    return lines([*head, *body, "</p>", "</doc>", f"</{kind}>"])


def wmt():
    valid, test = pairs(12), pairs(12)
    return {
        "europarl-v7.tgz": wmt_part("training/europarl-v7.de-en"),
        "commoncrawl.tgz": wmt_part("commoncrawl.de-en"),
        "nc-v9.tgz": wmt_part("training/news-commentary-v9.de-en", stray="\r"),
        "dev.tgz": tgz(
            {
                "dev/newstest2013.en": lines(valid[0]),
                "dev/newstest2013.de": lines(valid[1]),
                "dev/newstest2016-ende-src.en.sgm": sgml("srcset", test[0]),
                "dev/newstest2016-ende-ref.de.sgm": sgml("refset", test[1]),
            }
        ),
    }


def loresmt():
    sides = zip(("train", "dev", "test.en2ga"), map(pairs, (200, 12, 12)), strict=True)
    return {
        f"{stem}.{code}": lines(side)
        for stem, both in sides
        for code, side in zip(("en", "ga"), both, strict=True)
    }


def documents(count):
    return lines(
        "\n".join(f"{rng.choice(NAMES)} {text().lower()}" for _ in range(6)) + "\n"
        for _ in range(count)
    )


def tagged():
    words = rng.sample([*sentence(rng), rng.choice(NAMES)], k=6)
    return words, ["B-PER" if word in NAMES else "O" for word in words]


def conll(row):
    return lambda: "".join(row.format(*pair) + "\n" for pair in zip(*tagged(), strict=True))


def labelled(row, labels):
    def example():
        line = text()
        return row.replace("LABEL", labels["sika" in line]).replace("TEXT", line)

    return example


def splits(names, example, **writing):
    return {
        name: lines((example() for _ in range(size)), **writing)
        for name, size in zip(names.split(), SIZES, strict=True)
    }


def upstream_files():
    """For each data set of the paper config, its files by name."""
    rng.seed(1)
    tsv, jsonl = "train.tsv dev.tsv test.tsv", "train.jsonl val.jsonl test.jsonl"
    nli, mood = ("not_entailment", "entailment"), ("N", "P")
    tabbed, in_json = "LABEL\tTEXT", '{"idx": 0, "label": "LABEL", "text": "TEXT"}'
    question = '{"idx": 0, "label": "LABEL", "question": "Sika?", "sentence": "TEXT"}'
    finer = " ".join(f"digitoday.{part}.csv" for part in ("2014.train", "2014.dev", "2015.test"))
    files = {
        "wmt14-en-de": wmt(),
        "loresmt-en-ga": loresmt(),
        "basqueglue-nerc": splits(
            jsonl, lambda: json.dumps(dict(zip(("tokens", "tags"), tagged(), strict=True)))
        ),
        "basqueglue-bhtc": splits(jsonl, labelled(in_json, ("Kultura", "Ekonomia"))),
        "basqueglue-bec": splits(jsonl, labelled(in_json, mood)),
        "basqueglue-qnli": splits(jsonl, labelled(question, nli)),
        "conll2002-es": splits(
            "esp.train esp.testa esp.testb", conll("{} NC {}"), encoding="latin-1"
        ),
        "mldoc-es": splits(
            "spanish.train.10000 spanish.dev spanish.test", labelled(tabbed, ("GCAT", "MCAT"))
        ),
        "intertass-es": splits(tsv, labelled(tabbed, mood)),
        "qnli-es": splits(tsv, labelled('LABEL\tQ_0\tS_0\t¿Sika?\t"TEXT', nli)),
        "masakhaner2-sw": splits("train.txt dev.txt test.txt", conll("{} {}")),
        "topic-sw": splits(tsv, labelled(tabbed, ("michezo", "uchumi"))),
        "swahbert-sentiment": splits(tsv, labelled('LABEL\t"TEXT"', ("negative", "positive"))),
        "qnli-sw": splits(tsv, labelled("LABEL\tq_0\ts_0\t0\tSika?\tTEXT", nli)),
        "finer-fi": splits(finer, conll("{}\t{}\tO")),
        "yle-fi": splits(
            "yle-train-1000.txt yle-dev.txt yle-test.txt",
            labelled("__label__LABEL TEXT", ("urheilu", "talous")),
        ),
        "finnsentiment-fi": splits(
            "train.csv dev.csv test.csv", labelled("LABEL,TEXT", "01"), end="\r\n"
        ),
        "qnli-fi": splits(tsv, labelled("LABEL\tq_0\ts_0\tSika?\tTEXT", nli)),
    }
    for code, side in zip(("en", "de"), pairs(300), strict=True):
        files[f"newscrawl-2007-{code}"] = {
            f"news.2007.{code}.shuffled.gz": gzip.compress(lines(side))
        }
    for code in ("eu", "es", "sw", "fi"):
        files[f"urbizu-{code}"] = {f"{code}_125M.txt.gz": gzip.compress(documents(110))}
        files[f"urbizu-{code}-held-out"] = {f"mlm_{code}.txt": documents(10)}
    return files


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
