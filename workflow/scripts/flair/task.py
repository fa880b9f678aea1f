"""Train a tagger or a classifier. The argument is a folder that `encoder/flair.py` filled."""

import json
import signal
import sys
from pathlib import Path
from typing import Any

import flair
from flair.data import Corpus, Dictionary, Sentence
from flair.embeddings import DocumentRNNEmbeddings, FlairEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger, TextClassifier
from flair.trainers import ModelTrainer

GOLD, PREDICTED = "gold", "predicted"


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    if flair.device.type != job["device"]:
        sys.exit("The torch in Flair's environment finds no GPU. Give it a CUDA build.")
    flair.set_seed(job["seed"])
    splits = job["examples"]
    train, valid = ([labelled(e) for e in splits[split]] for split in ("train", "valid"))
    model = build_model(job, train + valid)
    ModelTrainer(model, Corpus(train, valid, sample_missing_splits=False)).train(
        folder,
        learning_rate=job["learning_rate"],
        mini_batch_size=job["batch_size"],
        max_epochs=job["epochs"],
        anneal_factor=0.5,
        patience=3,
        min_learning_rate=1e-4,
        save_final_model=False,
    )
    # The trainer has loaded the epoch that was best on the validation set.
    result = {
        "predictions": {split: predict(model, splits[split], job) for split in ("valid", "test")},
        "flair": flair.__version__,
        "device": str(flair.device),
    }
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")


def unlabelled(example: dict[str, Any]) -> Sentence:
    # Flair skips an empty text, and every example needs a prediction.
    sentence = Sentence(example.get("tokens") or example["text"])
    return sentence if len(sentence) else Sentence(".")


def labelled(example: dict[str, Any]) -> Sentence:
    sentence = unlabelled(example)
    if "label" in example:
        sentence.add_label(GOLD, example["label"])
    elif "entities" in example:
        for kind, first, last in example["entities"]:
            sentence[first : last + 1].add_label(GOLD, kind)
    else:
        for token, tag in zip(sentence, example["tags"], strict=True):
            token.add_label(GOLD, tag)
    return sentence


def build_model(job: dict[str, Any], sentences: list[Sentence]) -> flair.nn.Classifier:
    labels = Dictionary(add_unk=False)
    for value in sorted({label.value for each in sentences for label in each.get_labels(GOLD)}):
        labels.add_item(value)
    labels.span_labels = job["entities"]
    words = [FlairEmbeddings(path) for path in job["characters"]]
    if job["tagging"]:
        return SequenceTagger(
            StackedEmbeddings(words), labels, GOLD, hidden_size=job["tagger_hidden"]
        )
    document = DocumentRNNEmbeddings(
        words, hidden_size=job["classifier_hidden"], bidirectional=True, rnn_type="LSTM"
    )
    return TextClassifier(document, label_type=GOLD, label_dictionary=labels, multi_label=False)


def predict(model: Any, examples: list[dict[str, Any]], job: dict[str, Any]) -> list[list[str]]:
    sentences = [unlabelled(example) for example in examples]
    model.eval()
    model.predict(sentences, label_name=PREDICTED)
    if job["entities"]:
        return [entity_tags(sentence) for sentence in sentences]
    if job["tagging"]:
        return [[token.get_label(PREDICTED).value for token in each] for each in sentences]
    return [[sentence.get_label(PREDICTED).value] for sentence in sentences]


def entity_tags(sentence: Sentence) -> list[str]:
    tags = ["O"] * len(sentence)
    for span in sentence.get_spans(PREDICTED):
        for i, token in enumerate(span):
            tags[token.idx - 1] = f"{'I' if i else 'B'}-{span.get_label(PREDICTED).value}"
    return tags


if __name__ == "__main__":
    # Flair takes Ctrl-C for the end of training, and would pass off the model as finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(Path(sys.argv[1]))
