"""Reading luigi.cfg as people write it, and naming its faults without showing its passwords.

Luigi reads the file as it is imported, before `tasks` is. So that a fault there gets a message
too, triplepoint-luigi.pth calls `report_faults` when Python starts with `--module tasks`.
"""

import configparser
import os
import re
import sys
from difflib import get_close_matches
from typing import Any

from pipeline.errors import TriplepointError

SECTION = "triplepoint"
SETTINGS = ("dumps", "cache", "spotlight", "confidence", "support")
"""What luigi.cfg may set for every build."""

_LONE_PERCENT = re.compile(r"%%|%(?!\(\w+\)s)")
_BOMS = ("\ufeff", "ï»¿", "ÿþ")  # as read in UTF-8 and in Windows's code page
_VARIABLE = re.compile(r"\$\{([^}]+)\}")


def report_faults() -> None:
    """End with a message, not a traceback, if Luigi cannot parse its configuration."""

    def report(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        if isinstance(error, configparser.Error | UnicodeDecodeError):
            print(f"ERROR: {describe_fault(error)}", file=sys.stderr)
        else:
            sys.__excepthook__(kind, error, trace)

    sys.excepthook = report


def describe_fault(error: configparser.Error | UnicodeDecodeError) -> str:
    """configparser's own messages quote the line."""
    file = getattr(error, "source", "luigi.cfg")
    if isinstance(error, UnicodeDecodeError) or getattr(error, "line", "").startswith(_BOMS):
        return f"{file} has a byte order mark, or is not UTF-8. Save it as UTF-8 without one."
    if isinstance(error, configparser.MissingSectionHeaderError):
        return f"{file}: line {error.lineno} is in no section. Put [{SECTION}] above it."
    if isinstance(error, configparser.ParsingError):
        return f"{file}: line {error.errors[0][0]} is neither `name = value` nor `[section]`."
    if isinstance(error, configparser.DuplicateSectionError | configparser.DuplicateOptionError):
        return f"{file}: line {error.lineno} repeats a name. Keep one of the two."
    option = getattr(error, "option", "a setting")
    return f"{file}: `{option}` refers to a variable that is not set. Set it, or write its value."


def normalise_config(config: configparser.ConfigParser) -> None:
    """Accept our section in any case, and a `%` as itself, as in a URL. Refuse likely typos."""
    for section in config.sections():
        home = SECTION if section.strip().lower() == SECTION else section
        if home != SECTION and get_close_matches(section.lower(), [SECTION], cutoff=0.8):
            raise TriplepointError(
                f"luigi.cfg: there is no section [{section}]. Write [{SECTION}]."
            )
        for name, value in config.items(section, raw=True):
            config.set(home, name, _LONE_PERCENT.sub("%%", value))
    for name, value in config.items(SECTION, raw=True) if config.has_section(SECTION) else ():
        if name in SETTINGS or name not in config.defaults():
            _check_setting(name, value)


def _check_setting(name: str, value: str) -> None:
    """Refuse what Luigi would pass over in silence, so that a typo cannot change the corpus."""
    if name not in SETTINGS:
        raise TriplepointError(
            f"luigi.cfg: [{SECTION}] has no setting `{name}`. It takes {', '.join(SETTINGS)}; "
            "give the other options on the command line."
        )
    if " #" in value or " ;" in value or value.startswith(("'", '"')):
        raise TriplepointError(f"luigi.cfg: write `{name}` with no quotes or comment after it.")
    if re.match(r"\$\w", value):
        raise TriplepointError(f"luigi.cfg: write the variable in `{name}` in braces: ${{NAME}}.")
    for variable in _VARIABLE.findall(value):
        if variable not in os.environ:
            raise TriplepointError(
                f"luigi.cfg: `{name}` needs the environment variable {variable}, which is not set."
            )
