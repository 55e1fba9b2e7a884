"""Delexicalisation by exact match, as in section 4.2 of the WebNLG 2017 challenge's paper.

The main entity becomes `<item>` and each object a placeholder named after its property, in the
triples and wherever a text spells the name exactly.
"""

import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from model.system import Word
from pipeline.format.input import Input
from pipeline.format.tokens import ITEM
from pipeline.names import is_resource, shorten, title

_WORD = re.compile(r"(?:[A-Z]\.){2,}|['’]s\b|\w+(?:[.,]\d+)*|\S")
_PLACEHOLDER = re.compile(r"<\S+>")


class Node(NamedTuple):
    placeholder: str
    name: str
    triple: int | None
    """The triple that brings it in, from 1. The main entity has none."""

    @property
    def quoted(self) -> str:
        """The name as one token of the source."""
        return f'"{self.name}"'


@dataclass(frozen=True)
class Delexicaliser:
    """One input, with a placeholder for each of its entities and literals."""

    nodes: list[Node]
    triples: list[tuple[Node, str, Node]]

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Delexicaliser":
        source, triples = Input.of(row), row["triples"]
        nodes = {row["item"]: Node(ITEM, row["label"], None)}
        taken: Counter[str] = Counter()
        for side in ("object", "subject"):
            for number, triple in enumerate(triples, 1):
                if (term := triple[side]) not in nodes:
                    role = triple["predicate"] if side == "object" else side
                    taken[placeholder(role)] += 1
                    name = term if side == "object" and triple["datatype"] else _name(term, source)
                    nodes[term] = Node(placeholder(role, taken[placeholder(role)]), name, number)
        linked = [
            (nodes[t["subject"]], shorten(t["predicate"]), nodes[t["object"]]) for t in triples
        ]
        return cls(list(nodes.values()), linked)

    def source(self, kept: Container[str]) -> list[str]:
        """The triples in a line. A quoted name in `kept` follows its first placeholder."""
        tokens = []
        introduced = set()
        for subject, predicate, object_ in self.triples:
            for node, after in ((subject, [predicate]), (object_, [])):
                tokens.append(node.placeholder)
                if node.quoted in kept and node not in introduced:
                    tokens.append(node.quoted)
                introduced.add(node)
                tokens += after
        return tokens or [ITEM]

    def delexicalise(self, text: str) -> list[str]:
        """The text's words, with a placeholder for each name in it. The longest name wins."""
        names: dict[str, list[tuple[tuple[str, ...], str]]] = {}
        for node in sorted(self.nodes, key=lambda node: -len(node.name)):
            if name := _folded(node.name):
                names.setdefault(name[0], []).append((name, node.placeholder))
        words = _WORD.findall(text)
        folded = tuple(word.lower() for word in words)
        tokens, at = [], 0
        while at < len(words):
            matches = (m for m in names.get(folded[at], ()) if folded[at : at + len(m[0])] == m[0])
            matched, token = next(matches, (folded[at : at + 1], words[at]))
            tokens.append(token)
            at += len(matched)
        return tokens

    def relexicalise(self, tokens: list[str]) -> list[Word]:
        """Put the names back."""
        words = {
            node.placeholder: Word(node.placeholder, node.name, triple=node.triple)
            for node in self.nodes
        }
        return [words.get(token) or Word(token, token) for token in tokens]


@lru_cache(maxsize=1 << 12)
def placeholder(predicate: str, nth: int = 1) -> str:
    """`<INGREDIENT>` for the property's first object, `<INGREDIENT#2>` for its second."""
    name = "_".join(title(predicate).upper().split())
    return f"<{name}#{nth}>" if nth > 1 else f"<{name}>"


def is_placeholder(token: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(token))


@lru_cache(maxsize=1 << 14)
def _folded(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _name(iri: str, source: Input) -> str:
    """A node's label. Where the row has none, and the IRI does not spell one, its first form."""
    if iri in source.labels or is_resource(iri):
        return source.label_of(iri)
    return next((slot.form for slot in source.filled_slots() if slot.term == iri), title(iri))
