"""Pretrained models on the Hugging Face hub: whether they can be had, and their licences."""

import logging
from functools import cached_property
from pathlib import Path

from lorelab.errors import cause_of
from lorelab.files import write_text
from lorelab.pipeline.records import finished_record, known_fact
from lorelab.pipeline.step import Step, label

FAILURES = Path(".snakemake/lorelab/not-fetched")
PATIENCE_SECONDS = 10


class HubModel(Step):
    """The download of a model. An `optional` one that cannot be had counts as absent data."""

    downloads = True
    name: str
    optional: bool = label(False)

    @property
    def failure_note(self) -> Path:
        return FAILURES / self.folder.name

    @cached_property
    def missing_data(self) -> frozenset[str]:
        failed = self.optional and self.failure_note.exists() and not finished_record(self)
        return frozenset([self.name] * failed)

    def absent_notice(self) -> str:
        cause = self.failure_note.read_text(encoding="utf-8")
        return (
            f"The model {self.name} could not be fetched ({cause}), so the runs that need it are "
            "left out. The next run tries again. Or save it elsewhere, and name its folder."
        )

    def outside_models(self) -> dict[str, str]:
        return {self.name: known_fact(self, "licence") or ""}


def try_to_reach(model: HubModel) -> None:
    """Note whether the hub or its cache has the model. Jobs and other commands read the note, so
    that all of them plan the same steps."""
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        hf_hub_download(model.name, "config.json", etag_timeout=PATIENCE_SECONDS)
    except Exception as error:  # the hub's client raises those of several libraries
        write_text(model.failure_note, cause_of(error).partition(". ")[0])
    else:
        model.failure_note.unlink(missing_ok=True)


def licence_of(name: str) -> str:
    """Return the licence that the model's card states, or nothing."""
    from huggingface_hub import ModelCard

    try:
        return str(ModelCard.load(name).data.get("license") or "")
    except (OSError, ValueError):
        return ""
