"""Whole runs, and their stages."""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.utils.data import TensorDataset

import phdim
import pipeline
from models import make_model
from timing import command, phdim_train, require_agreement, row, share_of_peak, timed


def whole_run(data_dir, dataset, rate, batch, steps, iterates):
    name = f"{dataset}, {steps} steps and {iterates} iterates"
    settings = {
        "learning_rate": rate,
        "batch_size": batch,
        "max_steps": steps,
        "iterates": iterates,
    }
    total, ours = timed(phdim_train, "--data-dir", data_dir, dataset=dataset, **settings)
    spent, found = ours["seconds"], ours["measures"]
    shorter, chosen = timed(
        phdim_train, "--data-dir", data_dir, dataset=dataset, loss_tolerance=0.01, **settings
    )
    dim_2 = chosen["measures"]["ph_dimension_loss"]
    require_agreement("Dim 2", dim_2, found["ph_dimension_loss"], 0.02)

    torch.manual_seed(0)
    reading, data = timed(getattr(pipeline, dataset), data_dir)
    model = make_model("fcn", data.tensors[0].shape[1:], 10 if dataset == "mnist" else 1, 200)
    training = pipeline.Training(data, model, rate, batch)
    stepping, _ = timed(training.take_steps, steps)
    recording, (weights, losses) = timed(training.record, iterates)
    require_agreement("norm", found["weight_norm"], np.linalg.norm(weights[-1]), 0.05)
    print(f"<!-- {name}: phdim found {found}, and test loss {ours['test_loss']} -->")

    measuring = dimension(dataset, weights, "euclidean") + dimension(dataset, losses, "manhattan")
    row(f"{dataset}: training", "PyTorch", stepping, spent["training"])
    share = share_of_peak(2 * weights.shape[1] * losses.size, spent["recording"])
    row(f"{dataset}: recording", "PyTorch", recording, spent["recording"], share)
    row(f"{dataset}: measuring", "scikit-learn + giotto-ph", measuring, spent["measuring"])
    needed = weights.nbytes + losses.nbytes + 2 * 4 * iterates**2
    memory = f"{ours['memory'] / 1e9:.2f} GB, {ours['memory'] / needed:.2f}× the floor"
    theirs = reading + stepping + recording + measuring
    row(f"**whole run**: {name}", "that pipeline", theirs, total, memory)
    off = dim_2 / found["ph_dimension_loss"] - 1
    note = f"{chosen['losses_used']} losses, Dim 2 off by {off:.2%}; {chosen['seconds']}"
    row("the same with `loss_tolerance = 0.01`", "that pipeline", theirs, shorter, note)


def beside_pipeline(work, points, metric):
    """The PH dimension by both sides. Returns the peer's time."""
    distances_time, distances = timed(pipeline.distances_of, points, metric)
    trees_time, theirs = timed(pipeline.ph_dimension, distances)
    ours, found = timed(phdim.ph_dimension, points, metric)
    # The peer draws once at each size, which doubles the error.
    require_agreement(metric, found.value, theirs, 8 * found.std_error / found.value)
    row(
        work,
        "scikit-learn + giotto-ph",
        distances_time + trees_time,
        ours,
        f"{found.value:.2f} and {theirs:.2f}",
    )
    return distances_time + trees_time


def dimension(dataset, points, metric):
    """From Python and from the command line. Returns the pipeline's time."""
    work = f"{dataset}: {metric} dimension"
    theirs = beside_pipeline(work, points, metric)
    np.save("points.npy", points)
    ours, _ = timed(command, "phdim", "measure", "points.npy", f"--metric={metric}", "--json")
    Path("points.npy").unlink()
    if metric == "euclidean":
        row(f"{work}, command line", "`X @ X.T` alone", fastest_product(points), ours)
    else:
        row(
            f"{work}, command line",
            "`torch.pdist` alone",
            timed(torch.pdist, torch.from_numpy(points), 1)[0],
            ours,
        )
    return theirs


def fastest_product(points):
    return min(timed(lambda x: x @ x.T, matrix)[0] for matrix in (points, torch.from_numpy(points)))


def own_trajectory(name, data_dir, **settings):
    """The Euclidean dimension of 5,000 iterates that phdim-train gives."""
    phdim_train("--data-dir", data_dir, keep=["trajectory"], loss_samples=16, **settings)
    weights = load_file("result.trajectory.safetensors")["weights"]
    Path("result.trajectory.safetensors").unlink()
    dimension(name, weights, "euclidean")


def mnist_weights(data_dir):
    own_trajectory(
        "mnist, 5000 iterates",
        data_dir,
        dataset="mnist",
        learning_rate=0.055,
        batch_size=121,
        max_steps=13_000,
    )


def cnn(data_dir):
    """The weights of a narrow CNN on 500 CIFAR-100 images."""
    own_trajectory(
        "cnn",
        data_dir,
        dataset="cifar100",
        model="cnn",
        width=8,
        train_samples=500,
        learning_rate=0.03,
        batch_size=16,
        max_steps=3000,
    )


def short_run(data_dir):
    """phdim's side of `california`, with 500 iterates."""
    ours = phdim_train(
        "--data-dir", data_dir, learning_rate=0.004, batch_size=99, max_steps=4000, iterates=500
    )
    seconds = ours["seconds"]["recording"]
    row(
        "california: recording 500 iterates",
        None,
        0,
        seconds,
        share_of_peak(2 * 122_601 * 16_512 * 500, seconds),
    )


def california(data_dir):
    whole_run(data_dir, "california", 0.004, 99, 16_000, 5000)


def mnist(data_dir):
    """The paper's check run, with both phases cut to a fifth."""
    whole_run(data_dir, "mnist", 0.055, 121, 2600, 1000)


def models(_):
    """One core each, on the same made-up data of each model's shape."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    random = np.random.default_rng(0)
    for name, width, shape, classes, samples, steps, iterates in [
        ("fcn", 200, (8,), 10, 16_512, 1500, 40),
        ("alexnet", 64, (3, 32, 32), 10, 2000, 40, 5),
        ("cnn", 16, (3, 32, 32), 100, 1000, 15, 3),
    ]:
        inputs = random.standard_normal((samples, *shape), dtype="f4")
        labels = np.arange(samples) % classes
        for part, count in [("train", samples), ("test", 10)]:
            np.save(f"x_{part}.npy", inputs[:count])
            np.save(f"y_{part}.npy", labels[:count])
        ours = phdim_train(
            "--cores=1", dataset=".", model=name, width=width, max_steps=steps, iterates=iterates
        )
        data = TensorDataset(torch.tensor(inputs), torch.tensor(labels))
        training = pipeline.Training(data, make_model(name, shape, classes, width), 0.01, 128)
        training.take_steps(2)
        work = f"{name} of width {width}, one core"
        row(
            f"{work}: {steps} steps of 128",
            "PyTorch",
            timed(training.take_steps, steps)[0],
            ours["seconds"]["training"],
        )
        theirs, (_, losses) = timed(training.record, iterates)
        require_agreement(name, ours["train_loss"], losses[-1].mean(), 0.02)
        row(
            f"{work}: {iterates} × {samples} losses",
            "PyTorch",
            theirs,
            ours["seconds"]["recording"],
        )
    torch.set_num_threads(threads)
