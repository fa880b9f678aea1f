"""Making a `transformers` encoder cheaper to train, without changing what it computes."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

from lorelab.training.attention import attend
from lorelab.training.dropout import Dropout


def speed_up(model: PreTrainedModel, dropout: float) -> None:
    """Use the project's dropout, at this rate, and for a BERT the project's attention too."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Dropout):
                setattr(module, name, Dropout(dropout).train(child.training))
    # Other architectures pass options, such as position biases, that `attend` would ignore.
    if model.config.model_type == "bert":
        AttentionInterface.register("lorelab", bert_attention)
        AttentionMaskInterface.register("lorelab", eager_mask)
        model.set_attn_implementation("lorelab")


def bert_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    return attend(query, key, value, attention_mask, dropout).transpose(1, 2), None


class UsedRows(nn.Module):
    """An embedding that trains only the rows of the ids in `used`.

    Half of mBERT's parameters are embeddings, and a task meets few of them. Without weight
    decay, Adam leaves the others as they are, so they need no gradients or optimiser state."""

    place: Tensor

    def __init__(self, full: nn.Embedding, used: Tensor) -> None:
        super().__init__()
        self.used, self.all_rows = used, full.weight.detach()
        self.weight = nn.Parameter(self.all_rows[used].clone())
        place = torch.full((full.num_embeddings,), -1)
        place[used] = torch.arange(len(used))
        self.register_buffer("place", place, persistent=False)
        self.padding_idx = full.padding_idx
        known = full.padding_idx is not None and place[full.padding_idx] >= 0
        self.padding_row = int(place[full.padding_idx]) if known else None

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(self.place[ids], self.weight, self.padding_row)

    def whole(self) -> nn.Embedding:
        rows = self.all_rows.index_copy(0, self.used, self.weight.detach().cpu())
        return nn.Embedding.from_pretrained(rows, freeze=False, padding_idx=self.padding_idx)
