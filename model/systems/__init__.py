"""The systems by name. Each is imported on first use, so that only the neural ones load torch."""

from importlib import import_module
from typing import TYPE_CHECKING

from pipeline.errors import TriplepointError

if TYPE_CHECKING:
    from model.system import System

SYSTEMS = {
    "grounded": "model.systems.grounded.system:Grounded",
    "pointer": "model.systems.pointer:Pointer",
    "pointer-tuples": "model.systems.pointer:PointerTuples",
    "pointer-single": "model.systems.pointer:PointerSingle",
    "triples2gru": "model.systems.triples2rnn:Triples2GRU",
    "triples2lstm": "model.systems.triples2rnn:Triples2LSTM",
    "kneser-ney": "model.systems.baselines.kneser_ney:KneserNey",
    "retrieval": "model.systems.baselines.retrieval:Retrieval",
    "random": "model.systems.baselines.random:RandomSummary",
    "webnlg-baseline": "model.systems.webnlg.baseline:WebNLGBaseline",
}


def default_system(preset: str) -> str:
    return "pointer" if preset == "paper" else "grounded"


def system_class(name: str) -> "type[System]":
    if name not in SYSTEMS:
        raise TriplepointError(f"There is no system {name!r}. Choose from {', '.join(SYSTEMS)}.")
    module, _, attribute = SYSTEMS[name].partition(":")
    return getattr(import_module(module), attribute)
