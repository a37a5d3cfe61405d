"""No dimension of points is `ok` and far wrong, and ordinary clouds raise no doubt."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits

import phdim
from support import answer, refusal, run

random = np.random.default_rng(0)
CUBE = random.random((400, 3)).round(4)
WALK = random.normal(size=(600, 200)).cumsum(0)


def lattice(side, axes):
    return np.array(list(itertools.product(range(side), repeat=axes)), float)


def turned(points):
    return points @ np.linalg.qr(random.normal(size=(12, points.shape[1])))[0].T


def bfloat16(values):
    """Rounded, and widened again, as a .npy file has to hold them."""
    return ((np.float32(values).view("u4") + 0x8000) & 0xFFFF0000).view("f4")


EVEN = {
    "square": lattice(20, 2),
    "cubic": lattice(10, 3),
    "shuffled": random.permutation(lattice(20, 2)),
    "turned": turned(lattice(20, 2)).round(5),
    "jittered": turned(lattice(20, 2) + 0.1 * random.normal(size=(400, 2))),
    "rounded": (random.random((5000, 2)) * 50).round() / 50,
}


@pytest.mark.parametrize("name", EVEN)
def test_evenly_spaced_points(name):
    assert phdim.ph_dimension(EVEN[name]).status == "evenly_spaced"


def test_a_lattice_given_by_its_distances_and_the_advice_for_it():
    points = lattice(50, 2)
    assert phdim.ph_dimension(squareform(pdist(points)), "precomputed").status == "evenly_spaced"
    tenth = phdim.ph_dimension(np.random.default_rng(0).permutation(points)[:250])
    assert (tenth.value, tenth.status) == (pytest.approx(2, rel=0.1), "ok")


def test_never_ok_far_above_the_coordinates():
    rows_apart = np.c_[lattice(30, 2) * [1.5, 1], np.ones(900)]
    assert phdim.ph_dimension(rows_apart).status == "above_coordinates"


ORDINARY = {
    "gaussian": random.normal(size=(1000, 2)),
    "few": random.normal(size=(60, 4)),
    "counts": random.poisson(20, size=(500, 6)),
    "bits": random.integers(2, size=(500, 40)),
    "pixels": load_digits().data.astype("f2"),
    "halves beside years": np.c_[CUBE, random.integers(4, size=400) / 8, np.full(400, 2024)],
    "embeddings": bfloat16(random.normal(size=(500, 5)) @ random.normal(size=(5, 300))),
    "float16 cube": CUBE.astype("f2"),
    "walk": WALK,
    "walk in few coordinates": WALK[:, :10],
    "walk of equal steps": random.choice([-1.0, 1.0], size=(600, 200)).cumsum(0),
    "square of points": random.normal(size=(100, 100)).cumsum(0),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_clouds_stay_ok(name):
    assert phdim.ph_dimension(ORDINARY[name]).status == "ok"


@pytest.mark.parametrize(
    ("dimension", "too_low"), [(3, False), (8, False), (20, True), (100, True)]
)
def test_a_high_dimension_is_likely_too_low(dimension, too_low):
    found = phdim.ph_dimension(np.random.default_rng(0).normal(size=(1000, dimension)))
    assert (found.status, found.likely_too_low) == ("ok", too_low)
    assert (found.value < 0.95 * dimension) == too_low == ("too low" in str(found))


def test_a_named_counter_is_left_out():
    expected = phdim.measure(CUBE)["ph_dimension"]
    for name, values in [("step", np.arange(400) * 10), ("Epoch", np.arange(400) / 7)]:
        frame = pd.DataFrame(CUBE, columns=list("xyz")).assign(**{name: values})
        frame.to_csv("points.csv")
        for found in (answer("measure", "points.csv"), phdim.measure(frame)):
            assert found["ph_dimension"] == expected and name in found["notes"][0]


@pytest.mark.parametrize(
    "index",
    [np.arange(400), random.permutation(400), np.sort(random.permutation(500)[:400])],
    ids=["plain", "shuffled", "filtered"],
)
def test_an_unnamed_counter_is_refused(index):
    pd.DataFrame(CUBE, index=index).to_csv("points.csv", header=False)
    assert "column 1 counts the rows" in refusal("measure", "points.csv")
    with pytest.raises(ValueError, match="column 4 counts the rows"):
        phdim.ph_dimension(np.c_[CUBE, index], "manhattan")
    assert phdim.measure(np.c_[CUBE, index + 0.5])["coordinates"] == 4


def test_a_distance_matrix_needs_its_metric_named():
    square = squareform(pdist(CUBE[:30]))
    np.savetxt("square.txt", square, "%.4f")
    assert "looks like a distance matrix" in refusal("measure", "square.txt")
    assert answer("measure", "square.txt", "--metric=euclidean")["coordinates"] == 30
    for matrix in (square, np.tril(square), square + 1e-3 * random.random((30, 30))):
        for call in (phdim.measure, phdim.ph_dimension, phdim.PHDimension().fit):
            with pytest.raises(ValueError, match="precomputed if it is one"):
                call(matrix)
    assert phdim.measure(square, metric="euclidean")["points"] == 30


def test_one_column_is_said_to_be_a_line():
    condensed = pdist(CUBE[:30])
    np.save("condensed.npy", condensed)
    assert "is a line" in run("phdim", "measure", "condensed.npy").stdout
    assert "is a line" in str(phdim.ph_dimension(condensed))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_points_too_coarse_for_their_distances(metric):
    fine = np.float32(1 + 3e-4 * WALK)
    assert phdim.ph_dimension(fine, metric).status == "ok"
    mixed = np.c_[bfloat16(fine[:, :190]), fine[:, 190:]]
    for points in (fine.astype("f2"), bfloat16(fine), mixed):
        found = phdim.ph_dimension(points, metric)
        assert (found.value, found.status) == (None, "too_coarse")
