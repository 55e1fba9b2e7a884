"""`grounded`: the pointer model, developed to say only what its triples support.

docs/grounded.md describes it. `features` and `targets` prepare the rows, `encoder` and `network`
are the model, and `system` holds its settings and the limits on its beam.
"""
