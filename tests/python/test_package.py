"""The Python package gives what the command line gives."""

import multiprocessing
import os
import signal
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import phdim
import support

POINTS = np.random.default_rng(0).integers(200, size=(300, 3))


def test_every_kind_of_array():
    expected = support.measure(POINTS)
    assert phdim.measure(POINTS) == expected
    wide = np.repeat(POINTS, 2, axis=1).astype("f4")
    for points in (
        POINTS.tolist(),
        pd.DataFrame(POINTS),
        pd.DataFrame(POINTS, dtype="Int64"),
        POINTS.astype(">f2"),
        wide[:, ::-2],
    ):
        assert phdim.ph_dimension(points).value == expected["ph_dimension"]["value"]
    assert "(ok)" in phdim.ph_dimension(POINTS)._repr_html_()


@pytest.mark.heavy
def test_pytorch_and_jax():
    import jax.numpy as jnp
    import torch

    tensor = torch.tensor(POINTS).float().requires_grad_()
    for points in (
        tensor,
        tensor.bfloat16(),
        tensor.half(),
        list(tensor),
        jnp.array(POINTS),
        jnp.array(POINTS, "bfloat16"),
    ):
        assert phdim.ph_dimension(points) == phdim.ph_dimension(POINTS)


def test_an_array_is_not_copied():
    points = np.random.default_rng(0).random((100, 20_000))[:, ::2]
    tracemalloc.start()
    phdim.ph_dimension(points)
    assert tracemalloc.get_traced_memory()[1] < points.nbytes / 20
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[1, 2], [3, np.nan]], {}, "row 2, column 2"),
        ([["a", "b"]], {}, "real numbers"),
        ([], {}, "one point a row"),
        (POINTS + 1j, {}, "complex"),
        (POINTS, {"metric": "manhatan"}, "nearest is 'manhattan'"),
        (POINTS, {"draws": 0}, "draws"),
        (POINTS, {"seed": -1}, "seed"),
        (POINTS, {"alpha": -1}, "alpha"),
    ],
)
def test_bad_input_is_a_value_error(points, options, message):
    with pytest.raises(ValueError, match=message):
        phdim.ph_dimension(points, **options)


def test_another_thread_runs_meanwhile_and_can_interrupt():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):  # left alone, this takes many minutes
        phdim.ph_dimension(np.random.default_rng(0).random((12_000, 2)), draws=1000, threads=1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_hang():
    expected = phdim.ph_dimension(POINTS, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(phdim.ph_dimension, [POINTS], {"threads": 2}).get(60) == expected


def test_scikit_learns_conventions():
    pipeline = clone(make_pipeline(StandardScaler(), phdim.PHDimension(draws=2)))
    pipeline.set_params(phdimension__metric="manhattan").fit(POINTS)
    expected = phdim.ph_dimension(StandardScaler().fit_transform(POINTS), "manhattan", draws=2)
    assert pipeline[-1].dimension_ == expected.value
    assert "PHDimension" in pipeline._repr_html_()


def test_an_audit_of_a_frame():
    frame = support.grid()
    expected = support.audit(frame)
    for table in (frame, frame.to_dict("records"), frame.set_index(["lr", "seed"]), "table.csv"):
        audit = phdim.audit(table, gap="gap", hyper=["lr", "batch_size"], permutations=199)
        assert audit.to_dict() == expected
    assert len(audit.findings) == len(expected["findings"])
    assert audit.verdicts.verdict[0] == "predictive" and "<table>" in audit._repr_html_()
    audit.save_report("mine.html")
    assert "The verdicts in full" in Path("mine.html").read_text()
    with pytest.raises(ValueError, match="nearest is 'lr'"):
        phdim.audit(frame, gap="gap", hyper="lrr")


def test_a_study():
    support.tiny_study()
    overrides = {"grid.seed": range(3), "run.learning_rate": np.float64(0.1)}
    assert phdim.dry_run("spec.toml", overrides)["runs"] == 3
    study = phdim.study("spec.toml", "out", overrides=overrides)
    assert list(study.results.seed) == [0, 1, 2] and len(study.audit.verdicts) == 5
    assert support.study("--set=grid.seed=0,1,2", "--set=run.lr=0.1")["trained"] == 0
