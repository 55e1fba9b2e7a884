"""Pairs of triples and texts: their file formats, and the way from them to articles."""
