"""The built-in trainer's optimizers and baselines, beside PyTorch and the other adapter."""

import copy
import re
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

import phdim
from support import ROOT, answer, own_data, results, study, tiny_study, train

FULL_BATCH = {"dataset": "./data", "batch_size": 100, "max_steps": 0, "keep": ["trajectory"]}


def standard_data(shape=(6,), classes=3):
    """100 samples as the trainer sees them, but for their order."""
    import torch

    own_data(shape=shape, classes=classes, samples=100)
    inputs, targets = np.load("data/x.npy"), np.load("data/y.npy")
    for part in ("train", "test"):
        np.save(f"data/x_{part}.npy", inputs)
        np.save(f"data/y_{part}.npy", targets)
    axes = (0, 2, 3) if inputs.ndim == 4 else 0
    inputs = (inputs - inputs.mean(axes, keepdims=True)) / inputs.std(axes, keepdims=True)
    targets = targets if classes else (targets - targets.mean()) / targets.std()
    return torch.tensor(inputs), torch.tensor(targets)


def listed_measures():
    return [row["name"] for row in answer("measure", "--list")["measures"]]


def pytorchs_steps(network, data, make_optimizer, steps):
    """The weights and losses of full-batch steps, from the start that gives the first iterate."""
    import torch

    from models import sample_losses

    def descend(start, count):
        torch.nn.utils.vector_to_parameters(start.clone(), network.parameters())
        optimizer = make_optimizer(network.parameters())
        weights, losses = [start], []
        for _ in range(count):
            optimizer.zero_grad()
            loss = sample_losses(network(data[0]), data[1]).mean()
            loss.backward()
            optimizer.step()
            weights.append(torch.nn.utils.parameters_to_vector(network.parameters()).detach())
            losses.append(loss.item())
        return torch.stack(weights), losses

    first = torch.tensor(load_file("result.trajectory.safetensors")["weights"][0])
    start = first
    for _ in range(30):
        start = start + first - descend(start, 1)[0][1]
    return descend(start, steps)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("settings", "name", "options"),
    [
        ({}, "SGD", {}),
        ({"momentum": 0.9, "weight_decay": 0.1}, "SGD", {"momentum": 0.9, "weight_decay": 0.1}),
        ({"optimizer": "adam", "weight_decay": 0.1}, "Adam", {"weight_decay": 0.1}),
        (
            {"optimizer": "adamw", "momentum": 0.5},
            "AdamW",
            {"betas": (0.5, 0.999), "weight_decay": 0},
        ),
        ({"optimizer": "adamw", "weight_decay": 0.5}, "AdamW", {"weight_decay": 0.5}),
    ],
)
def test_each_optimizer_and_its_history_are_pytorchs(settings, name, options):
    import torch

    data = standard_data()
    history = ["path_length", "training_loss_sum"]
    result = train(**FULL_BATCH, **settings, depth=1, iterates=40, measures=history)
    weights, losses = pytorchs_steps(
        torch.nn.Linear(6, 3),
        data,
        lambda parameters: getattr(torch.optim, name)(parameters, lr=0.01, **options),
        40,
    )
    recorded = load_file("result.trajectory.safetensors")["weights"]
    assert recorded == pytest.approx(weights[1:].numpy(), abs=1e-5)
    expected = [weights.diff(dim=0).norm(dim=1).sum().item(), sum(losses)]
    assert [result["measures"][key] for key in history] == pytest.approx(expected, rel=1e-4)


def test_dropout_acts_on_steps_and_not_on_recorded_losses():
    """With one sample, a step moves the last layer's columns of the units that were kept."""
    own_data()
    still = []
    for dropout in (0, 0.5):
        settings = FULL_BATCH | {"batch_size": 1, "depth": 2, "width": 200, "iterates": 50}
        result = train(**settings, dropout=dropout)
        kept = load_file("result.trajectory.safetensors")
        still.append((np.diff(kept["weights"][:, -203:-3], axis=0) == 0).mean())
        assert kept["losses"][-1].mean() == pytest.approx(result["train_loss"], rel=1e-4)
    assert still == pytest.approx([0.5, 0.75], abs=0.04)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("model", "shape", "classes", "steps"),
    [("fcn", (6,), 3, 1500), ("fcn", (6,), 0, 1500), ("cnn", (1, 32, 32), 3, 60)],
)
def test_both_adapters_give_the_same_values(model, shape, classes, steps):
    import torch

    from models import make_model, sample_losses

    inputs, targets = standard_data(shape, classes)
    width = 24 if model == "fcn" else 2
    settings = FULL_BATCH | {"model": model, "width": width, "learning_rate": 0.1}
    network = make_model(model, shape, classes or 1, width)
    initial = None
    if model == "fcn":
        train(**settings, iterates=2)
        sgd = lambda parameters: torch.optim.SGD(parameters, lr=0.1)  # noqa: E731
        start = pytorchs_steps(network, (inputs, targets), sgd, 1)[0][0]
        initial = copy.deepcopy(network)
        torch.nn.utils.vector_to_parameters(start, initial.parameters())

    built_in = train(**settings | {"max_steps": steps}, iterates=2, measures="model")["measures"]
    saved = load_file("result.weights.safetensors")
    for index, tensor in enumerate(network.parameters()):
        tensor.data = torch.tensor(saved[f"layers.{index // 2}.{('weight', 'bias')[index % 2]}"])
    # The trainer shuffles its samples. Their losses show how.
    recorded = load_file("result.trajectory.safetensors")["losses"][-1]
    by_loss = sample_losses(network(inputs), targets).argsort()
    order = by_loss[recorded.argsort().argsort()]
    found = phdim.measure_model(network, (inputs[order], targets[order]), initial)

    values = {key: found[key] for key in listed_measures() if found.get(key) is not None}
    assert len(values) > 15
    assert {key: built_in[key] for key in values} == pytest.approx(values, rel=0.01, abs=1e-6)
    if initial:
        assert all(built_in[key] is None for key, value in found.items() if value is None)


@pytest.mark.large
def test_baselines_are_added_to_a_finished_study_without_training():
    tiny_study()
    study()
    before = results()
    summary = study("--set=run.measures=model")
    assert summary["trained"] == 0 and results()[before.columns].equals(before)
    study("--set=run.measures=model", out="direct")
    assert results().equals(results("direct"))
    audited = {row["measure"] for row in summary["verdicts"]}
    assert {"hessian_trace", "path_length"} < audited and "parameter_count" not in audited


def test_baselines_are_added_to_format_1():
    """It stored no history of the training, so that alone needs training again."""
    shutil.copytree(ROOT / "tests/format-1", "old")
    before = results("old/out")
    old = {"spec": "old/spec.toml", "out": "old/out"}
    assert study("--set=run.measures=model", **old)["trained"] == 0
    after = results("old/out")
    assert after[before.columns].equals(before)
    assert after.hessian_trace.gt(0).all() and after.distance_from_init.gt(0).all()
    assert after.path_length.isna().all() and after.path_length_reason.notna().all()
    assert study("--set=run.measures=path_length", **old)["trained"] == 4
    assert results("old/out").path_length.gt(after.distance_from_init).all()


@pytest.mark.large
def test_a_regression_is_audited_without_its_margins():
    tiny_study()
    np.save("data/y.npy", np.load("data/x.npy")[:, 0] + 0.5)
    summary = study("--set=run.measures=model", "--set=grid.learning_rate=0.02,0.04")
    audited = {row["measure"] for row in summary["verdicts"]}
    assert "hessian_trace" in audited and "inverse_margin" not in audited
    assert results().inverse_margin_reason.str.contains("needs classes").all()


@pytest.mark.large
def test_defaults_that_are_spelt_out_are_the_same_runs():
    tiny_study()
    study()
    defaults = ["optimizer=sgd", "momentum=0", "weight_decay=0", "dropout=0"]
    assert study(*[f"--set=run.{setting}" for setting in defaults])["trained"] == 0
    assert study("--set=run.momentum=0.5")["trained"] == 4


def test_the_manual_defines_every_listed_measure():
    pages = (ROOT / "docs/methods.md").read_text() + (ROOT / "docs/model-measures.md").read_text()
    first_cells = " ".join(re.findall(r"^\| (`.*?`) \|", pages, re.MULTILINE))
    listed = listed_measures()
    assert len(listed) > 30
    assert [name for name in listed if f"`{name}`" not in first_cells] == []
