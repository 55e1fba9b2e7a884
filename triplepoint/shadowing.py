"""`pipeline` and `model` are common names for a user's own files, and Python finds those first."""

from importlib.util import find_spec
from pathlib import Path

_HOME = Path(__file__).parent.parent


def check_not_shadowed(*packages: str) -> None:
    """Name a user's module that hides one of our packages, without running it."""
    for package in packages:
        spec = find_spec(package)
        if (
            spec
            and spec.origin
            and not (found := Path(spec.origin)).parent.samefile(_HOME / package)
        ):
            hiding = found.parent if found.name == "__init__.py" else found
            raise ImportError(
                f"{hiding} hides Triplepoint's own `{package}` package. "
                f"Rename it, for example to my_{hiding.name}.",
                name=package,
            )
