"""The steps that fetch, prepare, fine-tune and score a pretrained translator."""

from pathlib import Path

from lorelab.data.hub import HubModel
from lorelab.pipeline.records import known_fact
from lorelab.pipeline.step import ARRAY_FILES, Source, Step, folder_of
from lorelab.pipeline.workload import Needs, Workload, scoring_needs
from lorelab.translation import config, workload
from lorelab.translation.steps import AS_IT_IS, SIDES, Scored, SelectPairs
from lorelab.tuning.steps import Tuned

WEIGHTS = "model.safetensors"
# Until it is prepared, a model counts as OPUS-MT's.
USUAL_SHAPE = config.TransformerShape(encoder_layers=6, decoder_layers=6, width=512)
USUAL_PIECES = 60_000
FINETUNING = config.PairTraining(
    learning_rate=1e-4,
    warmup=200,
    schedule="linear",
    clip_norm=1,
    updates=5000,
    batch_tokens=2048,
    accumulate=1,
    dropout=0.1,
    validate_every=250,
    patience=5,
)


class DownloadTranslator(HubModel):
    stage = "download_translator"
    function = "lorelab.translation.pretrained.preparation:download_translator"
    product_files = ("config.json", WEIGHTS)

    def disk_bytes(self) -> int:
        return 4 * sum(workload.translation_weights(USUAL_SHAPE, USUAL_PIECES))


class PrepareTranslator(Step):
    """The model with the tags and letters that it lacked, and the pairs in its pieces."""

    stage = "translation_prepare"
    function = "lorelab.translation.pretrained.preparation:prepare_translator"
    prepares_data = True
    original: DownloadTranslator | Source[Path]
    data: SelectPairs
    tags: tuple[str, str] | None

    @property
    def model(self) -> Path:
        return self.folder / "start"

    def array(self, split: str, side: str) -> Path:
        return self.folder / f"{split}.{side}"

    def products(self) -> list[Path]:
        arrays = [self.array(split, side) for split in ("train", "valid") for side in SIDES]
        return [self.model / WEIGHTS, *(array / name for array in arrays for name in ARRAY_FILES)]

    def size(self) -> tuple[config.TransformerShape, int]:
        if shape := known_fact(self, "shape"):
            return config.TransformerShape(**shape), known_fact(self, "size")
        return USUAL_SHAPE, USUAL_PIECES

    def disk_bytes(self) -> int:
        return 4 * sum(workload.translation_weights(*self.size()))

    def needs(self, gpus: int, cpus: int) -> Needs:
        return scoring_needs(folder_of(self.original) / WEIGHTS, 0, 1)


class TunePretrained(Tuned):
    stage = "translation_tune"
    function = "lorelab.translation.pretrained.training:tune_pretrained"
    result_files = ("log.jsonl",)
    product_files = ("config.json", WEIGHTS)
    citations = ("training",)
    disposable = True
    tried_fields = ("training",)
    prepared: PrepareTranslator
    training: config.PairTraining
    seed: int

    def workload(self) -> Workload:
        return workload.transformer_workload(*self.prepared.size(), self.training.most_tokens, 1)


class EvaluatePretrained(Scored):
    stage = "translation_evaluate_pretrained"
    function = "lorelab.translation.pretrained.evaluate:evaluate_pretrained"
    disposable = True
    prepared: PrepareTranslator
    trained: TunePretrained | None
    """None for the model as it is."""
    decoding: config.Decoding

    @property
    def labels(self) -> tuple[str, str]:
        return self.recipe.partition(".")[0], "fine-tuned" if self.trained else AS_IT_IS

    def model_folders(self) -> list[Path]:
        return [self.folder / "model", self.folder / "transformers"]

    def disk_bytes(self) -> int:
        return self.prepared.disk_bytes()

    def needs(self, gpus: int, cpus: int) -> Needs:
        return scoring_needs(self.prepared.model / WEIGHTS, gpus, cpus)
