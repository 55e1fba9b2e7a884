"""Pretrained models, by their name on Hugging Face or from a folder: the extra `[pretrained]`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pipeline.errors import TriplepointError


def has_extra() -> bool:
    return find_spec("transformers") is not None


def require_extra(user: str) -> None:
    if not has_extra():
        raise TriplepointError(
            f"{user} needs transformers. Run `pip install 'triplepoint[pretrained]'`."
        )


def load_pretrained(kind: Any, name: str | Path, **options: Any) -> Any:
    """`kind` is one of transformers' Auto classes."""
    from transformers.utils import logging

    path = Path(name)
    if (path.is_absolute() or str(name).startswith(".") or path.parts[2:]) and not path.is_dir():
        raise TriplepointError(
            f"There is no folder {name}. Give a model's folder, or its name on Hugging Face."
        )
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, **options)
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise TriplepointError(
            f"The model {name} cannot be loaded: {cause}. Give a model's name on Hugging Face, "
            "or a folder that `save_pretrained` wrote."
        ) from error
