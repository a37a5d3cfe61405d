"""`phdim audit` on tables as people save them, and on those that break tools of this kind."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import answer, audit, finding, grid, refusal, run, verdicts

OPTIONS = ["--gap=gap", "--hyper=lr,batch_size", "--permutations=199"]


def test_each_kind_of_measure_gets_its_verdict():
    result = audit(grid(rates=6, seeds=10))
    assert verdicts(result) == {"linked": "predictive", "echo": "ranks", "noise": "inconclusive"}
    assert verdicts(result, "adds") == {"linked": "yes", "echo": "little", "noise": "little"}
    assert "linked, echo, noise" in result["notes"][0]
    assert "larger gap" in result["verdicts"][0]["reason"]
    assert len(run("phdim", "audit", "table.csv", *OPTIONS).stdout.splitlines()) < 25


def test_kendall_with_ties():
    frame = pd.DataFrame({"lr": [1, 2, 3], "gap": [1, 0, 0], "m": [0, 0, 1]})
    assert finding(audit(frame, hyper="lr"), "m", "kendall")["value"] == -0.5


def test_an_empty_cell_costs_one_measure_one_row():
    frame = grid()
    frame.loc[3, "echo"] = np.nan
    result = audit(frame)
    assert [finding(result, name, "spearman")["n"] for name in ("echo", "noise")] == [59, 60]
    assert "echo has no value in 1 run" in " ".join(result["notes"])


@pytest.mark.parametrize("column", ["echo", "gap"])
def test_a_constant_column(column):
    result = audit(grid().assign(**{column: 0.25}), "--measures=echo")
    found = finding(result, "echo", "spearman")
    assert found["value"] is None and "constant" in found["reason"]
    assert verdicts(result)["echo"] == "inconclusive"


def test_a_function_of_the_hyperparameters():
    frame = grid()
    ratio = frame.lr / frame.batch_size
    result = audit(frame.assign(ratio=ratio * (1 + 1e-15 * frame.gap)))
    assert finding(result, "ratio", "partial_spearman")["value"] is None
    assert finding(result, "ratio", "linear_partial_spearman", "batch_size=32")["value"] is None
    assert verdicts(result)["ratio"] == "ranks"


def test_degenerate_controls():
    frame = grid()
    key = ("echo", "linear_partial_spearman", "batch_size=32")
    twice = audit(frame.assign(again=frame.lr), "--control=lr,again")
    assert finding(twice, *key) == finding(audit(frame), *key)
    assert finding(audit(frame.assign(copy=frame.gap), "--control=copy"), *key)["value"] is None


def test_one_permutation():
    result = audit(grid(), permutations=1)
    assert {row["p_value"] for row in result["findings"]} == {None, 0.5, 1}


def test_too_few_runs_for_any_p_value():
    frame = grid(rates=2, batches=(32, 64), seeds=2)
    result = audit(frame.assign(linked=frame.gap), "--measures=linked")
    assert verdicts(result, "adds") == {"linked": "unknown"}


def test_one_rate_written_three_ways():
    frame = grid(rates=3)
    spelt = frame.astype({"lr": str})
    spelt.loc[frame.lr == 0.01, "lr"] = ["0.01", "1e-2", "0.009999999776"] * 5
    assert audit(spelt)["verdicts"] == audit(frame)["verdicts"]


def test_a_grid_with_holes():
    result = audit(grid().iloc[5:].drop([7, 8, 21]))
    assert verdicts(result)["linked"] == "predictive"
    assert {"The grid lacks 1 of its 12 configurations.", "Configurations have 3 to 5 runs."} < {
        *result["notes"]
    }


def test_text_levels_and_groups():
    frame = grid(batches=(32, 64))
    result = audit(
        frame.assign(optimizer=frame.batch_size.map({32: "adam", 64: "sgd"})), "--by=optimizer"
    )
    assert {row["group"] for row in result["verdicts"]} == {"", "optimizer=adam", "optimizer=sgd"}
    alone = audit(frame[frame.batch_size == 64])
    assert (
        finding(result, "echo", "spearman", "optimizer=sgd")["value"]
        == finding(alone, "echo", "spearman")["value"]
    )


def test_rows_that_did_not_converge():
    frame = grid().assign(status=["max_steps"] * 4 + ["diverged"] * 2 + ["ok"] * 54)
    assert [audit(frame, *more)["rows"] for more in ([], ["--converged-only"])] == [58, 54]


SAVED_AS = {
    "semicolons": lambda frame: frame.to_csv(sep=";", decimal=",", index=False),
    "tabs": lambda frame: frame.to_csv(sep="\t", index=False),
    "index": lambda frame: frame.to_csv(),
    "windows": lambda frame: "\ufeff" + frame.to_csv(index=False, lineterminator="\r\n"),
    "title": lambda frame: "My runs, 2nd try\n\n" + frame.to_csv(index=False).replace("\n", "\n\n"),
    "case": lambda frame: frame.rename(columns=str.upper).to_csv(index=False),
    "percent": lambda frame: frame.assign(gap=frame.gap.map("{:.4%}".format)).to_csv(index=False),
    "wandb": lambda frame: frame.assign(Name="calm-sun-1", Notes="-", Tags="").to_csv(
        index=False, quoting=1
    ),
    "records": lambda frame: frame.to_json(orient="records"),
    "columns": lambda frame: frame.to_json(),
    "split": lambda frame: frame.to_json(orient="split"),
    "lines": lambda frame: frame.to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_as_people_save_it(way):
    Path("saved").write_bytes(SAVED_AS[way](grid()).encode())
    saved = answer("audit", "saved", *OPTIONS)
    assert [row["value"] for row in saved["findings"]] == pytest.approx(
        [row["value"] for row in audit(grid())["findings"]]
    )


def test_a_column_that_does_not_exist():
    grid().to_csv("table.csv")
    assert "the nearest is 'batch_size'" in refusal(
        "audit", "table.csv", "--gap=gap", "--hyper=bach_size"
    )


def test_threads_change_no_bit():
    assert audit(grid(), "--threads=1", permutations=2999) == audit(
        grid(), "--threads=3", permutations=2999
    )


def test_a_word_among_a_hyperparameters_numbers():
    frame = grid().astype({"batch_size": object})
    notes = audit(frame.replace({"batch_size": {128: "full"}}))["notes"]
    assert any("batch_size mixes numbers and text" in note for note in notes)
    frame.loc[0, "batch_size"] = "about 32"
    frame.to_csv("slip.csv", index=False)
    message = refusal("audit", "slip.csv", "--gap=gap", "--hyper=lr,batch_size")
    assert "line 2, column 'batch_size': found 'about 32'" in message


def test_cmi_on_one_seed_of_many_two_level_hyperparameters():
    frame = pd.MultiIndex.from_product([[1, 2]] * 7, names=list("abcdefg")).to_frame(index=False)
    frame["gap"], frame["noise"] = np.random.default_rng(0).normal(size=(2, len(frame)))
    result = audit(frame.assign(copy=frame.gap), hyper="a,b,c,d,e,f,g")
    assert finding(result, "copy", "cmi")["p_value"] < 0.05
    assert abs(finding(result, "noise", "cmi")["value"]) < 0.1


def test_a_strong_correlation_in_few_runs_is_not_called_uncorrelated():
    frame = pd.DataFrame({"lr": [1, 1, 1, 2, 2, 2], "seed": [0, 1, 2] * 2, "gap": range(6)})
    assert (
        audit(frame.assign(m=frame.lr), "--measures=m", hyper="lr")["verdicts"][0]["verdict"]
        == "inconclusive"
    )


def test_a_standard_error_is_no_measure():
    frame = grid()
    assert "echo_std_error" not in audit(frame.assign(echo_std_error=frame.noise))["measures"]


def test_too_few_runs_leave_the_smooth_test_undefined():
    result = audit(grid().query("seed == 0").groupby("batch_size").head(6))
    within = finding(result, "echo", "partial_spearman", "batch_size=32")
    assert within["value"] is None and "too few runs" in within["reason"]
    assert finding(result, "echo", "partial_spearman")["approximate"]
