"""Settings as frozen dataclasses, whose fields carry their own bounds.

A system's settings may be made of parts, such as its architecture and its training. Users and
`run.json` see one flat list of names.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, Self, TypeVar

from pipeline.errors import TriplepointError

Value = TypeVar("Value", bool, int, float, str)


@dataclass(frozen=True)
class _Bounds:
    positive: bool = False
    at_most: float = math.inf
    below: float = 2**32
    choices: Sequence[str] = ()

    def objection(self, value: object, usual: object) -> str | None:
        """What `value` must be and is not, if anything. It must have the type of `usual`."""
        if isinstance(usual, bool):
            return None if isinstance(value, bool) else "true or false"
        if isinstance(usual, str):
            fits = isinstance(value, str) and (value in self.choices or not self.choices)
            return None if fits else " or ".join(self.choices) or "text"
        kind = "whole number" if isinstance(usual, int) else "number"
        is_number = isinstance(value, int | type(usual)) and not isinstance(value, bool)
        if not (is_number and isinstance(value, int | float) and value >= 0):
            return f"a {kind} that is not negative"
        if self.positive and not value:
            return f"a {kind} above 0"
        if value > self.at_most:
            return f"at most {self.at_most}"
        return f"below {self.below}" if value >= self.below else None


def setting(default: Value, *, formerly: Any = MISSING, **bounds: Any) -> Value:
    """A field with bounds: `positive`, `at_most`, `below` or `choices`. No number is negative.

    A setting that is added after a release needs `formerly`, the value that describes the runs
    which were stored without it.
    """
    return field(default=default, metadata={"bounds": _Bounds(**bounds), "formerly": formerly})


@dataclass(frozen=True)
class Settings:
    """The base of a system's settings and of each of their parts."""

    def flat(self) -> dict[str, Any]:
        """Every setting of every part, by name."""
        found: dict[str, Any] = {}
        for name, value in vars(self).items():
            found |= value.flat() if isinstance(value, Settings) else {name: value}
        return found

    def changed(self, /, **changes: Any) -> Self:
        """A copy with these values, each checked and put in the part that it belongs to."""
        known = self.flat()
        if unknown := sorted(changes.keys() - known.keys()):
            raise TriplepointError(
                f"There is no setting {unknown[0]!r}. Choose from {', '.join(known)}."
            )
        return self._filled(known | changes)

    def as_recorded(self, recorded: Mapping[str, Any]) -> Self:
        """Settings with the parts of these and only a run's values. Removed names are ignored."""
        return self._filled(recorded)

    def _filled(self, values: Mapping[str, Any]) -> Self:
        new: dict[str, Any] = {}
        for each in fields(self):
            if isinstance(part := getattr(self, each.name), Settings):
                new[each.name] = part._filled(values)
                continue
            value = new[each.name] = values.get(each.name, each.metadata.get("formerly", MISSING))
            if value is MISSING:
                raise ValueError(f"it lacks the setting {each.name}")
            if wanted := each.metadata.get("bounds", _Bounds()).objection(value, each.default):
                raise TriplepointError(f"The setting {each.name} must be {wanted}, not {value!r}.")
        return replace(self, **new)
