"""Files of outputs: one text a line, in the order of the inputs."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import TriplepointError

LONGEST_LINE = 20_000
_STRUCTURED = (".csv", ".tsv", ".json", ".jsonl")


def read_outputs(path: Path, expected: int) -> list[str]:
    if not path.is_file():
        raise TriplepointError(f"{path} is not a file. Give a text file with one output a line.")
    if path.suffix.lower() in _STRUCTURED:
        raise TriplepointError(
            f"{path} is a {path.suffix} file, whose quotes and other fields would be scored as "
            "words. Give a .txt file with the texts alone, one a line."
        )
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise TriplepointError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    # Not `splitlines`, which also breaks at characters that a text may hold.
    lines = text.removesuffix("\n").split("\n") if text else []
    while len(lines) > expected and not lines[-1].strip():
        lines.pop()
    if len(lines) != expected:
        blank = sum(not line.strip() for line in lines)
        raise TriplepointError(
            f"{path} has {len(lines):,} lines{f' ({blank:,} blank)' if blank else ''}, but there "
            f"are {expected:,} inputs. Give one line for each input, in their order."
        )
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            raise TriplepointError(
                f"{path}, line {number}, is over {LONGEST_LINE:,} characters long. Shorten it."
            )
    return [unicodedata.normalize("NFC", _one_line(line)) for line in lines]


def write_outputs(path: Path, texts: Sequence[str], replace: bool = False) -> None:
    """Write the texts, but over a file with other content only if asked to."""
    content = "".join(_one_line(text) + "\n" for text in texts).encode()
    if not replace and path.is_file() and path.read_bytes() not in (b"", content):
        raise TriplepointError(
            f"{path} already holds other text. Choose another file or pass --overwrite. "
            "To score that file, give it in place of the run."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _one_line(text: str) -> str:
    return " ".join(text.split())
