import sys
from pathlib import Path

import pytest

from support import ROOT, answer, results, run, study

EXAMPLES = ROOT / "examples"


def printed(*command):
    return dict(line.split(maxsplit=1) for line in run(*command).stdout.splitlines())


@pytest.mark.heavy
def test_a_plain_loop():
    found = printed(sys.executable, EXAMPLES / "pytorch_loop.py")
    assert 1 < float(found["ph_dimension_euclidean"]) < 10 and "positive_magnitude_loss" in found


@pytest.mark.heavy
def test_fine_tuning():
    found = printed(sys.executable, EXAMPLES / "fine_tune.py")
    saved = answer("measure", "resnet18.safetensors")
    assert saved["sketched"] and saved["coordinates"] > 11e6
    assert saved["step_size"] == float(found["step_size"]) > 0


@pytest.mark.heavy
def test_a_trainer_of_ones_own():
    spec = EXAMPLES / "own_trainer/study.toml"
    audited = {row["measure"] for row in study("--set=grid.seed=0", spec=spec)["verdicts"]}
    assert {"ph_dimension_loss", "lifetime_sum_euclidean", "largest_weight"} < audited
    assert list(results().status) == ["ok"] * 4


@pytest.mark.heavy
def test_a_new_measure_meets_the_known_ones():
    printed = run(sys.executable, EXAMPLES / "new_measure.py").stdout
    assert "72 runs" in printed and Path("report.html").exists()
    assert all(name in printed for name in ("active_share", "mixup_error", "fisher_rao_norm"))


@pytest.mark.large
def test_a_frame():
    lines = run(sys.executable, EXAMPLES / "audit_frame.py").stdout.splitlines()
    assert lines[3].startswith("weights_per_sample") and lines[3].endswith("little  ranks")
    assert "predictive" in lines[4] and Path("report.html").exists()


@pytest.mark.large
def test_a_cpp_program_against_the_installed_package(tmp_path):
    for part in ("development", "programs"):
        run("cmake", "--install", ROOT / "build/release", "--prefix=prefix", "--component", part)
    run("cmake", "-GNinja", "-S", EXAMPLES / "cpp", "-B.", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    run("ninja")
    assert float(printed("./random_walk")["ph_dimension_euclidean"]) == pytest.approx(
        2.25, abs=0.15
    )
    assert "LibTorch" in run("prefix/bin/phdim-train", "--version").stdout
