"""A report replaces only what phdim wrote, and the one file that the user named."""

from pathlib import Path

import pytest

import phdim
from support import audit, grid, refusal, run

OPTIONS = ["--gap=gap", "--hyper=lr,batch_size", "--permutations=9", "--measures=echo"]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def report(table="table.csv"):
    return run("phdim", "audit", table, *OPTIONS, "--report=report.html").stderr


def test_the_users_figures_and_input_stay():
    Path("figures").mkdir()
    Path("figures/correlations.tex").write_text("mine")
    grid().to_csv("figures/findings.csv")
    before = contents("figures")
    for _ in range(2):
        assert "Figures and tables: report-figures\n" in report("figures/findings.csv")
    assert contents("figures") == before and "correlations.tex" in contents("report-figures")


def test_its_own_files_are_replaced_until_the_user_edits_one():
    audit(grid(), "--measures=noise", "--report=report.html")
    Path("figures/mine.txt").write_text("mine")
    report()
    files = contents("figures")
    assert {"scatter-echo.pdf", "mine.txt"} < set(files) and "scatter-noise.pdf" not in files
    Path("figures/answers.tex").write_text("edited")
    report()
    assert contents("figures") == files | {"answers.tex": b"edited"}


def test_a_report_never_replaces_its_input(monkeypatch):
    grid().to_csv("in.csv")
    before = Path("in.csv").read_bytes()
    Path("link.html").symlink_to("in.csv")
    assert "overwrite the input" in refusal("audit", "in.csv", *OPTIONS, "--report=link.html")
    found = phdim.audit("in.csv", "gap", ["lr", "batch_size"], permutations=9)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    with pytest.raises(ValueError, match="overwrite the input"):
        found.save_report("../in.csv")
    assert Path("../in.csv").read_bytes() == before
