"""What the participants need that Triplepoint itself does not install."""

import os
from importlib.util import find_spec
from pathlib import Path

PARSER = "en_core_web_sm"
WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))


def is_installed(need: str | Path) -> bool:
    """For a module's name, or a folder."""
    return need.is_dir() if isinstance(need, Path) else find_spec(need) is not None
