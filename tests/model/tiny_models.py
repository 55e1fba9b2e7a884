"""Tiny untrained models with tokenisers of their own, so that no test downloads anything."""

import string

import pytest

LETTERS = string.ascii_letters + string.digits + "!\"'(),-./:;?|&%é"


def tokeniser():
    """One token for each letter. Like T5's, it lacks most scripts."""
    transformers = pytest.importorskip("transformers")
    pieces = ["<pad>", "</s>", "<unk>", "▁", *LETTERS, *(f"▁{letter}" for letter in LETTERS)]
    return transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)


def write_classifier(folder, labels=("contradiction", "entailment", "neutral")):
    letters = tokeniser()
    from transformers import BertConfig, BertForSequenceClassification

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = BertConfig(
        vocab_size=len(letters), num_hidden_layers=1, id2label=dict(enumerate(labels)), **sizes
    )
    BertForSequenceClassification(config).save_pretrained(folder)
    letters.save_pretrained(folder)
    return folder
