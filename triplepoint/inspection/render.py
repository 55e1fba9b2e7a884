"""An example in the terminal, as Markdown and as CSV."""

from collections.abc import Iterable

from rich.console import Group
from rich.table import Table as Grid
from rich.text import Text

from pipeline.format.tokens import ITEM
from triplepoint.display.export import csv_text, escape_markdown, markdown_rows
from triplepoint.display.table import Table, cells
from triplepoint.display.terminal import new_grid, styled
from triplepoint.inspection.example import AlignedTriple, Example, Slot
from triplepoint.inspection.phrases import Phrase, plain

_COLOURS = ("green", "cyan", "magenta", "yellow", "blue", "red")
_STYLES = {"item": "bold", "copied": "bold", "mentioned": "underline", "linked": "underline"}


def examples_csv(examples: list[Example]) -> str:
    """The alignment table, with the example's texts on each of its rows."""
    names = ["summary", "annotated", "target_with_tuples", "target", "supported"]
    lines: list[list] = [[*alignment_table([]).columns, *names]]
    for example in examples:
        texts = example.texts()
        shown = [plain(texts[t]) for t in ("Original", "Annotated", "Target with tuples", "Target")]
        lines += [[*r, *shown, example.supported_text] for r in alignment_table([example]).values()]
    return csv_text(lines)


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


def example_markdown(example: Example) -> str:
    def slot_text(slot: Slot) -> str:
        text = escape_markdown(slot.label)
        return f"**{text}** ✓" if slot.used else text

    triples = [
        [escape_markdown(" ".join(example.terms(t))), " · ".join(map(slot_text, t.slots))]
        for t in example.triples
    ]
    blocks = [f"## {escape_markdown(example.label)}", escape_markdown(" · ".join(example.tags))]
    blocks.append(markdown_rows([["Triple", "V^ext"], ["---", "---"], *triples]))
    blocks += [f"**{name}:** {escape_markdown(plain(t))}" for name, t in example.texts().items()]
    return "\n\n".join(blocks) + "\n"


def example_view(example: Example, width: int) -> Group:
    """The paper's Table 4. A mentioned triple shares its colour with its phrases."""
    mentioned = dict.fromkeys(phrase.triple for phrase in example.phrases if phrase.triple)
    colours = {number: _COLOURS[i % len(_COLOURS)] for i, number in enumerate(mentioned)}
    texts = Grid.grid(padding=(0, 2, 1, 0), collapse_padding=False)
    texts.add_column(style="bold")
    texts.add_column(overflow="fold")
    for title, phrases in example.texts().items():
        texts.add_row(title, Text().join(_phrase(phrase, colours) for phrase in phrases))
    tags = styled(" · ".join(example.tags), "dim")
    triples = _triples(example, colours, width)
    return Group(styled(example.label, "bold"), tags, "", triples, "", texts)


def _triples(example: Example, colours: dict[int, str], width: int) -> Grid:
    """A column for each slot rank if there is room, or else one column for all."""
    q = max((len(triple.slots) for triple in example.triples), default=1)
    side_by_side = width >= 60 + 20 * q
    grid = new_grid()
    grid.add_column("#", justify="right", style="dim")
    for name in ["Triple", "V^ext (✓ copied)", *[""] * (q - 1 if side_by_side else 0)]:
        grid.add_column(name, overflow="fold")
    for triple in example.triples:
        colour = colours.get(triple.number, "")
        slots = [_slot(slot, colour) for slot in triple.slots]
        slots = slots if side_by_side else [Text("\n").join(slots)]
        grid.add_row(str(triple.number), _triple(example, triple, colour), *slots)
    return grid


def _triple(example: Example, triple: AlignedTriple, colour: str) -> Text:
    subject, predicate, object_, class_ = example.terms(triple)
    ends = [styled(end, "dim" if end == ITEM else colour) for end in (subject, object_)]
    return Text(" ").join([ends[0], styled(predicate), ends[1], styled(class_, "dim")])


def _slot(slot: Slot, colour: str) -> Text:
    if slot.used:
        return styled(f"{slot.label} ✓", f"bold {colour}")
    return styled(slot.label, "dim" if slot.form is None else "")


def _phrase(phrase: Phrase, colours: dict[int, str]) -> Text:
    styles = _STYLES.get(phrase.kind), colours.get(phrase.triple or 0), phrase.cut and "dim"
    return styled(phrase.text, " ".join(style for style in styles if style))
