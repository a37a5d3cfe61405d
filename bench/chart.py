"""Draws the ratios of a Markdown table from main.py: chart.py PAGE.md CHART.svg."""

import re
import sys
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

page, chart = map(Path, sys.argv[1:])
first_table = re.search(r"(^\|.*\n)+", page.read_text(), re.MULTILINE)[0]
rows = [re.sub(r"[`*]", "", line).split("|") for line in first_table.splitlines()[2:]]
points = [
    (f"{work.strip()}  ·  {peer.strip()}", float(ratio.strip(" ×")))
    for _, work, peer, _, _, ratio, *_ in rows
    if ratio.strip()
]
with rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "phdim"}):
    figure = Figure(figsize=(10, 0.7 + 0.21 * len(points)), layout="constrained")
    axes = figure.subplots()
    for place, (_, ratio) in enumerate(points):
        axes.plot(ratio, place, "o", color="#0072b2", markersize=4)
        axes.text(1.12 * ratio, place, f"{ratio:g}×", va="center")
    axes.set_yticks(range(len(points)), [name for name, _ in points])
    axes.set(xscale="log", xlim=(0.5, 2000), ylim=(len(points) - 0.4, -0.6))
    axes.set_xlabel("the peer's time over phdim's")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(color="#e5e5e5")
    axes.spines[["left", "right", "top"]].set_visible(False)
    figure.savefig(chart, metadata={"Date": None})
