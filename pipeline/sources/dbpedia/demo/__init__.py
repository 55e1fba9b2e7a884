"""The demo dump: an openly made-up world, in the syntax of the real dumps.

`world` invents the facts, `prose` words them, and `dump` writes both as N-Triples.
"""

from pathlib import Path

from pipeline.sources.dbpedia.demo.dump import write
from pipeline.sources.dbpedia.demo.world import World

EXAMPLE = Path(__file__).with_name("example.ttl")
"""Entities of that world that are not in the dump, to summarise."""


def write_demo(folder: Path) -> None:
    """Write the same bytes every time, under the real dumps' names."""
    write(World(seed=2016).things, folder)
