"""BERT, from the modules of `transformers`, with the loss that the training loop needs."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import BertConfig, BertForPreTraining

from lorelab.encoder.speed import speed_up
from lorelab.experiment.encoder_config import BertShape
from lorelab.tokens.subwords import PAD
from lorelab.training.attention import sinusoids

DEVIATION = 0.02


def bert_config(shape: BertShape, vocabulary_size: int, length: int) -> BertConfig:
    config = BertConfig(
        vocab_size=vocabulary_size,
        hidden_size=shape.width,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        intermediate_size=shape.feed_forward,
        max_position_embeddings=length,
        pad_token_id=PAD,
    )
    config.architectures = ["BertForPreTraining"]
    return config


def fresh_bert(config: BertConfig, positions: str, seed: int) -> BertForPreTraining:
    model = BertForPreTraining(config)
    generator = torch.Generator().manual_seed(seed)
    # The original code truncates at two deviations; `transformers` does not.
    for matrix in (parameter for parameter in model.parameters() if parameter.ndim > 1):
        nn.init.trunc_normal_(matrix, 0, DEVIATION, -2 * DEVIATION, 2 * DEVIATION, generator)
    if positions == "sinusoids":
        table = sinusoids(torch.arange(config.max_position_embeddings), config.hidden_size)
        model.bert.embeddings.position_embeddings.weight.data = table * DEVIATION * 2**0.5
    return model


def stored_weights(model: BertForPreTraining) -> dict[str, Tensor]:
    """Without the output layer, which is tied to the embeddings."""
    return {name: w for name, w in model.state_dict().items() if ".decoder." not in name}


class Pretraining(nn.Module):
    """The output layer is most of a small BERT's work, so it runs on masked positions only."""

    def __init__(self, model: BertForPreTraining, dropout: float) -> None:
        super().__init__()
        self.model = model
        speed_up(model, dropout)

    def logits(self, predicted: Tensor, **inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Scores of the pieces at the flat positions `predicted`, and of the next sentence."""
        output = self.model.bert(**inputs)
        states = output.last_hidden_state.flatten(0, 1).index_select(0, predicted)
        heads = self.model.cls
        return heads.predictions(states).float(), heads.seq_relationship(output.pooler_output)

    def forward(
        self, labels: Tensor, next_is_random: Tensor | None = None, **inputs: Tensor
    ) -> Tensor:
        piece_logits, next_logits = self.logits(**inputs)
        losses = [cross_entropy(piece_logits, labels, reduction="sum")]
        if next_is_random is not None:
            losses.append(cross_entropy(next_logits.float(), next_is_random, reduction="sum"))
        return torch.stack(losses)
