"""A run that chooses its loss samples, beside the same run with every loss."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from support import answer, own_data, results, run, study, tiny_study, train

pytestmark = pytest.mark.large

SETTINGS = {
    "dataset": "./data",
    "depth": 3,
    "width": 32,
    "learning_rate": 0.1,
    "batch_size": 32,
    "max_steps": 1500,
    "iterates": 300,
}
OF_WEIGHTS = ("ph_dimension_euclidean", "weight_norm", "step_size", "sketched")


def beside_every_loss(tolerance, **settings):
    """Both results, having checked that only the losses differ."""
    both, weights = [], []
    for change in ({}, {"loss_tolerance": tolerance}):
        both.append(train(**SETTINGS | settings | change))
        weights.append(Path("result.weights.safetensors").read_bytes())
    every, chosen = both
    assert weights[0] == weights[1]
    assert all(every[key] == chosen[key] for key in ("gap", "train_loss", "history"))
    assert all(every["measures"][key] == chosen["measures"][key] for key in OF_WEIGHTS)
    return both


def dim_2(result):
    return result["measures"]["ph_dimension_loss"]


def test_few_losses_give_the_dimension_of_all():
    own_data(samples=12_000)
    every, chosen = beside_every_loss(0.01, keep=["trajectory", "distances"])
    assert "losses_used" not in every and chosen["losses_used"] < 4800
    assert dim_2(chosen) == pytest.approx(dim_2(every), rel=0.01)
    assert 0 < chosen["loss_choice_error"] <= 0.005 and not chosen["measures"]["loss_subset"]
    errors = [one["measures"]["ph_dimension_loss_std_error"] for one in (every, chosen)]
    added = chosen["loss_choice_error"] * dim_2(chosen)
    assert errors[1] == pytest.approx(np.hypot(errors[0], added), rel=0.05)

    losses = load_file("result.trajectory.safetensors")["losses"]
    assert losses.shape == (300, chosen["losses_used"])
    assert losses[-1].mean() == pytest.approx(chosen["train_loss"], rel=0.05)
    for kind in ("trajectory", "distances"):
        again = answer("measure", f"result.{kind}.safetensors")["ph_dimension_loss"]
        assert (again["value"], again["std_error"]) == pytest.approx((dim_2(chosen), errors[1]))


def test_a_tolerance_that_no_subset_meets_takes_every_loss():
    own_data(samples=6000)
    every, chosen = beside_every_loss(1e-9)
    assert (chosen["losses_used"], chosen["loss_choice_error"]) == (4800, 0)
    assert chosen["measures"] == every["measures"]


@pytest.mark.parametrize(
    "settings", [{}, {"optimizer": "adam", "learning_rate": 0.003, "dropout": 0.01, "max_steps": 0}]
)
def test_sketched_weights_are_replayed(settings):
    own_data(samples=12_000)
    settings = settings | {"width": 64}
    stored = train(**SETTINGS | settings, loss_tolerance=0.5)
    _, replayed = beside_every_loss(0.5, **settings, memory_budget=4e6)
    assert replayed["measures"]["sketched"] and not stored["measures"]["sketched"]
    assert dim_2(replayed) == dim_2(stored)


def test_a_budget_that_stops_the_choice_is_told():
    own_data(samples=12_000)
    _, chosen = beside_every_loss(1e-9, memory_budget=5e6)
    assert chosen["measures"]["loss_subset"] and chosen["loss_choice_error"] > 1e-9
    assert 1024 < chosen["losses_used"] < 5e6 / (4 * 300)


@pytest.mark.parametrize("model", ["fcn", "cnn"])
def test_cores_and_a_scratch_file_change_no_bit(monkeypatch, model):
    own_data(shape=(1, 8, 8), samples=3000)
    settings = SETTINGS | {"model": model, "depth": 5, "width": 2, "max_steps": 20, "iterates": 200}
    found = []
    for cores, memory in [("1", "1GB"), ("3", "1kB")]:
        monkeypatch.setenv("PHDIM_CORES", cores)
        monkeypatch.setenv("PHDIM_TRAJECTORY_MEMORY", memory)
        found.append(train(**settings, loss_tolerance=0.5) | {"seconds": 0})
    assert found[0] == found[1]


def test_a_run_may_diverge_while_it_is_recorded():
    own_data(samples=6000)
    wild = SETTINGS | {"learning_rate": 1e9, "max_steps": 0}
    assert train(**wild, loss_tolerance=0.01)["status"] == "diverged"


def test_a_study_tells_the_losses_and_does_not_audit_them():
    tiny_study()
    study()
    before = results()
    assert study("--set=run.loss_tolerance=0")["trained"] == 0
    assert study("--set=run.loss_tolerance=0.01")["trained"] == 4
    assert list(results().losses_used) == [48] * 4
    assert results().ph_dimension_loss.equals(before.ph_dimension_loss)
    results().assign(losses_used=[1024, 2048, 4096, 3000]).to_csv("table.csv", index=False)
    audited = answer("audit", "table.csv", "--gap=gap", "--hyper=learning_rate")["measures"]
    assert "weight_norm" in audited and "losses_used" not in audited


def test_a_dry_run_tells_the_saving():
    dry_run = ["study", "paper/correlation-mnist-fcn5", "--dry-run"]
    every = [*dry_run, "--set=run.loss_tolerance=0"]
    assert answer(*every)["recording_flops"] > 5 * answer(*dry_run)["recording_flops"]
    assert answer(*every)["recording_flops_chosen_losses"] == answer(*dry_run)["recording_flops"]
    assert "with loss_tolerance = 0.01" in run("phdim", *every).stdout
    assert "with every loss" in run("phdim", *dry_run).stdout
    assert "loss" not in run("phdim", "study", "quickstart", "--dry-run").stdout
