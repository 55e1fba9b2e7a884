"""The Luigi tasks that users name: `luigi --module tasks BuildFullCorpus`."""

import luigi

from pipeline.workflow import defaults
from pipeline.workflow.dbpedia import BuildDBpediaCorpus

defaults.configure()


class BuildFullCorpus(BuildDBpediaCorpus):
    """Every article that has triples."""

    corpus_name = "full"
    out = luigi.Parameter(default="data/full", description="The corpus folder")


class BuildBiographiesCorpus(BuildDBpediaCorpus):
    """The articles whose class descends from dbo:Person."""

    corpus_name = "biographies"
    out = luigi.Parameter(default="data/biographies", description="The corpus folder")
