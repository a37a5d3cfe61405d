"""Specs, the results folder, and users' own trainers."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, TINY_STUDY, answer, refusal, results, run, script_study, study, tiny_study

COLUMNS = """learning_rate seed status steps train_loss test_loss train_accuracy test_accuracy gap
loss_gap ph_dimension_euclidean ph_dimension_euclidean_std_error ph_dimension_euclidean_status
ph_dimension_loss ph_dimension_loss_std_error ph_dimension_loss_status weight_norm step_size
lr_batch_ratio"""


def test_a_study_writes_its_folder():
    tiny_study()
    assert run("phdim", "study", "spec.toml", "--out=out").stdout.endswith("out/report.html\n")
    table = results()
    assert " ".join(table.columns).startswith(" ".join(COLUMNS.split())) and len(table) == 4
    for name in table.run_id:
        assert {"torch", "phdim"} < set(
            json.loads(Path(f"out/runs/{name}.json").read_text())["versions"]
        )
        assert Path(f"out/runs/{name}.safetensors").exists()
    assert len(json.loads(Path("out/audit.json").read_text())["verdicts"]) == 5
    study("--jobs=1", out="one-by-one")
    assert results("one-by-one").equals(table)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("width = 12", "widht = 12", "line 4: there is no setting 'widht'; the nearest is 'width'"),
        ("[0.1, 0.2]", "[0.1, -1]", "line 12: learning_rate: found -1"),
        ("depth = 3", "depth = 2.5", "line 5: depth: found 2.5"),
        ("depth = 3", 'model = "cnn"', "line 5: model: cnn needs images"),
        ("depth = 3", "depth = [3, 4]", "line 5: depth: found a list"),
        ("[grid]", "[gird]", "line 11: there is no section 'gird'"),
        ("permutations = 199", 'control = "rate"', "line 16: there is no setting 'rate'"),
        ("depth = 3", "depth = ", "line 5"),
    ],
)
def test_a_bad_spec_is_refused_with_its_line(old, new, message):
    tiny_study()
    Path("spec.toml").write_text(TINY_STUDY.replace(old, new))
    assert message in refusal("study", "spec.toml", "--out=out")
    assert not Path("out").exists()


def test_every_bundled_spec_can_be_costed_by_name():
    names = answer("study", "--list")["specs"]
    assert len(names) == len(list((ROOT / "studies").rglob("*.toml")))
    costs = {name: answer("study", name, "--dry-run") for name in names}
    assert all(cost["sketched_runs"] == 0 for cost in costs.values())
    assert [costs["paper/correlation-chd-fcn5"][key] for key in ("runs", "parameters")] == [
        360,
        122_601,
    ]
    assert costs["paper/double-descent"]["trajectory_bytes"] == pytest.approx(33e9, rel=0.03)
    kept = answer("study", "quickstart", "--dry-run", "--set=run.keep=distances")
    assert kept["disk_bytes"] - costs["quickstart"]["disk_bytes"] == kept["runs"] * 2 * 4 * 1000**2


def test_only_what_is_new_is_trained():
    tiny_study()
    assert study()["trained"] == 4
    first = results()
    assert study("--set=audit.permutations=99", "--set=slurm.time=5")["trained"] == 0
    assert study("--set=grid.seed=0,1,2")["trained"] == 2
    assert study("--set=run.width=13")["trained"] == 4
    assert not set(results().run_id) & set(first.run_id)
    assert study()["trained"] == 0 and results().equals(first)


@pytest.mark.parametrize("keep", ["distances", "trajectory"])
def test_a_new_measure_needs_no_training(keep):
    tiny_study()
    study(f"--set=run.keep={keep}")
    assert study("--set=run.measures=magnitude,lifetime_sum")["trained"] == 0
    study("--set=run.measures=magnitude,lifetime_sum", out="direct")
    assert results().equals(results("direct"))


def test_a_folder_of_format_1_still_opens():
    shutil.copytree(ROOT / "tests/format-1", "old")
    before = results("old/out")
    assert answer("status", "old/out")["done"] == answer("report", "old/out")["done"] == 4
    assert results("old/out").equals(before)
    more = study("--set=run.measures=lifetime_sum", spec="old/spec.toml", out="old/out")
    assert more["trained"] == 0 and results("old/out")[before.columns].equals(before)


def test_a_later_format_and_a_strangers_folder_are_left_alone():
    script_study("")
    Path("mine").mkdir()
    Path("mine/results.csv").write_text("precious")
    assert "no study made" in refusal("study", "spec.toml", "--out=mine")
    Path("mine/study.json").write_text('{"format": 2}')
    assert "upgrade phdim" in run("phdim", "study", "spec.toml", "--out=mine", status=1).stderr
    assert Path("mine/results.csv").read_text() == "precious"


def test_a_trainer_of_ones_own_gets_its_settings_as_typed():
    script_study("", grid="x = ['$(touch ran)', 'a b; c', '=1+1']\nseed = [0, 1, 2]")
    assert [row["measure"] for row in study()["verdicts"]] == ["m"]
    assert list(results().x[:3]) == ["$(touch ran)", "a b; c", "'=1+1"]
    assert not list(Path().rglob("ran"))


def test_another_alpha_needs_no_training_and_keeps_the_first():
    tiny_study()
    study("--set=run.keep=distances")
    first = results()
    assert study("--set=run.alpha=0.5")["trained"] == 0
    study("--set=run.alpha=0.5", out="direct")
    assert results().equals(results("direct")) and not results().equals(first)
    assert study()["trained"] == 0 and results().equals(first)


def test_nested_measures_are_audited():
    script_study("result['measures'] = {'norms': {'l2': seed + x}}")
    assert [row["measure"] for row in study()["verdicts"]] == ["norms.l2"]


@pytest.mark.parametrize("folders", ["runs work", "runs", "work", "figures", "slurm"])
def test_a_folder_is_a_studys_by_its_marker_and_never_by_its_shape(folders):
    script_study("")
    for name in folders.split():
        Path("mine", name).mkdir(parents=True)
        Path("mine", name, "r0123456789abcdef.json").write_text("{}")
    before = sorted(Path("mine").rglob("*"))
    assert "no study made" in refusal("study", "spec.toml", "--out=mine")
    assert sorted(Path("mine").rglob("*")) == before
    Path("mine/results.csv").write_text("precious")
    assert "no study made" in refusal("study", "spec.toml", "--out=mine")


def test_a_study_may_lie_among_other_files():
    script_study("")
    assert [study(out=".")["trained"] for _ in range(2)] == [4, 0]


def test_a_measure_written_as_text_is_missing():
    script_study("if (x, seed) == (2, 0): result['measures']['m'] = 'did not converge'")
    assert [row["measure"] for row in study()["verdicts"]] == ["m"]
    assert list(results().m.isna()) == [False, True, False, False]


def test_nan_in_a_recorder_is_a_diverged_run():
    script_study(
        "import numpy, phdim\n"
        "run = phdim.Run()\n"
        "phdim.Recorder(iterates=9).add(numpy.full(3, numpy.nan if x == 1 else 1))\n"
        "raise ValueError('a mistake')",
        grid="x = [1, 2]",
    )
    study(f"--set=command={json.dumps([sys.executable, 'train.py'])}", status=1)
    assert list(results().status) == ["diverged", "failed"]
