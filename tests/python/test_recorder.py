import json
from pathlib import Path

import numpy as np
import pytest

import phdim
import support

random = np.random.default_rng(0)
WALK = random.normal(size=(300, 40)).astype("f4").cumsum(0)
LOSSES = (random.random(25) + 0.01 * random.normal(size=(300, 25)).cumsum(0)).astype("f4")


def recorded(weights, losses=None, **options):
    recorder = phdim.Recorder(**{"iterates": len(weights)} | options)
    for step, row in enumerate(weights):
        recorder.add(row, None if losses is None else losses[step])
    return recorder


def test_the_measures_are_those_of_the_latest_iterates():
    found = recorded(WALK, LOSSES, iterates=200).measures(phdim.measure_names())
    of_weights = phdim.measure(WALK[100:], phdim.measure_names(), scale=5)
    of_losses = phdim.measure(LOSSES[100:] / 25, phdim.measure_names(), "manhattan", scale=5)
    for suffix, expected in [("euclidean", of_weights), ("loss", of_losses)]:
        expected["ph_dimension"] = expected["ph_dimension"]["value"]
        for name in set(phdim.measure_names()) - {"step_size"}:
            assert found[f"{name}_{suffix}"] == pytest.approx(expected[name], rel=1e-5)
    assert (found["step_size"], found["sketched"]) == (of_weights["step_size"], False)


def test_lists_and_dicts_of_arrays():
    pieces = [{"b": [row[4:8].reshape(2, 2), row[8:]], "a": row[:4]} for row in WALK]
    batches = [[row[:16], row[16:]] for row in LOSSES]
    assert recorded(pieces, batches).measures() == recorded(WALK, LOSSES.tolist()).measures()


def test_a_bad_step_is_refused_and_the_earlier_ones_stay():
    recorder = recorded(WALK, LOSSES)
    before = recorder.measures()
    for weights, losses, message in [
        (WALK[0, 1:], LOSSES[0], "step 301: found 39 parameters"),
        (WALK[0] * np.nan, LOSSES[0], "step 301: parameter 1 is"),
        (WALK[0], LOSSES[0] + np.inf, "step 301: loss 1 is inf"),
        (WALK[0], None, "step 301: found 0 losses"),
    ]:
        with pytest.raises(ValueError, match=message):
            recorder.add(weights, losses)
    assert recorder.measures() == before


def test_a_recording_is_saved_and_reopened():
    recorder = recorded(WALK, LOSSES)
    recorder.save("walk.safetensors")
    found = phdim.open_recording("walk.safetensors").measures()
    assert found == recorder.measures()
    assert (
        support.answer("measure", "walk.safetensors")["ph_dimension_loss"]["value"]
        == found["ph_dimension_loss"]
    )


def test_weights_too_coarse_for_their_steps():
    found = recorded((1 + 1e-4 * WALK).astype("f2")).measures()
    assert (found["ph_dimension_euclidean"], found["ph_dimension_euclidean_status"]) == (
        None,
        "too_coarse",
    )
    assert recorded(1 + 1e-4 * WALK).measures()["ph_dimension_euclidean_status"] == "ok"


def test_the_sketch_of_a_real_trajectory():
    from safetensors.numpy import load_file

    settings = {"train_samples": 3000, "width": 32, "max_steps": 2000, "iterates": 1500}
    exact = support.train(dataset="fashion-mnist", batch_size=32, keep=["trajectory"], **settings)[
        "measures"
    ]
    kept = load_file("result.trajectory.safetensors")
    found = recorded(kept["weights"], kept["losses"], memory_budget="20MB").measures()
    assert (
        found["sketched"] and found["loss_subset"] and found["weight_norm"] == exact["weight_norm"]
    )
    for name in ("ph_dimension_euclidean", "ph_dimension_loss", "step_size"):
        assert found[name] == pytest.approx(exact[name], rel=0.02)


def moving_losses(steps, moves_from):
    """Of 6,000 samples, a few carry the movement, and from step `moves_from` on a few others."""
    stream = np.random.default_rng(1)
    sizes = stream.lognormal(sigma=2, size=(2, 6000))
    late = np.arange(steps)[:, None] >= moves_from
    changes = stream.normal(size=(steps, 6000)) * np.where(late, *sizes)
    return (100 * stream.random(6000) + 0.01 * changes.cumsum(0)).astype("f4")


@pytest.mark.parametrize(("steps", "moves_from"), [(100, 0), (300, 80)], ids=["once", "renewed"])
def test_a_weighted_subset_of_the_losses(steps, moves_from):
    losses = moving_losses(steps, moves_from)
    names = ["ph_dimension_loss", "lifetime_sum_loss"]
    exact = recorded(WALK[:steps], losses, iterates=100).measures(names)
    assert "lifetime_sum_loss_std_error" not in exact
    for seed in range(3):
        recorder = recorded(WALK[:steps], losses, iterates=100, memory_budget=1, seed=seed)
        found = recorder.measures(names)
        assert found["loss_subset"] and found["lifetime_sum_loss_std_error"] > 0
        for name, tolerance in zip(names, (0.01, 0.02), strict=True):
            assert found[name] == pytest.approx(exact[name], rel=tolerance)


def test_the_error_of_a_subset_is_given_and_kept():
    losses = moving_losses(100, moves_from=40)  # after the samples were chosen
    names = ["lifetime_sum_loss"]
    exact = recorded(WALK[:100], losses).measures(names)["lifetime_sum_loss"]
    recorders = [recorded(WALK[:100], losses, memory_budget=1, seed=seed) for seed in range(12)]
    found = [recorder.measures(names) for recorder in recorders]
    errors = [one["lifetime_sum_loss"] - exact for one in found]
    stated = [one["lifetime_sum_loss_std_error"] for one in found]
    assert 0.5 < np.linalg.norm(stated) / np.linalg.norm(errors) < 2

    settings = {"measures": names, "keep": ["distances", "trajectory"]}
    Path("settings.json").write_text(json.dumps(settings))
    phdim.Run(["settings.json", "result.json"]).finish(0, recorder=recorders[0])
    for kind in ("distances", "trajectory"):
        kept = phdim.open_recording(f"result.{kind}.safetensors").measures(names)
        assert kept["lifetime_sum_loss_std_error"] == pytest.approx(stated[0], rel=1e-4)


@pytest.mark.parametrize("budget", ["1GB", "1kB"])
def test_an_unchanged_iterate_is_no_step(budget):
    weights = np.tile(WALK, 30)
    expected = recorded(weights, LOSSES, memory_budget=budget).measures()
    repeated = [rows.repeat(4, axis=0) for rows in (weights, LOSSES)]
    found = recorded(*repeated, iterates=300, memory_budget=budget).measures()
    assert "900 iterates" in found.pop("recording_note") and found == expected


def test_losses_of_the_current_batch():
    batches = random.exponential(size=(300, 32)) * np.geomspace(2, 0.1, 300)[:, None]
    recorded(WALK, batches).save("batches.safetensors")
    found = phdim.open_recording("batches.safetensors").measures(["ph_dimension", "lifetime_sum"])
    assert found["ph_dimension_loss_status"] == "unrelated_losses"
    assert found["ph_dimension_loss"] is found["lifetime_sum_loss"] is None
    assert found["ph_dimension_euclidean_status"] == "ok"


def test_losses_with_noise_of_their_own():
    def status(losses):
        return recorded(WALK, losses).measures()["ph_dimension_loss_status"]

    assert status(LOSSES + 0.2 * random.normal(size=LOSSES.shape)) == "unrelated_losses"
    oscillating = LOSSES + 0.03 * (-1) ** np.arange(300)[:, None]
    assert status(oscillating) == "ok"


def test_losses_too_coarse_for_their_steps():
    def status(losses):
        return recorded(WALK, losses).measures()["ph_dimension_loss_status"]

    slow = LOSSES[0] + 0.02 * LOSSES
    assert (status(slow.astype("f2")), status(slow)) == ("too_coarse", "ok")
    assert status(LOSSES.astype("f2")) == "ok"


@pytest.mark.heavy
@pytest.mark.parametrize("kind", ["float32", "float16", "bfloat16"])
def test_a_module(kind):
    import torch

    model = torch.nn.Sequential(torch.nn.Conv2d(2, 3, 2), torch.nn.BatchNorm2d(3))
    model.to(getattr(torch, kind), memory_format=torch.channels_last)
    recorders = [phdim.Recorder(30) for _ in range(4)]
    for _ in range(30):
        model.apply(lambda layer: getattr(layer, "reset_parameters", list)())
        flat = torch.cat([tensor.flatten() for tensor in model.parameters()]).float()
        for recorder, form in zip(
            recorders, (flat, model, model.parameters(), model.state_dict()), strict=True
        ):
            recorder.add(form)
    steps = [recorder.measures()["step_size"] for recorder in recorders]
    assert steps == pytest.approx([steps[0]] * 4) and steps[0] > 0


def test_slips_in_recording():
    with pytest.raises(ValueError, match="reduction"):
        phdim.Recorder().add(WALK[0], LOSSES[0].mean())
    with pytest.warns(UserWarning, match="only 300 of 5000"):
        found = recorded(WALK, iterates=5000).measures("lifetime_sum_loss")
    assert found["lifetime_sum_loss_reason"] == "no losses were recorded"


@pytest.mark.heavy
def test_a_state_dict_with_tied_weights_and_integer_buffers():
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Linear(4, 4))
    model[1].weight = model[0].weight
    model.register_buffer("position_ids", torch.arange(512))
    norm = torch.nn.utils.parameters_to_vector(model.parameters()).norm().item()
    for form in (model.state_dict(), model.named_parameters()):
        assert recorded([form]).measures()["weight_norm"] == pytest.approx(norm)
