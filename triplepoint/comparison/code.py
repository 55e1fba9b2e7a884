"""A fingerprint of the code behind a result, so that a result is not reused once that changes."""

import ast
from functools import cache
from pathlib import Path

from pipeline.runtime.cache import fingerprint

ROOT = Path(__file__).parents[2]
_PLUMBING = ("pipeline.runtime", "pipeline.errors")
"""Modules that decide no result."""


def code_version(*modules: str) -> str:
    """It follows these modules and those of ours that they import, without importing any.

    Comments, docstrings and layout do not count. Data files beside a module do.
    """
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in found and (path := _source(name)):
            found[name], imports = _read(path)
            waiting += imports
    return fingerprint(found)


def _source(module: str) -> Path | None:
    if module.startswith(_PLUMBING) or not module.startswith(("model", "pipeline", "triplepoint")):
        return None
    stem = ROOT.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py")), None)


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    """The module's own fingerprint, and what may be the names of modules that it imports."""
    tree, imports = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str()) as docstring):
                docstring.value = ""
            case ast.Import(names):
                imports += [each.name for each in names]
            case ast.ImportFrom(str(module), names):
                imports += [module, *(f"{module}.{each.name}" for each in names)]
    data = [file for file in sorted(path.parent.glob("[!.]*.*")) if file.suffix != ".py"]
    return fingerprint(ast.unparse(tree), [file.read_bytes().hex() for file in data]), imports
