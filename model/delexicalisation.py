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
from pipeline.names import shorten, title
from pipeline.tokens import ITEM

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
class Graph:
    """One input, with a placeholder for each of its entities and literals."""

    category: str | None
    nodes: list[Node]
    triples: list[tuple[Node, str, Node]]

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Graph":
        nodes = {row["item"]: Node(ITEM, row["label"], None)}
        taken: Counter[str] = Counter()
        for side in ("object", "subject"):
            for number, triple in enumerate(row["triples"], 1):
                if (term := triple[side]) not in nodes:
                    role = title(triple["predicate"]) if side == "object" else side
                    role = "_".join(role.upper().split())
                    taken[role] += 1
                    suffix = f"#{taken[role]}" if taken[role] > 1 else ""
                    name = term if side == "object" and triple["datatype"] else title(term)
                    nodes[term] = Node(f"<{role}{suffix}>", name, number)
        triples = [
            (nodes[t["subject"]], shorten(t["predicate"]), nodes[t["object"]])
            for t in row["triples"]
        ]
        return cls(row["category"], list(nodes.values()), triples)

    def source(self, kept: Container[str]) -> list[str]:
        """The triples in a line. A quoted name in `kept` follows its first placeholder."""
        tokens = [self.category] if self.category else []
        introduced = set()
        for subject, predicate, object_ in self.triples:
            for node, after in ((subject, [predicate]), (object_, [])):
                tokens.append(node.placeholder)
                if node.quoted in kept and node not in introduced:
                    tokens.append(node.quoted)
                introduced.add(node)
                tokens += after
        return tokens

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
        """Put the names back. A placeholder that the input lacks takes a name not yet written."""
        nodes = {node.placeholder: node for node in self.nodes}
        unwritten = [node for node in self.nodes if node.placeholder not in tokens]
        words = []
        for token in tokens:
            if is_placeholder(token) and token not in nodes and unwritten:
                nodes[token] = unwritten.pop(0)
            node = nodes.get(token)
            words.append(Word(token, node.name, triple=node.triple) if node else Word(token, token))
        return words


def is_placeholder(token: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(token))


@lru_cache(maxsize=1 << 14)
def _folded(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))
