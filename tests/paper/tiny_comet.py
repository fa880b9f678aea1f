"""Run in COMET's environment: write an untrained, tiny COMET model to the folder that is named."""

import sys
from pathlib import Path

import pytorch_lightning
import torch
import yaml
from comet.models import RegressionMetric
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import XLMRobertaConfig, XLMRobertaTokenizerFast

folder = Path(sys.argv[1]).resolve()
pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *map(chr, range(33, 256)), "<mask>"]
characters = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
characters.pre_tokenizer = pre_tokenizers.Metaspace()
characters.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
XLMRobertaTokenizerFast(tokenizer_object=characters).save_pretrained(folder / "encoder")
sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
config = XLMRobertaConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
config.save_pretrained(folder / "encoder")

torch.manual_seed(1)
settings = {"pretrained_model": str(folder / "encoder"), "hidden_sizes": [8]}
model = RegressionMetric(**settings, load_pretrained_weights=False)
checkpoint = {
    "state_dict": model.state_dict(),
    "hyper_parameters": settings,
    "pytorch-lightning_version": pytorch_lightning.__version__,
}
(folder / "checkpoints").mkdir()
torch.save(checkpoint, folder / "checkpoints/model.ckpt")
(folder / "hparams.yaml").write_text(
    yaml.dump(settings | {"class_identifier": "regression_metric"})
)
