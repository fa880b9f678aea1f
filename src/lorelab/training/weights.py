"""Stored weights. They carry their vocabulary's checksum, and load without running code."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from lorelab.errors import LorelabError
from lorelab.files import atomic, check_format, sha256
from lorelab.tokens.subwords import MODEL_FILE

FORMAT = 1


def save_weights(weights: Mapping[str, Tensor], path: Path, vocabulary: Path) -> None:
    metadata = {
        "format": "pt",
        "lorelab_format": str(FORMAT),
        "vocabulary_sha256": sha256(vocabulary / MODEL_FILE),
    }
    with atomic(path) as partial:
        save_file({name: tensor.cpu() for name, tensor in weights.items()}, partial, metadata)


def load_weights(path: Path, vocabulary: Path) -> dict[str, Tensor]:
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
    return weights
