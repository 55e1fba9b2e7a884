"""The Luigi tasks that users name: `luigi --module tasks BuildFullCorpus`."""

# ruff: noqa: E402
import luigi

from triplepoint.shadowing import check_not_shadowed

check_not_shadowed("pipeline", "model")  # before the imports that such a file would break

from pipeline.workflow import defaults
from pipeline.workflow.dbpedia import DBpediaGoal
from pipeline.workflow.graph import GraphGoal
from pipeline.workflow.pairs import PairsGoal
from pipeline.workflow.webnlg import WebNLGGoal
from pipeline.workflow.websplit import WebSplitGoal
from triplepoint.comparison.tasks import CompareSystems  # noqa: F401

defaults.configure()


class BuildFullCorpus(DBpediaGoal):
    """Every article that has triples."""

    corpus_name = "full"
    out = luigi.Parameter(default="data/full", description="The corpus folder")


class BuildBiographiesCorpus(DBpediaGoal):
    """The articles whose class descends from dbo:Person."""

    corpus_name = "biographies"
    biographies_only = True
    out = luigi.Parameter(default="data/biographies", description="The corpus folder")


class BuildWebNLGCorpus(WebNLGGoal):
    """The WebNLG 2017 challenge's data, with its official splits."""

    out = luigi.Parameter(default="data/webnlg", description="The corpus folder")


class BuildSplitCorpus(WebSplitGoal):
    """WebSplit: WebNLG's one-sentence texts, each with its rephrasings in several sentences."""

    out = luigi.Parameter(default="data/websplit", description="The corpus folder")


class BuildPairsCorpus(PairsGoal):
    """Your own pairs of triples and texts: JSON Lines, DART, E2E or a table."""

    out = luigi.Parameter(default="data/pairs", description="The corpus folder")


class BuildGraphCorpus(GraphGoal):
    """Your own RDF graph with descriptions, or Wikidata."""

    out = luigi.Parameter(default="data/graph", description="The corpus folder")
