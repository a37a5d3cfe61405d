"""phdim-train: the models beside PyTorch, and the protocol."""

import itertools

import numpy as np
import pytest
from safetensors.numpy import load_file

from support import answer, own_data, results, study, tiny_study, train

SMALL = {"dataset": "./data", "width": 24, "batch_size": 16, "learning_rate": 0.1, "iterates": 40}


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("model", "shape", "classes", "parameters"),
    [
        ("fcn", (8,), 0, 122_601),
        ("fcn", (1, 28, 28), 10, 279_610),
        ("alexnet", (3, 32, 32), 10, None),
        ("cnn", (3, 32, 32), 4, None),
    ],
)
def test_losses_and_a_step_are_pytorchs(model, shape, classes, parameters):
    import torch

    from models import make_model, sample_losses

    own_data(shape=shape, classes=classes, samples=100)
    inputs, targets = np.load("data/x.npy"), np.load("data/y.npy")
    for name, values in [("x", inputs), ("y", targets)]:
        for part in ("train", "test"):
            np.save(f"data/{name}_{part}.npy", values)
    axes = (0, 2, 3) if inputs.ndim == 4 else 0
    inputs = torch.tensor(
        (inputs - inputs.mean(axes, keepdims=True)) / inputs.std(axes, keepdims=True)
    )
    targets = torch.tensor(targets if classes else (targets - targets.mean()) / targets.std())
    width = {"fcn": 200, "alexnet": 64, "cnn": 6}[model]
    network = make_model(model, shape, classes or 1, width)
    settings = {
        "dataset": "./data",
        "model": model,
        "width": width,
        "batch_size": 100,
        "learning_rate": 0.1,
        "max_steps": 0,
    }

    def weights_after(steps):
        train(**settings, iterates=steps, keep=["trajectory"])
        saved = load_file("result.weights.safetensors")
        return [
            torch.tensor(saved[f"layers.{i // 2}.{('weight', 'bias')[i % 2]}"])
            for i in range(len(saved))
        ]

    before, after = weights_after(2), weights_after(3)
    network.load_state_dict(dict(zip(network.state_dict(), before, strict=True)))
    assert parameters in (None, sum(tensor.numel() for tensor in before))
    losses = sample_losses(network(inputs), targets)
    recorded = load_file("result.trajectory.safetensors")["losses"][1]
    assert np.sort(recorded) == pytest.approx(np.sort(losses.detach().numpy()), rel=1e-4, abs=1e-6)
    losses.mean().backward()
    for tensor, old, new in zip(network.parameters(), before, after, strict=True):
        assert ((old - new) / 0.1 - tensor.grad).norm() < 2e-3 * tensor.grad.norm()


def test_the_measures_are_those_of_the_trajectory():
    own_data()
    result = train(
        **SMALL, check_every=200, keep=["trajectory", "distances"], measures=["lifetime_sum"]
    )
    assert (result["status"], result["train_accuracy"], result["steps"] % 200) == ("ok", 1, 0)
    assert result["gap"] == pytest.approx(1 - result["test_accuracy"])
    kept, measures = load_file("result.trajectory.safetensors"), result["measures"]
    weights = kept["weights"].astype(float)
    assert kept["losses"].shape == (40, 48)
    assert kept["losses"][-1].mean() == pytest.approx(result["train_loss"], rel=1e-3)
    assert measures["weight_norm"] == pytest.approx(np.linalg.norm(weights[-1]))
    assert measures["step_size"] == pytest.approx(
        np.linalg.norm(np.diff(weights, axis=0), axis=1).mean()
    )
    assert measures["lr_batch_ratio"] == 0.1 / 16
    np.save("losses.npy", kept["losses"])
    of_losses = answer("measure", "losses.npy", "--metric=manhattan")
    assert measures["lifetime_sum_loss"] == pytest.approx(of_losses["lifetime_sum"] / 48)
    for kind in ("trajectory", "distances"):
        again = answer("measure", f"result.{kind}.safetensors")
        assert again["ph_dimension_loss"]["value"] == measures["ph_dimension_loss"]


def test_the_first_weights_are_uniform_within_pytorchs_bound():
    own_data()
    train(**SMALL | {"width": 100, "learning_rate": 1e-9, "max_steps": 0})
    weights = load_file("result.weights.safetensors")["layers.1.weight"]
    assert (abs(weights).max(), weights.std()) == pytest.approx((0.1, 0.1 / 3**0.5), rel=0.02)


@pytest.mark.parametrize("model", ["fcn", "cnn"])
def test_cores_and_a_scratch_file_change_no_bit(monkeypatch, model):
    own_data(shape=(1, 8, 8), samples=1500)
    found = []
    for cores, memory in [("1", "1GB"), ("3", "1kB")]:
        monkeypatch.setenv("PHDIM_CORES", cores)
        monkeypatch.setenv("PHDIM_TRAJECTORY_MEMORY", memory)
        found.append(
            train(**SMALL | {"model": model, "width": 4, "max_steps": 20}) | {"seconds": 0}
        )
    assert found[0] == found[1]


def test_a_diverged_run_is_a_marked_row():
    tiny_study()
    assert study("--set=grid.learning_rate=0.1,1e9")["failed"] == 0
    assert list(results().status == "diverged") == [False, True] * 2


def test_regression_stops_when_the_loss_settles():
    own_data(classes=0, samples=400)
    np.save("data/y.npy", np.load("data/y.npy") ** 2)
    result = train(**SMALL | {"depth": 1, "batch_size": 320, "learning_rate": 0.1})
    assert (result["status"], result["steps"], result["test_accuracy"]) == ("ok", 4000, None)
    assert result["gap"] == result["loss_gap"] == abs(result["train_loss"] - result["test_loss"])


def test_an_adversarial_start_first_fits_random_labels():
    tiny_study()
    both = [
        "--set=grid.init=standard,adversarial",
        "--set=run.learning_rate=0.1",
        "--set=run.width=48",
        "--set=run.max_steps=9000",
    ]
    groups = {row["group"] for row in study(*both)["verdicts"]}
    assert groups == {"", "init=standard", "init=adversarial"}
    runs = dict(list(results().groupby("init")))
    assert runs["adversarial"].random_labels_fitted.all()
    assert runs["adversarial"].weight_norm.min() > runs["standard"].weight_norm.max()
    short = train(**SMALL, init="adversarial", max_steps=10)
    assert (short["status"], short["random_labels_fitted"]) == ("max_steps", False)


def test_label_noise_and_the_memory_budget():
    own_data(samples=2000)
    settings = SMALL | {"depth": 2, "width": 300, "max_steps": 500, "iterates": 100}
    clean = train(**settings)
    noisy = train(**settings, label_noise=0.3, memory_budget=1e6)
    assert noisy["train_accuracy"] == pytest.approx(0.67, abs=0.07) and noisy["test_accuracy"] > 0.8
    assert [run["measures"]["sketched"] for run in (clean, noisy)] == [False, True]


def test_runs_that_differ_in_any_setting_are_independent():
    own_data()
    starts = []
    for change in ({}, {"seed": 1}, {"batch_size": 8}, {"learning_rate": 2e-9}):
        train(**SMALL | {"learning_rate": 1e-9, "max_steps": 0} | change)
        starts.append(load_file("result.weights.safetensors")["layers.1.weight"].ravel())
    assert all(abs(np.corrcoef(pair)[0, 1]) < 0.2 for pair in itertools.combinations(starts, 2))
