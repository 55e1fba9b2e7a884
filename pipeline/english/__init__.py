"""What English can say of a triple, and what it must not.

    facts    an input's triples as facts: merged, without duplicates and page metadata
    frames   the wordings that state a fact and nothing more, from `relations.txt` or its label
    realise  from facts and their frames to sentences
    extract  the way back: the facts that a text states in those frames

The build's supported text, `plain` and the check on generated text all rest on these.
"""
