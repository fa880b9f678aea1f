"""A tiny random model of each family of translators, with its own kind of tokenizer. None knows
the letter `W`, and none has a tag for Irish."""

import io
import json

import sentencepiece
import torch
import transformers as hf
from toy import WORDS

LINES = [" ".join(WORDS), " ".join(WORDS).upper().replace("W", ""), "translate English to Irish:"]
BART = {"d_model": 32, "max_position_embeddings": 128, "init_std": 0.1, "scale_embedding": True}
BART |= {f"{side}_layers": 1 for side in ("encoder", "decoder")}
BART |= {f"{side}_attention_heads": 2 for side in ("encoder", "decoder")}
BART |= {f"{side}_ffn_dim": 64 for side in ("encoder", "decoder")}
T5 = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
FAMILIES = ("marian", "m2m100", "nllb", "mbart50", "mbart25", "t5", "mt5", "byt5")


def ordinary_pieces(folder):
    model = io.BytesIO()
    options = {"vocab_size": 70, "hard_vocab_limit": False, "model_type": "bpe", "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LINES), model_writer=model, character_coverage=1, **options
    )
    (folder / "pieces.spm").write_bytes(model.getvalue())
    loaded = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return loaded.id_to_piece(list(range(3, len(loaded))))


def tokenizer_of(family, folder):
    pieces, spm, file = ordinary_pieces(folder), str(folder / "pieces.spm"), folder / "pieces.json"
    names = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
    if family == "marian":
        names = ["</s>", "<unk>", *pieces, ">>swh<<", ">>hau<<", "<pad>"]
    elif family in ("t5", "mt5"):
        names = ["<pad>", "</s>", "<unk>", *pieces]
    file.write_text(json.dumps(numbers := {name: i for i, name in enumerate(names)}))
    scored = [(name, -1.0) for name in names]
    return {
        "marian": lambda: hf.MarianTokenizer(spm, spm, str(file)),
        "m2m100": lambda: hf.M2M100Tokenizer(str(file), spm),
        "nllb": lambda: hf.NllbTokenizer(
            vocab=numbers, merges=[("▁", "a")], extra_special_tokens=["eng_Latn", "swh_Latn"]
        ),
        "mbart50": lambda: hf.MBart50Tokenizer(vocab=scored),
        "mbart25": lambda: hf.MBartTokenizer(vocab=scored),
        "t5": lambda: hf.T5Tokenizer(vocab=scored, extra_ids=2),
        "mt5": lambda: hf.T5Tokenizer(vocab=scored, extra_ids=0),
        "byt5": hf.ByT5Tokenizer,
    }[family]()


def save_tiny(family, folder):
    folder.mkdir()
    (tokenizer := tokenizer_of(family, folder)).save_pretrained(folder)
    pad, end = tokenizer.pad_token_id, tokenizer.eos_token_id
    ids = {"vocab_size": len(tokenizer), "pad_token_id": pad, "eos_token_id": end}
    ids["vocab_size"] += {"m2m100": 108, "t5": 5}.get(family, 0)  # rows to spare, as the real have
    gated = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    kind, own = {
        "marian": (
            "marian",
            BART | {"decoder_start_token_id": pad, "activation_function": "swish"},
        ),
        "m2m100": ("m2m_100", BART | {"encoder_layerdrop": 0, "decoder_layerdrop": 0}),
        "nllb": ("m2m_100", BART | {"encoder_layerdrop": 0, "decoder_layerdrop": 0}),
        "mbart50": ("mbart", BART),
        "mbart25": ("mbart", BART),
        "t5": ("t5", T5 | {"decoder_start_token_id": pad}),
        "mt5": ("mt5", T5 | gated),
        "byt5": ("t5", T5 | gated | {"decoder_start_token_id": pad}),
    }[family]
    torch.manual_seed(0)
    model = hf.AutoModelForSeq2SeqLM.from_config(hf.AutoConfig.for_model(kind, **own, **ids))
    if "tie_word_embeddings" in own:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) / 10)
    model.save_pretrained(folder)
