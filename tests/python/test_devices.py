"""GPUs, as far as they can be tested on a machine that has none."""

import os
import resource
from pathlib import Path

import pytest

from support import (
    answer,
    limited,
    own_data,
    refusal,
    results,
    script_study,
    study,
    tiny_study,
    train,
)

NOTE_THE_GPUS = "result['gpu'] = '>' + os.environ.get('CUDA_VISIBLE_DEVICES', 'all')\n"
# Ends only if so many runs go at once.
MEET = """
for _ in range(6000):
    if len(open('starts.txt').readlines()) >= {}: break
    time.sleep(0.01)
else: sys.exit('alone')
"""


def gpus_of_the_runs():
    return [names[1:] for names in results().gpu]


@pytest.mark.parametrize(
    ("visible", "options", "expected"),
    [
        ("3,5", [], ["3", "5"]),
        ("0", ["--set=gpus=0", "--jobs=2"], ["", ""]),
        ("3,5", ["--set=gpus=0.5"], ["3", "5", "3", "5"]),
        ("0,1,2,3,4", ["--set=gpus=2"], ["0,1", "2,3"]),
        ("0,2,-1,1", ["--set=gpus=0.5"], ["0", "2", "0", "2"]),
    ],
)
def test_runs_get_the_gpus_that_the_spec_asks_for(monkeypatch, visible, options, expected):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    script_study(NOTE_THE_GPUS + MEET.format(len(expected)))
    study(*options)
    assert gpus_of_the_runs()[: len(expected)] == expected


def test_a_gpu_is_never_given_more_than_it_holds(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    script_study("os.mkdir('busy'); time.sleep(0.05); os.rmdir('busy')")
    assert study("--set=gpus=1", "--jobs=4")["failed"] == 0
    assert "a run needs 2" in refusal("study", "spec.toml", "--out=out", "--set=gpus=2")
    assert "found 1.5" in refusal("study", "spec.toml", "--out=out", "--set=gpus=1.5")


def test_without_the_variable_nvidia_smi_names_the_gpus(monkeypatch):
    listing = """GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aa)
GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-bb)
  MIG 3g.20gb     Device  0: (UUID: MIG-cc)
  MIG 3g.20gb     Device  1: (UUID: MIG-dd)"""
    Path("nvidia-smi").write_text(f"#!/bin/sh\necho '{listing}'\n")
    Path("nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    script_study(NOTE_THE_GPUS)
    study("--set=gpus=1")
    assert gpus_of_the_runs()[:3] == ["GPU-aa", "MIG-cc", "MIG-dd"]


def test_a_job_that_was_given_a_gpu_does_not_fall_back_to_the_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    tiny_study()
    assert "a run needs 1" in refusal("study", "spec.toml", "--out=out", "--set=gpus=1")
    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    settings = {"dataset": "./data", "max_steps": 0, "iterates": 9}
    assert "this Slurm job was given one" in train(**settings, status=2)
    assert train(**settings, device="cpu")["versions"]["cudnn_deterministic"]


@pytest.mark.parametrize("option", ["run.device=cuda", "gpus=0.5", "slurm.gres=gpu:1"])
def test_a_dry_run_allows_host_memory_for_cuda(option):
    plain = answer("study", "quickstart", "--dry-run")
    with_gpu = answer("study", "quickstart", "--dry-run", "--set", option)["memory_bytes"]
    assert with_gpu == plain["memory_bytes_with_cuda"] > plain["memory_bytes"] + 2e9


@pytest.mark.large
def test_an_error_of_libtorch_gives_its_message():
    own_data(samples=30_000)
    wide = "depth = 2\nwidth = 60000\nbatch_size = 24000"  # a batch's activations take 5.8 GB
    Path("spec.toml").write_text(f'[run]\ndataset = "./data"\n{wide}')
    study(status=1, preexec_fn=limited(resource.RLIMIT_AS, 3 << 30))
    assert "allocate memory" in results().reason[0]
