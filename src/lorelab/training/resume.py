"""The state from which an interrupted run goes on."""

import logging
import pickle
from pathlib import Path
from typing import Any

import torch

from lorelab.files import atomic, check_format, sha256
from lorelab.pipeline.records import RESUME_FOLDER
from lorelab.pipeline.step import Step

FORMAT = 1
log = logging.getLogger(__name__)


def identity_of(step: Step, vocabulary: Path) -> str:
    """Name what a state is tied to. A vocabulary that was made again may differ, so its file
    counts."""
    return f"{step.fingerprint}-{step.method}-{sha256(vocabulary)[:8]}"


def save_state(folder: Path, identity: str, update: int, state: dict[str, Any]) -> None:
    """Save atomically, and keep one older state in case the file system loses this one."""
    path = state_folder(folder, identity) / f"{update:09d}.pt"
    with atomic(path) as partial, partial.open("wb") as file:
        torch.save({"format": FORMAT, **state}, file)
    for old in sorted(other for other in path.parent.glob("*.pt") if other < path)[:-1]:
        old.unlink()


def load_state(folder: Path, identity: str) -> dict[str, Any] | None:
    """Return the newest readable state that a run of this identity saved."""
    for path in sorted(state_folder(folder, identity).glob("*.pt"), reverse=True):
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            log.warning("%s is damaged; going on from the state before it.", path)
            continue
        check_format(path, state["format"], FORMAT)
        return state
    return None


def state_folder(folder: Path, identity: str) -> Path:
    # One folder per identity: other settings neither use this state nor destroy it.
    return folder / RESUME_FOLDER / identity
