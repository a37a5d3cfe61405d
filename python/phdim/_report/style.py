"""What the figures share."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

Data = Mapping[str, Any]

# In inches: the column of a paper with one, such as NeurIPS's, and of one with two, such as ICML's.
WIDE = 5.5
NARROW = 3.25

SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 6.5,
    "legend.title_fontsize": 6.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "text.usetex": False,  # LaTeX would run a column's name
}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
GREY = "#6b6b6b"
MARKERS = "o^sDvP"


class _Figure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=130)
        return file.getvalue()


@dataclass(frozen=True)
class Style:
    """The caller's wishes: labels for names, which may hold mathtext, and a width in inches."""

    labels: Mapping[str, str]
    width: float | None

    def name(self, name: str, longest: int = 34) -> str:
        """The label of a name, or else the name as plain text on one line."""
        if name in self.labels:
            return self.labels[name]
        text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", name)
        if len(text) > longest:  # names often differ only at their end
            text = text[: longest // 2] + "…" + text[1 - longest // 2 :]
        return text.replace("$", r"\$")

    def figure(self, width: float, height: float) -> Figure:
        return _Figure(figsize=(self.width or width, height), layout="constrained")
