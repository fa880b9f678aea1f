"""Stored weights. They carry their vocabulary's checksum, and load without running code."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from lorelab.errors import LorelabError
from lorelab.files import atomic, check_format, sha256
from lorelab.tokens.subwords import MODEL_FILE
from lorelab.translation.model import Transformer

FORMAT = 1


def save_weights(model: Transformer, vocabulary: Path, path: Path) -> None:
    metadata = {
        "lorelab_format": str(FORMAT),
        "vocabulary_sha256": sha256(vocabulary / MODEL_FILE),
        "shape": model.shape.model_dump_json(),
    }
    with atomic(path) as partial:
        save_file({name: w.cpu() for name, w in model.state_dict().items()}, partial, metadata)


def load_weights(model: Transformer, vocabulary: Path, path: Path) -> None:
    try:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata()
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except SafetensorError:
        raise LorelabError(f"{path} is damaged. Restore it, or delete it to train again.") from None
    check_format(path, int(metadata["lorelab_format"]), FORMAT)
    if metadata["vocabulary_sha256"] != sha256(vocabulary / MODEL_FILE):
        raise LorelabError(
            f"{path} was trained with another vocabulary than the one in {vocabulary}. "
            "Restore that vocabulary, or delete the weights to train them again."
        )
    model.load_state_dict(weights)
