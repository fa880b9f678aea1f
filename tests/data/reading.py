"""Short ways to write a file and read it back."""

from collections import Counter

from lorelab.data.datasets import ParallelData, TaskData, TextData
from lorelab.data.readers import read_documents, read_examples, read_pairs

PAIRS = [
    ("Wash your hands often.", "Nigh do lámha go minic."),
    ('He said, "Stay at home."', 'Dúirt sé, "Fan sa bhaile."'),
    ("Thank you", "Go raibh maith agat"),
    ("It costs 5 euro; that is cheap.", "Cosnaíonn sé 5 euro; tá sé sin saor."),
    ("Seán left early", "D'fhág Seán go luath"),
]


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pairs(train, tally=None, languages=("en", "ga"), **settings):
    dataset = ParallelData(kind="parallel", languages=languages, train=train, **settings)
    return list(read_pairs(dataset, "train", Counter() if tally is None else tally))


def documents(train, tally=None, **settings):
    dataset = TextData(kind="text", train=train, **settings)
    return list(read_documents(dataset, Counter() if tally is None else tally))


def examples(kind, train, tally=None, **settings):
    dataset = TaskData(kind=kind, train=train, **settings)
    return list(read_examples(dataset, "train", Counter() if tally is None else tally))
