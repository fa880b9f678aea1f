"""A fairseq `--user-dir`: its Transformer with lorelab's positions, and the inputs of MASS."""

from typing import Any

import torch
from fairseq.models import register_model, register_model_architecture
from fairseq.models.transformer import TransformerModel, base_architecture
from torch import Tensor, nn


class Positions(nn.Module):
    """fairseq's own count from 2 and have other frequencies, which no export could follow."""

    max_positions = 100_000

    def __init__(self, width: int, padding: int) -> None:
        super().__init__()
        self.half, self.padding = width // 2, padding
        self.given: Tensor | None = None

    def forward(self, ids: Tensor, incremental_state: Any = None) -> Tensor:
        # fairseq's commands pad sources on the left.
        positions = (ids != self.padding).cumsum(1) - 1 if self.given is None else self.given
        positions = positions if incremental_state is None else positions[:, -1:]
        frequencies = 10_000 ** (-torch.arange(self.half, device=ids.device) / self.half)
        angles = positions[..., None] * frequencies
        return torch.cat([angles.sin(), angles.cos()], dim=-1)


@register_model("lorelab")
class LorelabTransformer(TransformerModel):
    @classmethod
    def build_model(cls, args: Any, task: Any) -> TransformerModel:
        model = super().build_model(args, task)
        for stack in (model.encoder, model.decoder):
            stack.embed_positions = Positions(stack.embed_tokens.embedding_dim, stack.padding_idx)
        return model

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        prev_output_tokens: Tensor,
        hidden_from_encoder: Tensor | None = None,
        hidden_from_decoder: Tensor | None = None,
        decoder_positions: Tensor | None = None,
    ) -> Any:
        if hidden_from_encoder is None:
            return super().forward(src_tokens, src_lengths, prev_output_tokens)

        def hide(_layer: nn.Module, arguments: Any, options: dict[str, Any]) -> Any:
            return arguments, options | {"encoder_padding_mask": hidden_from_encoder}

        layers = self.encoder.layers
        hooks = [layer.register_forward_pre_hook(hide, with_kwargs=True) for layer in layers]
        self.decoder.embed_positions.given = decoder_positions
        try:
            memory = self.encoder(src_tokens, src_lengths)
            memory["encoder_padding_mask"] = [hidden_from_decoder]
            return self.decoder(prev_output_tokens, encoder_out=memory)
        finally:
            self.decoder.embed_positions.given = None
            for hook in hooks:
                hook.remove()


register_model_architecture("lorelab", "lorelab_transformer")(base_architecture)
