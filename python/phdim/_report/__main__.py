"""Turns page.json in the current folder into page.html and figures/.

The argument is how many processes may draw; with 0 the page has no figures.
"""

import json
import multiprocessing
import sys
from functools import partial
from pathlib import Path

from .page import render

_FIGURES_FOR_A_PROCESS = 4  # fewer do not repay its start


def main(workers: int) -> None:
    page = json.loads(Path("page.json").read_bytes())
    images = []
    if workers > 0:
        from .files import image

        figures = page["figures"]
        workers = max(1, min(workers, len(figures) // _FIGURES_FOR_A_PROCESS))
        with multiprocessing.get_context("fork").Pool(workers) as pool:
            images = pool.map(partial(image, folder=Path("figures")), figures, chunksize=1)
    Path("page.html").write_text(render(page, images), encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]))
