"""The page, its figures and its tables."""

import html
import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import phdim
from support import audit, grid, measure, run, study, tiny_study

NAMES = [
    "<script>alert(1)</script>",
    "{{ 6 * 7 }} `touch ran`",
    "a_b^c $x^$ 5%",
    "=1+1",
    "_it's αβ 中",
    r"\input{absent} $\bad$",
]


def words_of(svg):
    return "".join(ElementTree.parse(svg).getroot().itertext())


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """The folder of a report whose measures, hyperparameter and levels have awkward names."""
    folder = tmp_path_factory.mktemp("hostile")
    frame = grid()
    frame = frame.assign(**dict.fromkeys(NAMES, frame.echo), **{"_$k$": frame.seed // 3 * 1.0})
    frame["_$k$"] = frame["_$k$"].map({0: "_$low^$", 1: "<b>"})
    frame.to_csv(folder / "<i>.csv")
    options = ["--gap=gap", "--hyper=lr,batch_size", "--sweep=_$k$", "--within=_$k$"]
    run(
        "phdim",
        "audit",
        "<i>.csv",
        *options,
        "--permutations=99",
        "--report=report.html",
        cwd=folder,
    )
    return folder


def test_the_sections_and_their_files():
    audit(grid(), "--report=report.html", "--sweep=batch_size", "--by=batch_size")
    page = Path("report.html").read_text()
    assert re.findall("<h2>(.*)</h2>", page)[:3] == [
        "Where each measure fails",
        "Head to head",
        "Each measure against the gap",
    ]
    assert page.index("<img") < page.index("<h2") < page.index("<table")
    assert not re.search(r'(src|href)="(?!data:)', page)
    for name in (
        "ranking",
        "ranking-batch_size-32",
        "map",
        "versus",
        "cmi",
        "null-echo",
        "sweep-gap",
    ):
        assert words_of(f"figures/{name}.svg").strip()
        assert Path(f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert 'width="234pt"' in Path("figures/scatter-echo.svg").read_text()  # 3.25 inches
    assert set(pd.read_csv("figures/correlations.csv").measure) == {"linked", "echo", "noise"}


def test_a_studys_report_says_what_was_studied():
    tiny_study()
    study()
    page = Path("out/report.html").read_text()
    assert "a fully connected network of 3 layers, 12 wide, trained on data" in page
    assert "between training and test accuracy" in page and "train_loss" in words_of(
        "out/figures/ranking.svg"
    )


@pytest.mark.parametrize(
    "frame", [grid().head(1), grid().assign(gap=1.0), grid().head(5), grid().assign(echo=np.nan)]
)
def test_a_table_with_little_to_show(frame):
    audit(frame, "--report=report.html", "--measures=echo", "--sweep=lr")
    assert "inconclusive" in words_of("figures/ranking.svg")


def test_names_stay_text(hostile):
    page = (hostile / "report.html").read_text()
    assert "<script" not in page and "<i>" not in page and not list(hostile.rglob("ran"))
    for name in NAMES:
        assert name in html.unescape(page)
        assert all(name in words_of(hostile / f"figures/{kind}.svg") for kind in ("ranking", "cmi"))
    assert all(
        "_$low^$" in words_of(hostile / f"figures/{kind}.svg")
        for kind in ("scatter-echo", "sweep-gap")
    )
    assert "'=1+1" in list(pd.read_csv(hostile / "figures/verdicts.csv").measure)


@pytest.mark.heavy
def test_every_latex_table_compiles(hostile):
    tables = "".join(f"\\input{{{path}}}\\newpage\n" for path in hostile.glob("figures/*.tex"))
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("paper.tex").write_text(preamble + tables + r"\end{document}")
    run("pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex")
    assert tables.count("input") > 8 and "toprule" in (hostile / "figures/answers.tex").read_text()


@pytest.mark.heavy
@pytest.mark.parametrize("width", [375, 1280])
def test_the_page_in_a_browser(hostile, width):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800})
        events = []
        for kind in ("dialog", "pageerror", "console"):
            page.on(kind, lambda event: events.append(event))
        page.goto((hostile / "report.html").as_uri())
        drawn = page.evaluate("[...document.images].filter(i => i.naturalWidth > 0).length")
        assert drawn == page.locator("img").count() > 20
        assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
        assert page.locator("img").first.bounding_box()["y"] < 600
        assert all(name in page.inner_text("table") for name in NAMES) and not events


def test_a_plot_takes_labels_with_mathtext():
    from matplotlib.figure import Figure

    found = phdim.audit(grid(), "gap", ["lr", "batch_size"], sweep="lr", permutations=99)
    labels = {"echo": r"$\dim_{\mathrm{PH}}$"}
    for kind in ("ranking", "map", "versus", "cmi", "scatter", "sweep", "nulls"):
        figure = found.plot(kind, "echo", labels=labels, width=4)
        assert isinstance(figure, Figure) and figure.get_figwidth() == 4
        figure.savefig("figure.svg")
        assert "<!-- $\\dim_{\\mathrm{PH}}$ -->" in Path("figure.svg").read_text()
    assert found.plot()._repr_png_().startswith(b"\x89PNG")
    assert "<img" in found._repr_html_() and "predictive" in found._repr_html_()
    with pytest.raises(ValueError, match="nearest is 'ranking'"):
        found.plot("rankings")


def test_without_the_libraries_it_says_what_to_install():
    import jinja2
    import markupsafe

    grid().to_csv("table.csv")
    run(sys.executable, "-m", "venv", "--without-pip", "bare")
    command = [
        "phdim",
        "audit",
        "table.csv",
        "--gap=gap",
        "--hyper=lr",
        "--permutations=9",
        "--report=a.html",
    ]
    bare = os.environ | {"PHDIM_PYTHON": str(Path("bare/bin/python").absolute())}
    assert "pip install matplotlib jinja2" in run(*command, env=bare, status=1).stderr
    assert Path("a-figures/answers.tex").exists() and not Path("a.html").exists()
    for module in (jinja2, markupsafe):
        (next(Path("bare/lib").glob("*/site-packages")) / module.__name__).symlink_to(
            module.__path__[0]
        )
    assert "The figures are missing" in run(*command, env=bare).stderr
    page = Path("a.html").read_text()
    assert "<table>" in page and "install matplotlib" in page and "<img" not in page


def test_the_log_log_fit():
    found = measure(np.random.default_rng(0).random((500, 2)), "--report=fit.html")
    slope = f"slope {found['ph_dimension']['slope']:.4f}"
    assert slope in words_of("fit-figures/fit-ph_dimension.svg")
