"""The systems by name. Each is imported on first use, so that only the neural ones load torch."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from model.systems.webnlg.installed import PARSER, WORDNET, Need, install_command, is_installed
from pipeline.errors import TriplepointError
from pipeline.format.traits import Traits

if TYPE_CHECKING:
    from model.system import System


def any_texts(traits: Traits) -> bool:
    return True


def complete_texts(traits: Traits) -> bool:
    return traits.complete_texts


def summaries(traits: Traits) -> bool:
    return not traits.complete_texts


@dataclass(frozen=True)
class Registration:
    """What is known of a system without importing it."""

    path: str
    """`module:Class`"""
    suits: Callable[[Traits], bool] = any_texts
    """Whether it is meant for a corpus with these traits."""
    compared_by_default: bool = True
    """Whether CompareSystems takes it, unasked, for a corpus that it suits."""
    has_paper_preset: bool = True
    needs_training: bool = True
    """If not, its name stands for a run, as in `Run.load("plain")`."""
    several_corpora: bool = False
    """Whether its `train` takes more corpora after the first, as further arguments."""
    draws_at_random: bool = False
    """Whether its scores are the mean over several seeds."""
    extra: str | None = None
    """The optional dependencies that it needs, as in `pip install triplepoint[NAME]`."""
    needs: tuple[Need, ...] = ()
    """What must be installed for CompareSystems to take it unasked."""

    def install_commands(self) -> list[str]:
        """For the needs that are missing."""
        return [install_command(need) for need in self.needs if not is_installed(need)]


def _participant(path: str, *needs: Need) -> Registration:
    """An entrant of the WebNLG 2017 challenge."""
    return Registration(
        f"model.systems.webnlg.{path}",
        lambda traits: traits.complete_texts and traits.language == "en",
        has_paper_preset=False,
        extra="participants",
        needs=needs,
    )


SYSTEMS: dict[str, Registration | str] = {
    "grounded": Registration("model.systems.grounded.system:Grounded", has_paper_preset=False),
    "plain": Registration(
        "model.systems.plain:Plain", has_paper_preset=False, needs_training=False
    ),
    "pretrained": Registration(
        "model.systems.pretrained.system:Pretrained",
        compared_by_default=False,
        has_paper_preset=False,
        several_corpora=True,
        extra="pretrained",
    ),
    "pointer": "model.systems.pointer:Pointer",
    "pointer-tuples": Registration("model.systems.pointer:PointerTuples", summaries),
    "pointer-single": Registration("model.systems.pointer:PointerSingle", summaries),
    "triples2gru": Registration("model.systems.triples2rnn:Triples2GRU", summaries),
    "triples2lstm": Registration("model.systems.triples2rnn:Triples2LSTM", summaries),
    "kneser-ney": Registration("model.systems.baselines.kneser_ney:KneserNey", summaries),
    "retrieval": Registration("model.systems.baselines.retrieval:Retrieval", summaries),
    "random": Registration(
        "model.systems.baselines.random:RandomSummary", summaries, draws_at_random=True
    ),
    "webnlg-baseline": Registration("model.systems.webnlg.baseline:WebNLGBaseline", complete_texts),
    "melbourne": _participant("melbourne:Melbourne"),
    "adapt": _participant("adapt:Adapt", "sentencepiece"),
    "pkuwriter": _participant("pkuwriter:PKUWriter", "lightgbm"),
    "tilburg-nmt": _participant("tilburg.nmt:TilburgNMT"),
    "tilburg-smt": _participant("tilburg.smt:TilburgSMT", "eflomal"),
    "tilburg-pipeline": _participant("tilburg.pipeline:TilburgPipeline"),
    "uit-vnu": _participant("uit_vnu:UitVnu", PARSER, WORDNET),
    "upf-forge": _participant("forge.system:Forge", "pyrealb"),
}
"""A bare path registers a system with the usual facts."""


def registration(name: str) -> Registration:
    if name not in SYSTEMS:
        raise TriplepointError(f"There is no system {name!r}. Choose from {', '.join(SYSTEMS)}.")
    found = SYSTEMS[name]
    return Registration(found) if isinstance(found, str) else found


def default_system(preset: str) -> str:
    return "pointer" if preset == "paper" else "grounded"


def systems_to_compare(traits: Traits, preset: str | None) -> tuple[list[str], dict[str, str]]:
    """Of the usual systems for a corpus: those that can be trained, and why each other cannot."""
    ready, left_out = [], {}
    for name, facts in zip(SYSTEMS, map(registration, SYSTEMS), strict=True):
        if not (facts.compared_by_default and facts.suits(traits)):
            continue
        if preset == "paper" and not facts.has_paper_preset:
            left_out[name] = "it has no `paper` preset"
        elif commands := facts.install_commands():
            left_out[name] = f"it needs `{' && '.join(commands)}`"
        else:
            ready.append(name)
    return ready, left_out


def system_class(name: str) -> "type[System]":
    facts = registration(name)
    module, _, attribute = facts.path.partition(":")
    try:
        return getattr(import_module(module), attribute)
    except ModuleNotFoundError as error:
        if not facts.extra:
            raise
        raise TriplepointError(
            f"The system {name} needs {error.name}, which is not installed. "
            f"Run `pip install 'triplepoint[{facts.extra}]'`."
        ) from error
