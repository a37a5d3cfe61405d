"""Figures as files, which look the same whatever the user's own settings of matplotlib are."""

import base64
import io
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from .figures import draw
from .page import Image
from .style import Data

# Text stays text, in fonts that journals accept, and the same figure gives the same bytes.
_SETTINGS = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "phdim"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"dpi": 160},
}
_PIXELS_AN_INCH = 135  # on the page, where 8 points then read like its own text
_LARGEST_VECTOR_SCATTER = 50_000  # bytes; a page with fifty larger ones is too heavy to mail


def _encode(figure: Figure, form: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=form, **_OPTIONS[form])
    figure.set_layout_engine(None)  # the layout takes half of the time, and stays as it is
    return file.getvalue()


def image(data: Data, folder: Path | None = None) -> Image:
    """The figure for a page. With a folder, it is also saved there as SVG and PDF."""
    with matplotlib.style.context(["default", _SETTINGS]):
        figure = draw(data)
        kind, contents = "svg+xml", _encode(figure, "svg")
        if folder is not None:
            (folder / f"{data['stem']}.svg").write_bytes(contents)
            (folder / f"{data['stem']}.pdf").write_bytes(_encode(figure, "pdf"))
        if data["kind"] == "scatter" and len(contents) > _LARGEST_VECTOR_SCATTER:
            kind, contents = "png", _encode(figure, "png")
    source = f"data:image/{kind};base64,{base64.b64encode(contents).decode()}"
    return Image(data["stem"], source, round(figure.get_figwidth() * _PIXELS_AN_INCH))
