"""Examples and tables as CSV, Markdown and a notebook's HTML. In each, text stays text."""

import csv
import io
import re
from collections.abc import Iterable
from html import escape

from triplepoint.display.table import Table, cells
from triplepoint.inspection.example import Example, Phrase, Slot, plain, printable

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.]+$))")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#!@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.")
_SHADES = {
    "item": "font-weight:600",
    "copied": "background:#2fa37a40;border-radius:3px;padding:0 2px",
    "mentioned": "border-bottom:2px dashed #2fa37a",
    "linked": "border-bottom:1px dotted",
}


def alignment_table(examples: Iterable[Example]) -> Table:
    """A row for each slot."""
    columns = "item split row triple subject predicate object datatype type slot form used"
    rows = [
        cells(e.item, e.split, e.row, t.number, t.subject, t.predicate, t.object, t.datatype)
        + cells(t.type, slot.number, slot.form, slot.used)
        for e in examples
        for t in e.triples
        for slot in t.slots
    ]
    return Table("alignments", "Alignments", columns.split(), rows)


def examples_csv(examples: list[Example]) -> str:
    """The alignment table, with the example's four summaries on each of its rows."""
    names = [*alignment_table([]).columns, "summary", "annotated", "target_with_tuples", "target"]
    lines: list[list] = [names]
    for example in examples:
        texts = [plain(phrases) for phrases in example.texts().values()][:4]
        lines += [[*row, *texts] for row in alignment_table([example]).values()]
    return _csv(lines)


def tables_csv(tables: list[Table]) -> str:
    """A line for each cell, since the tables differ in their columns."""
    lines = [
        [table.name, name, column, value]
        for table in tables
        for name, *values in table.values()
        for column, value in zip(table.columns[1:], values, strict=True)
        if value is not None
    ]
    return _csv([["table", "row", "column", "value"], *lines])


def example_markdown(example: Example) -> str:
    def slot_text(slot: Slot) -> str:
        text = _escaped(slot.label)
        return f"**{text}** ✓" if slot.used else text

    triples = [
        [_escaped(" ".join(example.terms(triple))), " · ".join(map(slot_text, triple.slots))]
        for triple in example.triples
    ]
    blocks = [f"## {_escaped(example.label)}", _escaped(" · ".join(example.facts))]
    blocks.append(_markdown_table([["Triple", "V^ext"], ["---", "---"], *triples]))
    blocks += [f"**{title}:** {_escaped(plain(text))}" for title, text in example.texts().items()]
    return "\n\n".join(blocks) + "\n"


def table_markdown(table: Table) -> str:
    rule = ["---" if isinstance(cell.value, str) else "--:" for cell in table.rows[0]]
    rows = [[_escaped(cell.text) for cell in row] for row in table.rows]
    heads = [_escaped(name) for name in table.columns]
    blocks = f"## {_escaped(table.title)}", _markdown_table([heads, rule, *rows])
    return "\n\n".join([*blocks, *map(_escaped, table.note.splitlines())]) + "\n"


def example_html(example: Example) -> str:
    def td(content: str, span: int = 1) -> str:
        return f'<td colspan="{span}" style="text-align:left">{content}</td>'

    def slot_html(slot: Slot) -> str:
        return _html(Phrase(f"{slot.label} ✓", "copied") if slot.used else Phrase(slot.label))

    width = max((len(triple.slots) for triple in example.triples), default=0) + 1
    rows = [td(f"<b>{escape(example.label)}</b>") + td(escape(" · ".join(example.facts)), width)]
    for triple in example.triples:
        terms = td(escape(" ".join(example.terms(triple))))
        slots = "".join(td(slot_html(slot)) for slot in triple.slots)
        rows.append(td(f"Triple {triple.number}") + terms + slots)
    for title, text in example.texts().items():
        rows.append(td(title) + td("".join(map(_html, text)), width))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # Without these classes a notebook typesets what stands between two dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'


def _html(phrase: Phrase) -> str:
    text = escape(phrase.text)
    return text if phrase.kind == "text" else f'<span style="{_SHADES[phrase.kind]}">{text}</span>'


def _csv(lines: list[list]) -> str:
    def guarded(value: object) -> object:
        """A spreadsheet takes a cell that begins with an apostrophe as text."""
        if not isinstance(value, str):
            return value
        return printable(f"'{value}" if _FORMULA.match(value) else value)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(guarded, line) for line in lines)
    return text.getvalue()


def _markdown_table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
