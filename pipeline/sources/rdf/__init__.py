"""RDF in any syntax and any vocabulary, for building a corpus and for summarising.

`reader.read` streams a file's statements, and `graph.Graph` says what they mean.
"""
