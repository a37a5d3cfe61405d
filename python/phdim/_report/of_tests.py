"""The paper's tests against their null distributions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .of_measures import height_for, name_rows, stripe_rows
from .style import GREY, VERMILION, WIDE, Data, Style

_NULL_COLOUR = "#a9bccb"


def _histogram(axes: Axes, test: Data, base: float, height: float) -> None:
    """Draws a null distribution from `base` to `base + height`, and the observed value."""
    counts = np.array(test["counts"])
    edges = np.linspace(test["low"], test["high"], len(counts) + 1)
    axes.stairs(
        base + height * counts / counts.max(), edges, baseline=base, fill=True, color=_NULL_COLOUR
    )
    colour = VERMILION if test["significant"] else "black"
    axes.plot([test["value"]] * 2, [base, base + height], color=colour, linewidth=1.5)


def cmi(data: Data, style: Style) -> Figure:
    rows = data["rows"]
    figure = style.figure(WIDE, height_for(rows, 0.55))
    axes, words = figure.subplots(1, 2, sharey=True, width_ratios=[1, 0.3])
    stripe_rows(axes, rows)
    words.set_axis_off()
    for place, row in enumerate(rows):
        test = row["null"]
        _histogram(axes, test, place + 0.4, -0.8)
        hypothesis, colour = ("H1", VERMILION) if test["significant"] else ("H0", GREY)
        words.text(0, place, f"{hypothesis}, {test['p']}", color=colour, va="center", size=7)
    name_rows(axes, rows, style)
    axes.set_xlabel("CMI in nats: observed (line) and under H0 (grey)")
    return figure


def nulls(data: Data, style: Style) -> Figure:
    rows = data["rows"]
    figure = style.figure(WIDE, 0.8 + 0.36 * len(rows))
    columns = figure.subplots(1, 3, sharey=True)
    for index, title in enumerate(["straight-line ρ", "straight-line τ", "CMI"]):
        axes = columns[index]
        stripe_rows(axes, rows)
        axes.set_xlabel(title)
        for place, row in enumerate(rows):
            if test := row["tests"][index]:
                _histogram(axes, test, place + 0.45, -0.62)
                axes.text(
                    1,
                    place - 0.45,
                    test["p"],
                    transform=axes.get_yaxis_transform(),
                    ha="right",
                    va="top",
                    size=6,
                )
    columns[0].set_yticks(range(len(rows)), [style.name(row["level"], 16) for row in rows])
    columns[0].set(ylim=(len(rows) - 0.5, -0.5), ylabel=style.name(data["within"], 16))
    figure.suptitle(style.name(data["measure"], 60), size=8)
    return figure


def hypotheses(data: Data, style: Style) -> Figure:
    figure = style.figure(WIDE, 1.2)
    box = {"boxstyle": "round,pad=0.4", "facecolor": "#eef3f7", "edgecolor": GREY}
    titles = ["H0: the hyperparameters explain both", "H1: a direct link remains"]
    panels = figure.subplots(1, 2)
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=title, xlim=(0, 1), ylim=(0, 1))
        axes.set_axis_off()
        axes.text(0.5, 0.82, "hyperparameters", ha="center", va="center", bbox=box)
        for x, name in [(0.25, "measure"), (0.75, "gap")]:
            axes.text(x, 0.14, name, ha="center", va="center", bbox=box)
            axes.annotate("", (x, 0.28), ((x + 1) / 3, 0.68), arrowprops={"arrowstyle": "->"})
    panels[1].plot([0.25, 0.75], [0.14, 0.14], color=VERMILION, linewidth=3, zorder=1)
    return figure
