"""Score translations. The argument is a folder that `translation/comet.py` filled."""

import json
import os
import sys
from pathlib import Path


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    # The hub's client reads this as it is imported.
    os.environ["HF_HUB_CACHE"] = os.environ["TRANSFORMERS_CACHE"] = job["hub_cache"]
    import comet
    import torch

    gpus = int(job["device"] == "cuda")
    if gpus and not torch.cuda.is_available():
        sys.exit("The torch in COMET's environment finds no GPU. Give it a CUDA build.")
    model = comet.load_from_checkpoint(job["checkpoint"])
    # COMET would leave missing weights at random without a word.
    stored = torch.load(job["checkpoint"], map_location="cpu", weights_only=True)["state_dict"]
    if missing := dict(model.named_parameters()).keys() - stored.keys():
        sys.exit(f"The checkpoint lacks {min(missing)}. Download it again.")
    result = {
        "scores": {
            split: model.predict(segments, gpus=gpus, progress_bar=False, num_workers=0).scores
            for split, segments in job["segments"].items()
        },
        "comet": comet.__version__,
        "device": torch.cuda.get_device_name() if gpus else "cpu",
    }
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
