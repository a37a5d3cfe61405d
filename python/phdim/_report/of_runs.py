"""The figures that show single runs, or points."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .style import BLUE, COLOURS, GREY, MARKERS, NARROW, VERMILION, Data, Style

_NO_CLASSES: Data = {"name": "", "ordered": False, "labels": [""]}


def _scale(values: Any) -> str:
    """Positive values that span a factor of 200 get a log scale."""
    return "log" if np.min(values) > 0 and np.max(values) > 200 * np.min(values) else "linear"


def _key(axes: Axes, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
    """A legend beside the plot. An entry without a look is a heading."""
    handles = [Line2D([], [], linestyle="", markersize=3.5, **look) for _, look in entries]
    legend = axes.legend(
        handles,
        [" "] * len(entries),  # a legend would drop a text that starts with an underscore
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        borderaxespad=0,
        handlelength=0.6,
        handletextpad=0.4,
        labelspacing=0.25,
    )
    for text, (label, look) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, weight="normal" if look else "bold")


def scatter(data: Data, style: Style) -> Figure:
    figure = style.figure(NARROW, 2.25)
    axes = figure.subplots()
    x, y = np.array(data["x"]), np.array(data["y"])
    coloured, marked = data["colours"] or _NO_CLASSES, data["markers"] or _NO_CLASSES
    count = len(coloured["labels"])
    viridis = matplotlib.colormaps["viridis"](np.linspace(0, 0.88, count))
    colours = list(viridis) if coloured["ordered"] else COLOURS[:count]
    colour_of, marker_of = (np.array(own.get("codes", [0] * len(x))) for own in (coloured, marked))
    for colour, marker in sorted(set(zip(colour_of, marker_of, strict=True))):
        own = (colour_of == colour) & (marker_of == marker)
        look = {"marker": MARKERS[marker], "color": colours[colour], "markeredgewidth": 0}
        axes.plot(x[own], y[own], linestyle="", markersize=2.5 if len(x) > 200 else 3.5, **look)
    axes.set(xscale=_scale(x), yscale=_scale(y))
    axes.set(xlabel=style.name(data["measure"]), ylabel=style.name(data["gap"]))
    if axes.get_xscale() == "linear":
        axes.locator_params(axis="x", nbins=4)
    if len(x) < data["runs"]:
        axes.set_title(f"a random {len(x)} of {data['runs']:,} runs", size=6.5, color=GREY)
    entries: list[tuple[str, dict[str, Any]]] = []
    for classes, looks in [
        (data["colours"], [{"marker": "o", "color": colour} for colour in colours]),
        (data["markers"], [{"marker": marker, "color": GREY} for marker in MARKERS]),
    ]:
        if classes:
            entries.append((style.name(classes["name"], 14), {}))
            entries += zip(
                [style.name(label, 20) for label in classes["labels"]], looks, strict=False
            )
    if entries:
        _key(axes, entries)
    return figure


def sweep(data: Data, style: Style) -> Figure:
    figure = style.figure(NARROW, 2.0)
    axes = figure.subplots()
    entries: list[tuple[str, dict[str, Any]]] = [(style.name(data["by"], 14), {})]
    for line, colour, marker in zip(data["lines"], COLOURS, MARKERS, strict=False):
        means, deviations = np.array(line["means"]), np.array(line["deviations"])
        axes.fill_between(
            line["x"], means - deviations, means + deviations, color=colour, alpha=0.2, linewidth=0
        )
        axes.plot(line["x"], means, color=colour, marker=marker, markersize=3, linewidth=1)
        entries.append((style.name(line["label"], 20), {"marker": marker, "color": colour}))
    axes.set(xlabel=style.name(data["sweep"]), ylabel=style.name(data["measure"], 28))
    if data["ticks"]:
        axes.set_xticks(range(len(data["ticks"])), [style.name(tick, 12) for tick in data["ticks"]])
    else:
        axes.set_xscale(_scale(np.concatenate([line["x"] for line in data["lines"]])))
    if data["by"]:
        _key(axes, entries)
    return figure


def fit(data: Data, style: Style) -> Figure:
    figure = style.figure(NARROW, 2.3)
    axes = figure.subplots()
    x = np.log(data["sizes"])
    line = f"slope {data['slope']:.4f}, r² {data['r2']:.4f}"
    axes.plot(x, data["intercept"] + data["slope"] * x, color=VERMILION, linewidth=1, label=line)
    axes.plot(x, data["log_sums"], "o", color=BLUE, markersize=3, label="mean over the draws")
    axes.set(title=style.name(data["measure"]), xlabel="log of the subset size")
    axes.set_ylabel("log of the lifetime sum")
    axes.legend(frameon=False)
    return figure
