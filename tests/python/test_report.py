import html
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from support import audit, grid, measure, run

NAMES = [
    "<script>alert(1)</script>",
    "`touch ran`",
    "a_b^c",
    "=1+1",
    "it's",
    "'; system('touch ran') #",
]


def words_of(svg):
    return "".join(ElementTree.parse(svg).getroot().itertext())


def hostile_report():
    frame = grid()
    audit(frame.assign(**dict.fromkeys(NAMES, frame.echo)), "--report=report.html")


def test_the_sections_and_their_files():
    audit(grid(), "--report=report.html", "--sweep=batch_size")
    page = Path("report.html").read_text()
    assert re.findall("<h2>(.*)</h2>", page)[:3] == [
        "Verdicts",
        "Correlation with the gap",
        "With the hyperparameters held fixed",
    ]
    assert not re.search(r'(src|href)="(?!data:)', page)
    for name in ("scatter-echo", "null-echo", "sweep-gap", "hypotheses"):
        assert words_of(f"figures/{name}.svg").strip()
        assert Path(f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert list(pd.read_csv("figures/correlations.csv").measure) == ["linked", "echo", "noise"]
    assert "\\begin{tabular}" in Path("figures/correlations.tex").read_text()


def test_names_stay_text():
    hostile_report()
    page = Path("report.html").read_text()
    drawn = " ".join(words_of(svg) for svg in Path("figures").glob("scatter-*.svg"))
    for name in NAMES:
        assert html.escape(name, quote=False) in page and name in drawn
    assert "<script" not in page and not list(Path().rglob("ran"))
    assert "'=1+1" in list(pd.read_csv("figures/verdicts.csv").measure)


@pytest.mark.heavy
def test_the_page_in_a_browser():
    from playwright.sync_api import sync_playwright

    hostile_report()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        for kind in ("dialog", "pageerror", "console"):
            page.on(kind, lambda event: events.append(event))
        page.goto(Path("report.html").absolute().as_uri())
        assert (
            page.evaluate("[...document.images].filter(i => i.naturalWidth > 0).length")
            == page.locator("img").count()
            > 20
        )
        assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
        assert all(name in page.inner_text("table") for name in NAMES) and not events


def test_without_gnuplot_the_tables_still_come():
    grid().to_csv("table.csv")
    command = [
        shutil.which("phdim"),
        "audit",
        "table.csv",
        "--gap=gap",
        "--hyper=lr",
        "--report=a.html",
    ]
    assert "install gnuplot" in run(*command, env=os.environ | {"PATH": "."}).stderr
    page = Path("a.html").read_text()
    assert "<table>" in page and "install gnuplot" in page and "<img" not in page


def test_the_log_log_fit():
    found = measure(np.random.default_rng(0).random((500, 2)), "--report=fit.html")
    assert f"slope {found['ph_dimension']['slope']:.4f}" in words_of(
        "fit-figures/fit-ph_dimension.svg"
    )
