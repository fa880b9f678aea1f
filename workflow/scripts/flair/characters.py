"""Train one character language model. The argument is a folder that `encoder/flair.py` filled."""

import json
import signal
import sys
from pathlib import Path

import flair
from flair.data import Dictionary
from flair.models import LanguageModel
from flair.trainers.language_model_trainer import LanguageModelTrainer, TextCorpus


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    if flair.device.type != job["device"]:
        sys.exit("The torch in Flair's environment finds no GPU. Give it a CUDA build.")
    flair.set_seed(1)
    dictionary = Dictionary()
    for character in job["characters"]:
        dictionary.add_item(character)
    corpus = TextCorpus(folder, dictionary, job["forward"])
    # The newest state may have been cut off as it was written; the one before it is whole.
    states = sorted(folder.glob("epoch_*.pt"), key=lambda path: int(path.stem.split("_")[1]))
    if len(states) > 1:
        trainer = LanguageModelTrainer.load_checkpoint(states[-2], corpus)
    else:
        model = LanguageModel(
            dictionary, job["forward"], job["hidden"], nlayers=1, embedding_size=100, dropout=0.1
        )
        trainer = LanguageModelTrainer(model, corpus)
    trainer.train(
        folder,
        sequence_length=job["sequence_length"],
        mini_batch_size=job["batch_size"],
        max_epochs=job["epochs"],
        learning_rate=20,
        anneal_factor=0.25,
        patience=10,
        clip=0.25,
        num_workers=0,
    )
    result = {
        "valid_loss": valid_loss(folder),
        "flair": flair.__version__,
        "device": str(flair.device),
    }
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")


def valid_loss(folder: Path) -> float:
    """The lowest that Flair logged, which is that of the model it kept."""
    lines = (folder / "loss.txt").read_text(encoding="utf-8").splitlines()
    return min(float(line.split("valid loss")[1].split()[0]) for line in lines if line[0] == "|")


if __name__ == "__main__":
    # Flair takes Ctrl-C for the end of training, and would pass off the model as finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(Path(sys.argv[1]))
