"""`phdim measure` on sets of known dimension, and on inputs that break tools of this kind."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from support import answer, measure, refusal

random = np.random.default_rng(0)
PLANE = random.random((2000, 2))


def edges(points, metric="euclidean"):
    distances = squareform(pdist(points.astype(float), metric))
    unit = distances.max()  # SciPy takes lengths below 1e-8 for no edge
    return minimum_spanning_tree(distances * (1e6 / unit)).data * (unit / 1e6)


def dimension(points, *options):
    return measure(points, *options)["ph_dimension"]


def fractal(corners, ratio):
    picks = np.array(corners)[np.random.default_rng(1).integers(len(corners), size=(5000, 30))]
    return np.einsum("ijk,j->ik", picks, ratio ** np.arange(30))


@pytest.mark.parametrize(
    ("points", "options", "expected", "status"),
    [
        (random.random((5000, 2)), [], 2, "ok"),
        (random.random((5000, 3)), [], 2.92, "ok"),
        (fractal([[0, 0], [1, 0], [0.5, 0.866]], 1 / 2), [], np.log2(3), "ok"),
        (random.normal(size=(5000, 1000)).astype("f4").cumsum(0), [], 2.24, "ok"),
        (random.random((5000, 1)), [], 1, "at_floor"),
        (fractal([[0], [2]], 1 / 3), [], 1, "at_floor"),
        (fractal([[0], [2]], 1 / 3), ["--alpha=0.3"], 0.645, "ok"),
    ],
    ids=["square", "cube", "sierpinski", "walk", "segment", "cantor", "cantor at 0.3"],
)
def test_sets_of_known_dimension(points, options, expected, status):
    found = dimension(points, *options)
    assert (found["value"], found["status"]) == (pytest.approx(expected, rel=0.03), status)


@pytest.mark.parametrize("name", ["california_weights", "california_losses"])
def test_real_trajectories(shared, name):
    expected = json.loads((shared / "trajectories/expected.json").read_text())[name]
    command = ["measure", shared / f"trajectories/{name}.npy", "--metric", expected["metric"]]
    found = answer(*command)
    assert found["lifetime_sum"] == pytest.approx(expected["lifetime_sum_alpha_1"], rel=1e-6)
    half = answer(*command, "--alpha=0.5")["lifetime_sum"]
    assert half == pytest.approx(expected["lifetime_sum_alpha_half"], rel=1e-6)
    error = expected["ph_dimension_sd_one_draw"] / 2
    assert found["ph_dimension"]["value"] == pytest.approx(
        expected["ph_dimension_mean"], abs=3 * error
    )
    assert found["ph_dimension"]["std_error"] == pytest.approx(error, rel=0.4)


@pytest.mark.parametrize(
    ("metric", "scipy_metric"), [("euclidean",) * 2, ("manhattan", "cityblock")]
)
def test_lifetime_sum_is_scipys(metric, scipy_metric):
    points = random.normal(size=(301, 37))
    expected = pytest.approx((edges(points, scipy_metric) ** 2).sum(), rel=1e-6)
    assert measure(points, "--metric", metric, "--alpha=2")["lifetime_sum"] == expected
    distances = squareform(pdist(points, scipy_metric))
    assert measure(distances, "--metric=precomputed", "--alpha=2")["lifetime_sum"] == expected


@pytest.mark.heavy
def test_lifetimes_are_ripsers():
    from ripser import ripser

    deaths = ripser(PLANE[:500], maxdim=0)["dgms"][0][:-1, 1]
    assert measure(PLANE[:500])["lifetime_sum"] == pytest.approx(deaths.sum(), rel=1e-6)


def test_a_short_edge_far_from_the_origin():
    others = 2e6 + 1e4 * np.arange(30)
    with_both = measure(np.float32([512695, 512804, *others]))["lifetime_sum"]
    assert with_both - measure(np.float32([512804, *others]))["lifetime_sum"] == 109


def test_moving_a_fine_cloud_keeps_its_tree():
    fine = PLANE * 0.05
    assert measure(fine + 1e6)["lifetime_sum"] == pytest.approx(edges(fine).sum(), rel=1e-6)


def test_an_almost_straight_line_in_many_dimensions():
    line = np.outer(np.arange(5000, dtype="f4"), random.normal(size=10000).astype("f4") * 1e-4)
    line += 1 + 1e-6 * random.standard_normal(line.shape, dtype="f4")
    steps = np.linalg.norm(np.diff(line, axis=0).astype(float), axis=1)
    for alpha in (1, 20):  # a high power brings out the worst edges
        found = measure(line, "--measures=lifetime_sum", f"--alpha={alpha}")["lifetime_sum"]
        assert found == pytest.approx((steps**alpha).sum(), rel=1e-6 * alpha, abs=0)


@pytest.mark.parametrize("factor", [1e-25, 1e25])
def test_scale_leaves_the_dimension_alone(factor):
    scaled = dimension((PLANE * factor).astype("f4"))["value"]
    assert scaled == pytest.approx(dimension(PLANE)["value"], rel=1e-4)


def test_zero_and_tiny_edges_are_edges():
    assert measure([[0, 0], [3, 4], [0, 0]])["lifetime_sum"] == 5
    tiny = measure(1e-8 * (1 - np.eye(40)), "--metric=precomputed")
    assert tiny["lifetime_sum"] == pytest.approx(39e-8, rel=1e-6, abs=0)


def test_repeated_points_count_once():
    repeated = PLANE[:500].repeat(10, axis=0)
    found = dimension(repeated)
    assert (found["value"], found["repeated_points"]) == (dimension(PLANE[:500])["value"], 4500)
    jittered = repeated + 1e-7 * random.normal(size=repeated.shape)
    assert dimension(jittered)["status"] == "near_duplicates"


@pytest.mark.parametrize("points", [np.ones((100, 3)), PLANE[:5], PLANE[:1]])
def test_too_few_points(points):
    found = dimension(points)
    assert (found["value"], found["status"]) == (None, "too_few_points")
    assert "distinct point" in found["reason"]


def test_an_outlier_is_named():
    found = dimension(np.vstack([PLANE, [1000, 1000]]))
    assert found["status"] == "outlier" and "row 2001" in found["reason"]
    assert found["value"] is None or found["value"] > 0


@pytest.mark.parametrize("seed", range(5))
def test_few_points_in_many_dimensions(seed):
    found = dimension(np.random.default_rng(seed).normal(size=(64, 1000)))
    assert found["value"] is None or 0 < found["value"] < 100 * found["std_error"]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_not_finite(bad):
    points = PLANE.copy()
    points[6, 1] = bad
    np.save("bad.npy", points)
    assert "row 7, column 2" in refusal("measure", "bad.npy")


@pytest.mark.parametrize(("cell", "value"), [((1, 4), 9), ((1, 4), -1), ((3, 3), 0.1)])
def test_what_is_no_distance_matrix(cell, value):
    distances = squareform(pdist(PLANE[:30]))
    assert measure(distances + 1e-9 * random.random((30, 30)), "--metric=precomputed")["points"]
    distances[cell] = value
    np.save("bad.npy", distances)
    place = f"row {cell[0] + 1}, column {cell[1] + 1}"
    assert place in refusal("measure", "bad.npy", "--metric=precomputed")


def test_every_layout_of_a_file_gives_the_same():
    points = random.integers(100, size=(200, 6))
    expected = measure(points.astype("f4"))
    for other in (
        *(points.astype(kind) for kind in ("f2", "f8", "i8", "u1", ">f4", ">i2")),
        np.asfortranarray(points),
        points.reshape(200, 2, 3),
    ):
        assert measure(other) == expected
    for options in ({}, {"delimiter": ";", "header": "a;b;c;d;e;f"}, {"newline": "\r\n"}):
        np.savetxt("points.txt", points, **options)
        assert answer("measure", "points.txt") == expected


def test_broken_npy_files():
    np.save("objects.npy", np.array([{}, {}]))
    np.save("whole.npy", PLANE)
    whole = Path("whole.npy").read_bytes()
    Path("short.npy").write_bytes(whole[:-8])
    Path("huge.npy").write_bytes(
        whole.replace(b"(2000, 2), }" + b" " * 9, b"(2000000000000, 2), }")
    )
    for name in ("objects.npy", "short.npy", "huge.npy", "absent.npy"):
        assert name in refusal("measure", name)


def test_threads_change_no_bit_and_the_seed_does():
    points = random.normal(size=(1200, 2100)).astype("f4").cumsum(0)
    options = ["--measures=ph_dimension,lifetime_sum,magnitude", "--scale=0.01"]
    first = measure(points, *options, "--threads=1")
    assert first == measure(points, *options, "--threads=5")
    assert first["ph_dimension"] != dimension(points, "--seed=1")


def test_magnitude():
    options = ["--measures=magnitude,positive_magnitude", "--scale=3"]
    line = np.sort(random.random(50))
    closed_form = 1 + np.tanh(3 * np.diff(line) / 2).sum()
    assert measure(line.repeat(2), *options)["magnitude"] == pytest.approx(closed_form, rel=1e-6)
    points = random.random((300, 3))
    weights = np.linalg.solve(np.exp(-3 * squareform(pdist(points))), np.ones(300))
    found = measure(points, *options)
    assert found["magnitude"] == pytest.approx(weights.sum(), rel=1e-5)
    assert found["positive_magnitude"] == pytest.approx(weights.clip(0).sum(), rel=1e-4)
    assert found["positive_magnitude"] > found["magnitude"]
