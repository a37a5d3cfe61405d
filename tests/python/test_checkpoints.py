"""`phdim measure` on a folder of checkpoints."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from support import answer, measure, refusal

PATH = np.random.default_rng(0).normal(size=(40, 10)).astype("f4").cumsum(0)


def save_line(names):
    """Checkpoints a distance of 1 apart, in the order of `names`."""
    for place, name in enumerate(names):
        np.save(f"{name}.npy", np.float64([place, 0.3]))


def test_checkpoints_are_read_in_natural_order():
    for folder in ("npy", "tensors"):
        Path(folder).mkdir()
    for step, weights in enumerate(PATH):
        np.save(f"npy/step-{step}.npy", weights)
        tensors = {"a": weights[:4], "b": weights[4:], "bn.running_mean": weights * 9}
        save_file(tensors, f"tensors/step-{step}.safetensors")
    for folder in ("npy", "tensors"):
        found = answer("measure", folder)
        assert found["ph_dimension"] == measure(PATH)["ph_dimension"]
        assert found["step_size"] == pytest.approx(
            np.linalg.norm(np.diff(PATH, axis=0), axis=1).mean()
        )
        assert found["weight_norm"] == pytest.approx(np.linalg.norm(PATH[-1]))
    np.save("npy/step-40.npy", PATH[0, :9])
    assert "step-40.npy" in refusal("measure", "npy")


def test_checkpoints_whose_names_sort_against_their_steps():
    save_line(["loss0.3-step0", "loss0.2-step1", "loss0.1-step2"])
    assert "put the step first" in refusal("measure", ".")


@pytest.mark.parametrize("layout", ["run/checkpoint-{}/model", "run/step-{}"])
def test_sharded_checkpoints_among_whole_ones(layout):
    for step, weights in enumerate(PATH):
        stem = layout.format(10 * step)
        Path(stem).parent.mkdir(parents=True, exist_ok=True)
        if step % 3:
            save_file({"a": weights[:4], "b": weights[4:]}, f"{stem}.safetensors")
        else:
            save_file({"b": weights[4:]}, f"{stem}-00001-of-00002.safetensors")
            save_file({"a": weights[:4]}, f"{stem}-00002-of-00002.safetensors")
    assert answer("measure", "run")["ph_dimension"] == measure(PATH)["ph_dimension"]
    Path(f"{layout.format(30)}-00002-of-00002.safetensors").unlink()
    assert "found 1 file of this checkpoint, expected 2" in refusal("measure", "run")


def test_a_checkpoint_in_another_format_is_not_passed_over():
    for step in range(4):
        Path(f"checkpoint-{step}").mkdir()
        save_file({"a": PATH[step]}, f"checkpoint-{step}/model.safetensors")
    Path("logs").mkdir()
    assert answer("measure", ".")["points"] == 4
    Path("checkpoint-3/model.safetensors").rename("checkpoint-3/pytorch_model.bin")
    assert "'checkpoint-3' holds no model.safetensors" in refusal("measure", ".")


@pytest.mark.parametrize(
    "names",
    [
        [f"epoch-{quarter / 4}" for quarter in range(8)],
        [f"epoch-{third / 3:.2f}" for third in range(8)],
        [f"epoch={step // 3}-step={step * 50}" for step in range(8)],
        [f"epoch{step // 3}-step{step % 3}" for step in range(8)],
        [f"resnet18-lr1e-3-{step * 5}-loss{1 / (1 + step):.3f}" for step in range(8)],
    ],
    ids=lambda names: names[1],
)
def test_names_that_give_an_even_order(names):
    save_line(names)
    found = answer("measure", ".")
    assert (found["points"], found["step_size"]) == (8, 1)


def test_uneven_steps():
    save_line(f"step-{step}" for step in (40, 100, 200, 300, 400, 437))
    found = answer("measure", ".")
    assert found["points"] == 4 and "'step-437.npy' is left out" in found["notes"][1]
    np.save("step-250.npy", [0.0, 0.0])
    assert "need even steps" in refusal("measure", ".")
