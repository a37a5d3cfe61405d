"""A table as people keep it gives the same samples as the clean one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import run

ROWS = np.arange(100)
CLEAN = pd.DataFrame(
    {
        "a": (ROWS * 37 % 101 - 40) / 8,
        "colour": np.array(["None", "red", "NA"])[ROWS % 3],
        "price": 1000 + ROWS * 53 % 97 / 4,
        "sold": np.where(ROWS % 5 < 2, "no", "yes"),
    }
)


def check(frame, target="sold"):
    frame.to_csv("own.csv", index=False)
    Path("settings.json").write_text(json.dumps({"dataset": "own.csv", "target": target}))
    run("phdim-train", "--check", "settings.json", "facts.json")
    return json.loads(Path("facts.json").read_text())


def assert_same_samples(frame, clean, note, target="sold"):
    found = check(frame, target)
    assert found["fingerprint"] == check(clean, target)["fingerprint"]
    assert note in " ".join(found["notes"])


def test_clean_data_keeps_the_fingerprint_that_stored_runs_have():
    assert [check(CLEAN, target)["fingerprint"] for target in ("sold", "price")] == [
        "0e4e841be93a8bd8",
        "8838fbfd2e355f75",
    ]


@pytest.mark.parametrize("mark", ["NA", "n/a", "NaN", "?"])
def test_a_missing_target_is_no_class(mark):
    marked = CLEAN.assign(sold=CLEAN.sold.mask(ROWS < 10, mark))
    assert_same_samples(marked, CLEAN[10:], "10 rows with an empty cell")


def test_letter_case_makes_no_class():
    mixed = CLEAN.assign(sold=CLEAN.sold.mask(ROWS < 10, CLEAN.sold.str.title()))
    assert_same_samples(mixed, CLEAN, "'Yes' is taken as 'yes'")


@pytest.mark.parametrize("classes", [["none", "mild", "-", "+"], list("aAbBcCdD")])
def test_classes_that_only_look_like_slips(classes):
    assert check(CLEAN.assign(sold=np.resize(classes, 100)))["shape"]["classes"] == len(classes)


def test_rows_of_totals():
    numbers = CLEAN[["a", "price"]]
    totals = numbers.sum().round(1).to_frame().T
    assert_same_samples(pd.concat([numbers, totals]), numbers, "line 102 sums up", "price")
    assert_same_samples(pd.concat([totals, numbers]), numbers, "line 2 sums up", "price")
    labelled = numbers.agg(["sum", "mean"]).assign(colour=["Total", "Average"], sold="yes")
    assert_same_samples(pd.concat([CLEAN, labelled]), CLEAN, "line 103 sums up")
    outlier = check(pd.concat([numbers, totals * 1.1]), "price")["shape"]
    assert outlier["train"] + outlier["test"] == 101


def test_rows_that_are_no_header():
    units = pd.DataFrame([["-", "-", "$", "-"]], columns=CLEAN.columns)
    assert check(pd.concat([units, CLEAN])) == check(CLEAN)
    brackets = CLEAN[["a", "price"]].astype(str)
    brackets.loc[0] = ["(0.5)", "(12)"]
    assert "line 2, column 'a': found '(0.5)'" in check(brackets, "price")["error"]


def test_an_empty_column():
    assert_same_samples(CLEAN.assign(notes=""), CLEAN, "the empty column 'notes'")
    assert "'sold' is empty in every row" in check(CLEAN.assign(sold=""))["error"]
