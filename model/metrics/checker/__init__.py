"""Judging a text against its triples, with no reference. See docs/checking.md."""
