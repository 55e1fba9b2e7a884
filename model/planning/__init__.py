"""Plan the facts, have a model word them, check each sentence, and fall back to `plain`.

    planner   which facts to say, and in which order
    system    `PlannedSystem`, the base of every system that goes this way
    check     whether a candidate says its facts and nothing else
    usage     the words that a corpus uses for each predicate, which the check allows
    passage   checked sentences, and `plain`'s own

Nothing here imports torch.
"""
