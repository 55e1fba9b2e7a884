"""Tiny untrained models with tokenisers of their own, so that no test downloads anything."""

import string

import pytest

LETTERS = string.ascii_letters + string.digits + "!\"'(),-./:;?|&%é"


def tokeniser():
    """One token for each letter. Like T5's, it lacks most scripts."""
    transformers = pytest.importorskip("transformers")
    pieces = ["<pad>", "</s>", "<unk>", "▁", *LETTERS, *(f"▁{letter}" for letter in LETTERS)]
    return transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)


def write_classifier(
    folder, labels=("contradiction", "entailment", "neutral"), family="bert", **options
):
    letters = tokeniser()
    from transformers import AutoConfig, AutoModelForSequenceClassification

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    sizes |= {"vocab_size": len(letters), "num_hidden_layers": 1, "pooler_hidden_size": 8}
    config = AutoConfig.for_model(family, id2label=dict(enumerate(labels)), **sizes, **options)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    letters.save_pretrained(folder)
    return folder


def write_backbone(folder, family="t5"):
    letters = tokeniser()
    import torch
    from transformers import AutoModelForSeq2SeqLM, BartConfig, T5Config

    tokens = {"vocab_size": len(letters), "pad_token_id": 0, "decoder_start_token_id": 0}
    if family == "t5":
        config = T5Config(d_model=32, d_kv=16, d_ff=64, num_layers=1, num_heads=2, **tokens)
    else:
        letters.bos_token = "</s>"
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
        sides = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
        config = BartConfig(d_model=32, init_std=0.3, eos_token_id=1, **sides, **tokens)
    torch.manual_seed(0)
    AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    letters.save_pretrained(folder)
    return folder
