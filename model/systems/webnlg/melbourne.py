"""The University of Melbourne's system: numbered, typed slots, which n-gram matching places."""

from typing import ClassVar

from model.systems.webnlg.facts import Facts
from model.systems.webnlg.translating import DEFAULT, SMALL, TranslatingSystem
from pipeline.format.tokens import UNKNOWN_TYPE


class Melbourne(TranslatingSystem):
    presets: ClassVar = {
        "default": DEFAULT.changed(size=512, embedding_size=300, dropout=0.5),
        "small": SMALL,
    }

    def slots(self, facts: Facts) -> dict[str, str]:
        return {term: f"<ENTITY-{number}>" for number, term in enumerate(facts.names, 1)}

    def source(self, facts: Facts) -> list[str]:
        """A slot is followed by its type where it first stands."""
        slots, types = self.slots(facts), dict.fromkeys(facts.names, UNKNOWN_TYPE)
        for triple in facts.input.triples:
            if kind := triple.object_token if triple.datatype else triple.type:
                types[triple.term(0)] = kind
        types[facts.input.item] = facts.input.type or facts.category or UNKNOWN_TYPE

        def term(name: str) -> list[str]:
            return [slots[name], *([types.pop(name)] if name in types else [])]

        return [t for s, p, o in facts.triples for t in (*term(s), *p.split(), *term(o))]
