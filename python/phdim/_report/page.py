"""Fills in the templates."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2


class Image(NamedTuple):
    """A figure in a page. As an image, an SVG can run nothing."""

    stem: str
    source: str
    width: int


def render(page: Mapping[str, Any], images: Sequence[Image]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        images={image.stem: image for image in images},
        lacks_figures=len(images) < len(page["figures"]),
    )
    return templates.get_template(page["template"]).render(page["values"])
