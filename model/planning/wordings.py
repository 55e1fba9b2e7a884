"""Frames that a corpus teaches, for relations that `relations.txt` lacks.

A wording counts only if the texts use it for a large share of the inputs that have the relation.
Then it is how this corpus says the fact, and not something else that is often true as well.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from pipeline.english.extract import find_facts
from pipeline.english.facts import Description

LEAST_SHARE, LEAST_COUNT = 0.3, 10

_LEAD = re.compile(
    r"(?:\b(?:It|He|She|and|who|which|that)|\0) "
    r"((?:is|was|has|[a-z]+(?:[^si]s|ed)) "
    r"(?:(?!that |who |which |and )[a-z]+ ){0,4}?)(?:the )?$"
)
_TAIL = re.compile(r"(?:(?! and )(?: [a-z]+){1,2}?)??(?=[.,]| and |$)")
_GUESS = re.compile(r"\b(?:his|her|former|formerly|currently|now|also|best|first)\b")


def learn_frames(texts: Iterable[tuple[str, Description]]) -> dict[str, list[str]]:
    inputs, uses = Counter[str](), Counter[tuple[str, str]]()
    for text, description in texts:
        inputs.update(fact.relation.name for fact in description.facts)
        name = description.subject.name.removeprefix("the ")
        for found in find_facts(text, description):
            relation, (start, end) = found.phrase.fact.relation, found.spans[0]
            if found.is_framed or relation.is_listed:
                continue
            lead = _LEAD.search(text[:start].replace(name, "\0")[-80:])
            tail = _TAIL.match(text, max(end, found.spans[-1][1]))
            if lead and tail and not _GUESS.search(lead[1] + tail[0]):
                uses[relation.name, re.sub("^is ", "be ", lead[1]) + "{}" + tail[0]] += 1
    learnt = defaultdict(list)
    for (relation_name, frame), count in uses.most_common():
        if count >= max(LEAST_COUNT, LEAST_SHARE * inputs[relation_name]):
            learnt[relation_name].append(frame)
    return dict(learnt)
