"""Sets Dim 2 at `loss_tolerance = 0.01` beside that of every loss, on 34 real trajectories."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from timing import command

TOLERANCE = 0.01
CALIFORNIA = {"dataset": "california", "width": 100, "iterates": 1500}
MNIST = {"dataset": "mnist", "train_samples": 10_000, "width": 64, "iterates": 1500}
MNIST |= {"check_every": 1000, "max_steps": 30_000}
IMAGES = {"train_samples": 4200, "iterates": 400, "batch_size": 32, "check_every": 500}
ALEXNET = IMAGES | {"dataset": "cifar10", "model": "alexnet", "width": 12}
CNN = IMAGES | {"dataset": "cifar100", "model": "cnn", "width": 4}
ADVERSARIAL = MNIST | {"train_samples": 5000, "init": "adversarial", "batch_size": 64}

RUNS = [
    *[
        (f"FCN-{depth}, {name}", base | {"depth": depth, "learning_rate": rate, "batch_size": size})
        for name, base, grid in [
            (
                "California",
                CALIFORNIA,
                [(0.001, 32), (0.001, 200), (0.003, 99), (0.01, 32), (0.01, 200)],
            ),
            ("MNIST", MNIST, [(0.005, 32), (0.02, 121), (0.1, 32), (0.1, 256)]),
        ]
        for depth in (5, 7)
        for rate, size in grid
    ],
    *[
        ("adversarial FCN, MNIST", ADVERSARIAL | {"depth": depth, "learning_rate": rate})
        for depth in (5, 7)
        for rate in (0.03, 0.06)
    ],
    *[
        (
            "FCN stopped early, MNIST",
            MNIST | {"depth": depth, "learning_rate": rate, "max_steps": 500},
        )
        for depth in (5, 7)
        for rate in (0.005, 0.1)
    ],
    *[
        (name, base | {"learning_rate": rate, "max_steps": steps})
        for name, base in [("AlexNet, CIFAR-10", ALEXNET), ("CNN, CIFAR-100", CNN)]
        for rate in (0.01, 0.04)
        for steps in (1000, 5000)
    ],
]


def train(settings, data_dir):
    Path("settings.json").write_text(json.dumps(settings))
    command("phdim-train", "settings.json", "result.json", "--data-dir", data_dir)
    return json.loads(Path("result.json").read_text()), Path(
        "result.weights.safetensors"
    ).read_bytes()


def compare(settings, data_dir):
    every, weights = train(settings, data_dir)
    chosen, same_weights = train(settings | {"loss_tolerance": TOLERANCE}, data_dir)
    dim_1 = [run["measures"]["ph_dimension_euclidean"] for run in (every, chosen)]
    if weights != same_weights or dim_1[0] != dim_1[1]:
        raise AssertionError(f"the tolerance changed the weights of {settings}")
    truth, found = [run["measures"]["ph_dimension_loss"] for run in (every, chosen)]
    return [
        settings["learning_rate"],
        every["status"],
        chosen["losses_used"],
        f"{truth:.3f}" if truth else "none",
        f"{found / truth - 1:.2%}" if found and truth else "",
        f"{chosen['loss_choice_error']:.2%}",
        *[f"{run['seconds']['recording']:.1f}" for run in (every, chosen)],
    ]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data-dir", type=Path, required=True, help="as for bench/run")
folder = parser.parse_args().data_dir.resolve()
print("| run | rate | status | losses | Dim 2 | off by | stated | every loss, s | chosen, s |")
print("|---|--:|---|--:|--:|--:|--:|--:|--:|")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for seed, (title, run) in enumerate(RUNS):
        cells = compare(run | {"seed": seed}, folder)
        print("|", " | ".join(map(str, [title, *cells])), "|", flush=True)
