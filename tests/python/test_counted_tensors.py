"""A model's weights are the same in whatever form it comes, and never a part of them."""

import sys
from pathlib import Path

import numpy as np
import pytest

import phdim
from support import answer, run

WALK = np.random.default_rng(0).normal(size=(60, 3000)).astype("f4").cumsum(0)


def measures(iterates, **options):
    recorder = phdim.Recorder(len(iterates), **options)
    for iterate in iterates:
        recorder.add(iterate)
    return recorder.measures()


@pytest.mark.heavy
@pytest.mark.parametrize("masked", [-1e4, -np.inf])
def test_a_module_its_state_dict_and_its_folder_agree(masked):
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    model = torch.nn.Sequential(*(torch.nn.Linear(8, 8) for _ in range(3)), torch.nn.BatchNorm1d(8))
    model[0].requires_grad_(False)
    model[2].weight = model[1].weight
    model.register_buffer("mask", torch.full((8, 8), masked).triu(1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    module, state, listed = (phdim.Recorder(30) for _ in range(3))
    Path("run").mkdir()
    for step in range(30):
        optimizer.zero_grad()
        (model(torch.randn(16, 8)).relu() - 1).square().mean().backward()
        optimizer.step()
        module.add(model)
        state.add(model.state_dict())
        listed.add(model.parameters())
        copies = {name: tensor.clone() for name, tensor in model.state_dict().items()}
        save_file(copies, f"run/{step}.safetensors")
    trained = [tensor for tensor in model.parameters() if tensor.requires_grad]
    norm = torch.nn.utils.parameters_to_vector(trained).norm().item()
    folder = answer("measure", "run")
    for found in (module.measures(), state.measures(), listed.measures(), folder):
        assert found["weight_norm"] == pytest.approx(norm)
        assert found["step_size"] == pytest.approx(folder["step_size"])
        note = found.get("recording_note") or found["notes"][-1]
        assert "Counted: 96 parameters in 5 tensors" in note
    assert "0.weight" in state.measures()["recording_note"] and folder["coordinates"] == 96


@pytest.mark.parametrize("budget", ["1GB", "1kB"])
def test_each_tensors_rounding_is_judged(budget):
    def status(iterates):
        return measures(iterates, memory_budget=budget)["ph_dimension_euclidean_status"]

    fine = 1 + 3e-4 * WALK
    half = fine.astype("f2")
    assert status([{"body": half[at], "norm": fine[at, :9]} for at in range(60)]) == "too_coarse"
    assert status(np.c_[half, fine[:, :9]]) == "too_coarse"
    # A frozen body adds no noise, however it is rounded.
    assert status([{"body": half[0], "adapter": fine[at, :99]} for at in range(60)]) == "ok"


def test_complex_weights_are_pairs_of_reals():
    assert measures([{"a": row.view("c8")} for row in WALK]) == measures(WALK)


@pytest.mark.heavy
def test_complex_tensors_and_tensors_without_an_address():
    import torch

    class Lazy(torch.Tensor):
        def data_ptr(self):
            return 0

    rows = torch.tensor(WALK)
    expected = measures(WALK)
    assert measures([[part.as_subclass(Lazy) for part in row.chunk(3)] for row in rows]) == expected
    states = [{"a": row[:1000], "b": torch.view_as_complex(row[1000:].view(-1, 2))} for row in rows]
    assert measures(states) == expected
    with pytest.raises(ValueError, match="meta device"):
        phdim.Recorder().add(torch.nn.Linear(2, 2, device="meta"))


SHARDED = """
import os, torch, phdim, pytest
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_model_state_dict
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FullyShardedDataParallel as FSDP, fully_shard
from torch.distributed.tensor import distribute_module

def model():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(6, 6), torch.nn.Linear(6, 6))

def norm(form):
    recorder = phdim.Recorder(1)
    recorder.add(form)
    return recorder.measures()["weight_norm"]

whole = pytest.approx(torch.nn.utils.parameters_to_vector(model().parameters()).norm().item())
child = os.fork()
torch.distributed.init_process_group(
    "gloo", f"file://{os.getcwd()}/store", rank=int(child == 0), world_size=2
)
mesh = init_device_mesh("cpu", (2,))
cpu = torch.device("cpu")
wrapped = [FSDP(model(), device_id=cpu, use_orig_params=flag) for flag in (False, True)]
for sharded in (*wrapped, fully_shard(model(), mesh=mesh)):
    for form in (sharded, list(sharded.parameters())):
        with pytest.raises(ValueError, match="is sharded"):
            norm(form)
    gathered = get_model_state_dict(sharded, options=StateDictOptions(full_state_dict=True))
    assert norm(gathered) == whole
for sharded in wrapped:
    with FSDP.summon_full_params(sharded):
        assert norm(sharded) == whole
assert norm(distribute_module(model(), mesh)) == whole
torch.distributed.barrier()
os._exit(os.waitpid(child, 0)[1] != 0 if child else 0)
"""


@pytest.mark.heavy
def test_a_sharded_model_is_whole_or_refused(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    run(sys.executable, "-c", SHARDED, timeout=120)
