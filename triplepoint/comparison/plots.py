"""The report's plots, as SVG to put inline."""

import io
from collections.abc import Callable
from itertools import cycle

import matplotlib
from matplotlib.figure import Figure

from model.evaluation.results import Results
from model.metrics.measures import MEASURES, value
from triplepoint.comparison.tables import SMALLEST_CLASS

_COLOURS = (
    *("#0b7a5b", "#d55e00", "#0072b2", "#b8569a", "#e69f00"),
    *("#56b4e9", "#6a4c93", "#8c8c8c", "#7a9a01", "#8b4513"),
)
_STYLE: dict = {
    "svg.fonttype": "none",
    "svg.hashsalt": "triplepoint",  # the same report from the same results
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#c8ccd0",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef0",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}
_WIDTH = 10


def plots(results: Results) -> dict[str, str]:
    """Each plot, by the name of the table that it goes with."""
    return {
        "scores": _intervals(results, ["bleu4", "rouge_l", "meteor", "chrf"]),
        "automatic": _intervals(results, ["triples_expressed", "unsupported", "repetition"]),
        "by_class": _by_class(results),
        "by_triples": _by_triples(results),
    }


def _svg(draw: Callable[..., Figure]) -> Callable[..., str]:
    def render(*arguments: object) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE):
            metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
            draw(*arguments).savefig(text, format="svg", metadata=metadata)
        return "<svg" + text.getvalue().partition("<svg")[2]

    return render


@_svg
def _intervals(results: Results, names: list[str]) -> Figure:
    """Each system's value with its 95% interval. A dashed line marks the references' own."""
    names = [name for name in names if any(name in results.values(s) for s in results.systems)]
    figure = _figure(0.8 + 0.28 * len(results.systems))
    row = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(row, names, strict=True):
        for place, (system, colour) in enumerate(_colours(results).items()):
            if (score := results.values(system).get(name)) is not None:
                axes.plot(results.interval(system, name), [place, place], color=colour)
                axes.plot(score, place, "o", color=colour, markersize=4.5)
        title = MEASURES[name].title
        if (own := results.reference_values().get(name)) is not None:
            axes.axvline(own, color="#666", linestyle="--", linewidth=0.8)
            title += " (dashed: references)"
        axes.set_title(title, loc="left")
    row[0].set_yticks(range(len(results.systems)), list(results.systems))
    row[0].set_ylim(len(results.systems) - 0.5, -0.5)
    return figure


@_svg
def _by_class(results: Results) -> Figure:
    """The paper's Figure 2."""
    classes = [r for r in results.split.groups["class"].values() if len(r) > SMALLEST_CLASS]
    figure = _figure(0.8 + 0.32 * len(results.systems))
    axes = figure.subplots()
    for place, (system, colour) in enumerate(_colours(results).items()):
        scores = [value(results.systems[system], "bleu4", rows) for rows in classes]
        line = {"color": colour}
        styles: dict = {f"{part}props": line for part in ("box", "whisker", "cap", "median")}
        axes.boxplot(
            scores, positions=[place], orientation="horizontal", widths=0.6, sym="", **styles
        )
        axes.plot(scores, [place] * len(scores), "o", color=colour, markersize=3, alpha=0.4)
    axes.set_yticks(range(len(results.systems)), list(results.systems))
    axes.invert_yaxis()
    axes.set_xlabel("BLEU-4, a point for each class")
    return figure


@_svg
def _by_triples(results: Results) -> Figure:
    """The paper's Figure 6."""
    groups, figure = results.split.groups["triples"], _figure(3.4)
    axes, sizes = figure.subplots(), list(map(int, groups))
    lines = []
    for system, colour in _colours(results).items():
        scores = [value(results.systems[system], "bleu4", rows) for rows in groups.values()]
        lines += axes.plot(sizes, scores, "o-", color=colour, markersize=3, linewidth=1.3)
    axes.set(xlabel="Input triples", ylabel="BLEU-4", xticks=sizes[:: len(sizes) // 30 + 1])
    figure.legend(lines, list(results.systems), loc="outside right upper", frameon=False)
    return figure


def _figure(height: float) -> Figure:
    return Figure((_WIDTH, height), layout="constrained")


def _colours(results: Results) -> dict[str, str]:
    return dict(zip(results.systems, cycle(_COLOURS)))
