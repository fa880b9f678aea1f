"""Any Hugging Face encoder with a linear head for a task."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from lorelab.encoder.speed import has_fast_path, set_dropout, states_at
from lorelab.encoder.task_inputs import Window, as_batch
from lorelab.errors import LorelabError
from lorelab.training.batches import Batch, by_length, in_fitting_parts
from lorelab.training.device import micro_batch_tokens


class TaskModel(nn.Module):
    def __init__(self, folder: Path, labels: list[str], tagging: bool, dropout: float) -> None:
        super().__init__()
        self.labels = labels
        self.tokenizer, self.model = load(folder, labels, tagging)
        set_dropout(self.model, dropout)
        self.tagging, self.skips_padding = tagging, has_fast_path(self.model)

    def max_length(self) -> int:
        positions = getattr(self.model.config, "max_position_embeddings", None)
        embeddings = getattr(self.model.base_model, "embeddings", None)
        # RoBERTa and its kin count positions from after the padding index.
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        skipped = 0 if padding is None else padding + 1
        longest = self.tokenizer.model_max_length
        return min(positions - skipped, longest) if positions else longest

    def logits(self, predicted: Tensor, **inputs: Tensor) -> Tensor:
        """Turn inputs of (batch, length) into (words or texts, labels)."""
        model = self.model
        if not self.skips_padding:
            logits = model(**inputs).logits.float()
            return logits.flatten(0, 1)[predicted] if self.tagging else logits
        states = states_at(model.bert, predicted, **inputs)
        states = states if self.tagging else model.bert.pooler(states[:, None])
        return model.classifier(model.dropout(states)).float()

    def forward(self, labels: Tensor, **inputs: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self.logits(**inputs), labels, reduction="sum")[None]

    def best_labels(self, batch: Batch) -> list[int]:
        inputs = batch.on(next(self.parameters()).device)
        del inputs["labels"]
        return self.logits(**inputs).argmax(-1).tolist()

    @torch.no_grad()
    def predict(self, examples: Sequence[list[Window]]) -> list[list[str]]:
        device = next(self.parameters()).device
        windows = [window for example in examples for window in example]
        lengths = np.array([len(window.ids) for window in windows])
        found: dict[int, list[str]] = {}
        for indices in by_length(lengths, micro_batch_tokens(device)):
            batch = as_batch([windows[i] for i in indices], self.tokenizer.pad_token_id)
            best = chain.from_iterable(in_fitting_parts(self.best_labels, batch))
            found |= {i: [self.labels[next(best)] for _ in windows[i].places] for i in indices}
        in_order = (found[i] for i in range(len(windows)))
        return [[label for _ in example for label in next(in_order)] for example in examples]


def load(folder: Path, labels: list[str], tagging: bool) -> tuple[Any, Any]:
    # Otherwise every run lists the pre-training heads that it leaves behind.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    head: Any = transformers.AutoModelForSequenceClassification
    if tagging:
        head = transformers.AutoModelForTokenClassification
    try:
        # Byte-level tokenizers need the space, or each word of a sentence would seem its first.
        options = {"add_prefix_space": True} if tagging else {}
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
        encoder, report = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
        config = encoder.config
        config.id2label = dict(enumerate(labels))
        config.label2id = {label: i for i, label in enumerate(labels)}
        # Only the encoder is taken over, so a head that the folder may hold is never reused.
        model = head.from_config(config)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise LorelabError(f"{folder} is not a usable encoder: {cause} Check its files.") from None
    if missing := [key for key in report["missing_keys"] if not key.startswith("pooler.")]:
        raise LorelabError(f"The weights in {folder} lack {min(missing)}. Save the whole encoder.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise LorelabError(f"{folder} holds no tokenizer. Save the model's tokenizer there too.")
    wanted = model.base_model.state_dict()
    model.base_model.load_state_dict({k: w for k, w in encoder.state_dict().items() if k in wanted})
    return tokenizer, model
