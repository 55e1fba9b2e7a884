"""Plan the facts, have a model word them, check each sentence, and fall back to `plain`.

    system      `PlannedSystem`, the base of every system that goes this way
    planner     which facts to say, and in which order
    wordings    the frames that a corpus teaches
    check       reads a candidate back into frames
    word_check  checks one in a corpus's own wording, by the words that `usage` has learnt
    roles       signs of the right names in wrong relations
    passage     checked sentences, and `plain`'s own

Nothing here imports torch.
"""
