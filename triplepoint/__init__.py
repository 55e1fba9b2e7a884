"""Triplepoint's Python interface. Each name is imported on first use, so importing is instant."""

from importlib import import_module
from typing import Any

from triplepoint.shadowing import check_not_shadowed

_HOMES = {
    "TriplepointError": "pipeline.errors",
    "open_corpus": "triplepoint.inspection.corpus",
    "build": "triplepoint.notebook",
    "train": "triplepoint.notebook",
    "evaluate": "triplepoint.notebook",
    "describe": "triplepoint.summarising.summariser",
    "load_run": "triplepoint.summarising.summariser",
    "summarise": "triplepoint.summarising.summariser",
}
_WITHOUT_MODEL = ("TriplepointError", "open_corpus")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("triplepoint")
    if name not in _HOMES:
        raise AttributeError(f"module 'triplepoint' has no attribute {name!r}")
    check_not_shadowed("pipeline", *([] if name in _WITHOUT_MODEL else ["model"]))
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
