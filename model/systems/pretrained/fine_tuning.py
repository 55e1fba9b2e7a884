"""Fine-tuning the backbone, and turning the result into the writer's files."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel

from model.backbones import load_pretrained
from model.system import Outcome
from model.systems.pretrained.batches import TokenisedPairs
from model.systems.pretrained.network import Network, RelativeAdam
from model.systems.pretrained.pairs import Pair
from model.systems.pretrained.settings import PretrainedSettings
from model.systems.pretrained.spelling import Speller
from model.systems.pretrained.writer import BACKBONE, SHORTLISTS, WRITER, write_shortlists
from model.training.checkpoint import BEST, load_weights
from model.training.hardware import choose_device, training_on
from model.training.trainer import Trainer
from pipeline.errors import TriplepointError
from pipeline.runtime.progress import say

FAMILIES = ("t5", "mt5", "bart")
MOST_UNSPELT = 0.1
"""The share of the texts' letters that the tokeniser may lack. Only names are put back."""


def fine_tune(
    training: Sequence[Pair],
    validation: Sequence[Pair],
    settings: PretrainedSettings,
    folder: Path,
    device: str,
) -> Outcome:
    hardware = choose_device(device)
    model, tokeniser = load_backbone(settings.backbone)
    speller = Speller(tokeniser.backend_tokenizer)
    letters = "".join("".join(pair.text.split()) for pair in training[:: len(training) // 500 + 1])
    if sum(not speller.knows(letter) for letter in letters) > MOST_UNSPELT * len(letters):
        raise TriplepointError(
            f"{settings.backbone} cannot write this corpus's script. Choose a multilingual "
            "model, as with --set backbone=google/mt5-small."
        )
    examples = TokenisedPairs(training, speller, model.config)
    held_out = TokenisedPairs(validation, speller, model.config)
    network = Network(model, settings.dropout).to(hardware)
    with training_on(hardware) as (rank, _):
        if rank == 0:
            model.config.save_pretrained(folder / BACKBONE)
            tokeniser.save_pretrained(folder / BACKBONE)
            write_shortlists(speller.tokeniser, examples.common, folder / BACKBONE / SHORTLISTS)
            shutil.rmtree(folder / WRITER, ignore_errors=True)  # of fewer epochs, if any
            say(f"Fine-tuning {settings.backbone} on {len(examples):,} examples, on {hardware}.")
        optimiser = RelativeAdam(network, settings.training)
        trainer = Trainer(network, optimiser, settings.training, hardware)
        outcome = trainer.fit(examples, lambda: trainer.loss(held_out), folder)
    if rank == 0:
        convert(folder, folder / WRITER)
    return outcome


def load_backbone(name: str) -> tuple[PreTrainedModel, Any]:
    """By its name, from its folder, or from an earlier run of this system."""
    if (run := Path(name)).joinpath(BACKBONE).is_dir():
        if not (run / BEST).exists():
            raise TriplepointError(f"{run} has no weights yet. Finish its training first.")
        model = AutoModelForSeq2SeqLM.from_config(load_pretrained(AutoConfig, run / BACKBONE))
        load_weights(run / BEST, Network(model, dropout=False))
        return model, load_pretrained(AutoTokenizer, run / BACKBONE)
    model = load_pretrained(AutoModelForSeq2SeqLM, name, dtype="float32")
    if model.config.model_type not in FAMILIES:
        raise TriplepointError(
            f"{name} is a {model.config.model_type} model. Choose a backbone of one of these "
            f"families: {', '.join(FAMILIES)}."
        )
    return model, load_pretrained(AutoTokenizer, name)


def convert(folder: Path, out: Path) -> None:
    """Write the run's best weights for CTranslate2, in eight bits."""

    class Converter(TransformersConverter):
        def load_model(self, kind: Any, _: str, config: Any, **__: Any) -> PreTrainedModel:
            config.normalize_before = False  # true of BART, whose newer files do not say so
            model = kind(config)
            load_weights(folder / BEST, Network(model, dropout=False))
            return model

    partial = out.with_suffix(".partial")
    shortlists = str(folder / BACKBONE / SHORTLISTS)
    Converter(str(folder / BACKBONE)).convert(str(partial), shortlists, "int8", force=True)
    partial.rename(out)
