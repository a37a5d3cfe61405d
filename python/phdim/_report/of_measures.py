"""The figures with a row for each measure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from .style import BLUE, GREEN, GREY, NARROW, PURPLE, VERMILION, WIDE, Data, Style

_VERDICT_COLOURS = {"predictive": GREEN, "ranks": BLUE, "mixed": PURPLE, "confounded": VERMILION}


def height_for(rows: Sequence[Data], margins: float) -> float:
    """Rows close up when they are many, so that 50 fit on a page."""
    return margins + len(rows) * (0.21 if len(rows) <= 15 else 0.145)


def name_rows(axes: Axes, rows: Sequence[Data], style: Style) -> None:
    names = [style.name(row["name"]) + (" ◇" if row["baseline"] else "") for row in rows]
    axes.set_yticks(range(len(rows)), names)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def stripe_rows(axes: Axes, rows: Sequence[Data]) -> None:
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    for place in range(1, len(rows), 2):
        axes.axhspan(place - 0.5, place + 0.5, color="black", alpha=0.04, linewidth=0)


def _intervals(axes: Axes, rows: Sequence[Data], key: str, colours: Sequence[str]) -> None:
    stripe_rows(axes, rows)
    axes.axvline(0, color="black", linewidth=0.6)
    for place, (row, colour) in enumerate(zip(rows, colours, strict=True)):
        if row[key] is None:
            continue
        value, low, high = row[key]
        axes.plot([low, high], [place, place], color=colour, linewidth=1.3, clip_on=False)
        axes.plot(
            value,
            place,
            marker="D" if row["baseline"] else "o",
            markersize=4,
            color=colour,
            markerfacecolor="white" if row["baseline"] else colour,
            clip_on=False,
        )


def _turned(row: Data) -> Data:
    """A row with both signs changed if its τ is negative, so that strengths can be compared."""
    if row["tau"] is None or row["tau"][0] >= 0:
        return {**row, "sign": "" if row["tau"] is None else "+"}
    turned = {key: row[key] and [-value for value in row[key]] for key in ("tau", "partial")}
    return {**row, **turned, "sign": "−"}


def ranking(data: Data, style: Style) -> Figure:
    rows = [_turned(row) for row in data["rows"]]
    figure = style.figure(WIDE, height_for(rows, 0.75))
    ranks, adds, words = figure.subplots(1, 3, sharey=True, width_ratios=[1, 1, 0.62])
    colours = [_VERDICT_COLOURS.get(row["verdict"], GREY) for row in rows]
    _intervals(ranks, rows, "tau", colours)
    _intervals(adds, rows, "partial", colours)
    name_rows(ranks, rows, style)
    lowest = min((min(row["tau"]) for row in rows if row["tau"]), default=0)
    ranks.set(
        title="Does it rank?", xlabel="|τ| over configurations", xlim=(min(0, lowest) - 0.03, 1)
    )
    adds.set(title="Does it add?", xlabel="partial ρ, + if as τ", xlim=(-1, 1))
    adds.set_xticks(
        [-1, -data["weak"], data["weak"], 1], ["−1", f"−{data['weak']}", str(data["weak"]), "1"]
    )
    adds.axvspan(-data["weak"], data["weak"], color="black", alpha=0.07, linewidth=0, zorder=0)
    best = max((row["tau"][0] for row in rows if row["baseline"] and row["tau"]), default=None)
    if best is not None:
        ranks.axvline(best, color=GREY, linewidth=0.7, linestyle="--", zorder=1)
    words.set_axis_off()
    words.set_title("Sign, verdict", loc="left")
    for place, (row, colour) in enumerate(zip(rows, colours, strict=True)):
        words.text(0, place, row["sign"], va="center", size=7)
        weight = "bold" if row["verdict"] in _VERDICT_COLOURS else "normal"
        words.text(
            0.15,
            place,
            row["verdict"] or "baseline",
            color=colour,
            weight=weight,
            va="center",
            size=7,
        )
    return figure


def hyperparameter_map(data: Data, style: Style) -> Figure:
    rows, columns = data["rows"], data["columns"]
    names = [style.name(name, 18) for name in columns]
    is_wide = len(columns) > 2
    # About 45 letters fit side by side over a wide map, and 20 over a narrow one.
    slanted = len(columns) * max(map(len, names)) > (45 if is_wide else 20)
    figure = style.figure(WIDE if is_wide else NARROW, height_for(rows, 1.1 if slanted else 0.55))
    axes = figure.subplots()
    values = np.array([row["values"] for row in rows], dtype=float)
    # Red is worse than chance, or than the mean gap. The ends stay light enough for black text.
    scale = TwoSlopeNorm(0.5, -0.4, 1.4) if data["agreement"] else TwoSlopeNorm(0, -1.8, 1.8)
    edges = [np.arange(count + 1) - 0.5 for count in (len(columns), len(rows))]
    axes.pcolormesh(
        *edges, values.clip(-1, 1), cmap="RdBu", norm=scale, edgecolors="white", linewidth=0.5
    )
    for (place, column), value in np.ndenumerate(values):
        text = f"{value:.0%}" if data["agreement"] else f"{value:.2f}".replace("-", "−")
        fails = rows[place]["fails"][column]
        axes.text(
            column,
            place,
            "–" if np.isnan(value) else text,
            ha="center",
            va="center",
            size=6.5 if len(columns) <= 12 else 4,
            weight="bold" if fails else "normal",
            in_layout=False,
        )
        if fails:
            axes.add_patch(
                Rectangle((column - 0.48, place - 0.44), 0.96, 0.88, fill=False, color=VERMILION)
            )
    name_rows(axes, rows, style)
    axes.xaxis.tick_top()
    axes.set_xticks(
        range(len(columns)),
        names,
        rotation=40 if slanted else 0,
        ha="left" if slanted else "center",
    )
    axes.set_xlabel(
        "agreement when it alone changes" if data["agreement"] else "R² at its held-out levels"
    )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def versus(data: Data, style: Style) -> Figure:
    rows = data["rows"]
    figure = style.figure(WIDE, height_for(rows, 0.55))
    axes = figure.subplots()
    bounds = [row["difference"][1:] for row in rows]
    colours = [BLUE if low > 0 else VERMILION if high < 0 else GREY for low, high in bounds]
    _intervals(axes, rows, "difference", colours)
    name_rows(axes, rows, style)
    axes.set_xlabel(f"|τ| less that of {style.name(data['rival'])}")
    return figure
