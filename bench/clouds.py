"""Clouds of other shapes, and the recorder."""

import re
from pathlib import Path

import numpy as np
import torch

import phdim
from runs import beside_pipeline, fastest_product
from timing import command, require_agreement, row, timed

random = np.random.default_rng(0)


def gaussian(*shape):
    return random.standard_normal(shape, dtype="f4")


def shapes(_):
    walk = gaussian(3001, 20_011).cumsum(0)
    for name, points in [
        ("Gaussian, which nothing can prune", gaussian(5000, 8192)),
        ("random walk", walk),
        ("the same, shuffled", random.permutation(walk)),
        ("the same, in float64", walk * np.float64(1.1)),
        ("Gaussian", gaussian(200, 1_000_000)),
    ]:
        work = "{} × {}, {}".format(*points.shape, name)
        row(work, "`X @ X.T` alone", fastest_product(points), timed(phdim.ph_dimension, points)[0])
    clusters = 30 * gaussian(30, 8)[random.integers(30, size=5000)] + gaussian(5000, 8)
    beside_pipeline("5000 × 8, in 30 clusters far apart", clusters, "euclidean")
    np.savetxt("points.csv", gaussian(5000, 3), delimiter=",")
    row(
        "5000 × 3, from text, command line",
        None,
        0,
        timed(command, "phdim", "measure", "points.csv", "--json")[0],
    )


def small(_):
    from skdim.id import PH

    points = gaussian(500, 8) @ gaussian(8, 768)
    peer = PH(
        n_range_min=100, n_range_max=480, range_type="num", nsteps=20, subsamples=4, random_state=0
    )
    theirs, _ = timed(peer.fit, points, repeats=3)
    ours, found = timed(phdim.ph_dimension, points, repeats=3)
    require_agreement("small cloud", found.value, peer.dimension_, 0.15)
    row("500 × 768, from Python", "scikit-dimension", theirs, ours)


def large(_):
    times = []
    for count in (5000, 50_000):
        np.save("points.npy", gaussian(count, 768))
        seconds, (_, memory) = timed(command, "phdim", "measure", "points.npy", "--json")
        times.append(seconds)
    note = f"{times[1] / times[0]:.0f}× the time of 5000 points, in {memory / 1e9:.1f} GB"
    row("50000 × 768, command line", None, 0, times[1], note)


def recorder(_):
    def resident():
        return 1024 * int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    weights = [torch.randn(1000, 1000) for _ in range(100)]
    copies = [tensor.clone() for tensor in weights]
    copying, _ = timed(
        lambda: [a.copy_(b) for a, b in zip(copies, weights, strict=True)], repeats=9
    )
    before = resident()
    kept = phdim.Recorder(iterates=5000)
    losses = torch.rand(50_000)

    def step():
        weights[0][0, 0] += 1  # unchanged weights would be no iterate
        kept.add(weights, losses)

    adding, _ = timed(step, repeats=100)
    note = f"{(resident() - before) / 1e6:.0f} MB after 100 of 5000 iterates"
    row("`Recorder.add`, 100 million weights", "copying them", copying, adding, note)
