"""The folder of an exported translator, and what `lorelab.json` says of it."""

from pathlib import Path
from typing import Any

from lorelab.data.model_files import check_model_files, damage_to, read_model_json
from lorelab.errors import LorelabError
from lorelab.files import check_format
from lorelab.tokens.subwords import MODEL_FILE
from lorelab.translation.models.settings import TransformerShape

FORMAT = 2
SETTINGS_FILE = "lorelab.json"
# What earlier releases did not write.
LATER_SETTINGS: dict[str, Any] = {"tokenize": "auto", "spellings": [], "frame": None}
LATER_SETTINGS |= {"length_ratio": 1.0, "fitted": {}, "lower_case": []}


def find_model(folder: Path) -> Path | None:
    places = (folder, folder / "model", folder / "transformers")
    return next((place for place in places if (place / SETTINGS_FILE).is_file()), None)


def model_in(folder: Path) -> Path:
    if not (found := find_model(folder)):
        raise LorelabError(
            f"{folder} holds no translation model of lorelab. Name one such as "
            "results/NAME/translation/SETTING/best; `lorelab report` lists them."
        )
    return found


def read_settings(folder: Path) -> dict[str, Any]:
    """Check the folder's files, and return its settings."""
    settings = read_model_json(path := folder / SETTINGS_FILE)
    with damage_to(path):
        check_format(path, settings["format"], FORMAT)
        settings = LATER_SETTINGS | {"lowercase": settings["text"]["lowercase"]} | settings
    pieces = "tokenizer_config.json" if settings["frame"] else MODEL_FILE
    has_weights = any((folder / name).exists() for name in ("model.bin", "model.safetensors"))
    if not has_weights or not (folder / pieces).exists():
        raise LorelabError(f"{folder} lacks its weights or {pieces}. Copy it whole.")
    check_model_files(folder, "config.json")
    return settings


def own_export(folder: Path) -> Path | None:
    """Return where a model that lorelab trained from scratch has its weights for training."""
    found = (each for each in (folder / "transformers", folder) if (each / MODEL_FILE).exists())
    return next((each for each in found if (each / "model.safetensors").exists()), None)


def exported_shape(folder: Path) -> TransformerShape:
    config = read_model_json(folder / "config.json")
    return TransformerShape(
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        width=config["d_model"],
        feed_forward=config["encoder_ffn_dim"],
        heads=config["encoder_attention_heads"],
        norm="post" if config["model_type"] == "marian" else "pre",
    )
