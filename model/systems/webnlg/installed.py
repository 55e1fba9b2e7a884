"""What the participants need that Triplepoint itself does not install."""

import os
from importlib.util import find_spec
from pathlib import Path

PARSER = "en_core_web_sm"
WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))

Need = str | Path
"""A module's name, or WordNet's folder."""


def is_installed(need: Need) -> bool:
    return need.is_dir() if isinstance(need, Path) else find_spec(need) is not None


def install_command(need: Need) -> str:
    if isinstance(need, Path):
        return "apt install wordnet-base"
    return f"python -m spacy download {need}" if need == PARSER else f"pip install {need}"
