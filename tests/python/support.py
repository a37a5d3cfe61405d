"""What the tests share. They run the `phdim` that is first on PATH."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [str(word) for word in arguments], capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def answer(*arguments, **options):
    def refuse(constant):
        raise AssertionError(f"the JSON holds {constant}")

    return json.loads(run("phdim", *arguments, "--json", **options).stdout, parse_constant=refuse)


def refusal(*arguments, **options):
    return run("phdim", *arguments, status=2, **options).stderr


def measure(points, *options):
    np.save("points.npy", points)
    return answer("measure", "points.npy", *options)


def audit(frame, *options, hyper="lr,batch_size", permutations=199):
    frame.to_csv("table.csv", index=False)
    return answer(
        "audit",
        "table.csv",
        "--gap=gap",
        "--hyper",
        hyper,
        "--permutations",
        permutations,
        *options,
    )


def finding(result, measure, statistic, group=""):
    (found,) = [
        row
        for row in result["findings"]
        if (row["measure"], row["statistic"], row["group"]) == (measure, statistic, group)
    ]
    return found


def verdicts(result, key="verdict"):
    return {row["measure"]: row[key] for row in result["verdicts"] if not row["group"]}


def grid(rates=4, batches=(32, 64, 128), seeds=5, seed=0):
    """The gap is curved in the rate. `linked` shares its noise, and `echo` only the curve."""
    random = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product(
        [np.geomspace(0.001, 0.1, rates).round(6), batches, range(seeds)],
        names=["lr", "batch_size", "seed"],
    ).to_frame(index=False)
    curve = np.log(frame.lr / frame.batch_size) ** 2 / 10
    noise = random.normal(size=(4, len(frame)))
    return frame.assign(
        gap=curve + noise[0],
        linked=curve + noise[0] + 0.4 * noise[1],
        echo=curve + noise[2],
        noise=noise[3],
    ).round(6)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def limited(kind, amount):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(kind, (amount, amount))


def own_data(name="data", shape=(6,), classes=3, samples=60):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(samples, *shape)).astype(np.float32)
    signal = inputs.reshape(samples, -1)[:, : classes or 1]
    Path(name).mkdir()
    np.save(f"{name}/x.npy", inputs)
    np.save(f"{name}/y.npy", signal.argmax(1) if classes else signal[:, 0] + 0.5)


TINY_STUDY = """
[run]
dataset = "./data"
width = 12
depth = 3
batch_size = 16
check_every = 100
max_steps = 1500
iterates = 60

[grid]
learning_rate = [0.1, 0.2]
seed = [0, 1]

[audit]
permutations = 199
"""


def tiny_study():
    own_data()
    Path("spec.toml").write_text(TINY_STUDY)


def script_study(body, grid="x = [1, 2]\nseed = [0, 1]"):
    """A study whose trainer runs `body`, and notes each start in starts.txt."""
    Path("train.py").write_text(
        "import json, os, sys, time\n"
        "settings = json.load(open(sys.argv[1]))\n"
        "x, seed = settings['x'], settings.get('seed', 0)\n"
        "print(x, seed, file=open('starts.txt', 'a'), flush=True)\n"
        "result = {'status': 'ok', 'gap': seed / 7, 'measures': {'m': seed + len(str(x))}}\n"
        f"{body}\n"
        "json.dump(result, open(sys.argv[2], 'w'))\n"
    )
    command = json.dumps([sys.executable, "-S", "train.py"])
    Path("spec.toml").write_text(f"command = {command}\n[grid]\n{grid}\n")


def study(*options, out="out", spec="spec.toml", **more):
    return answer("study", spec, "--out", out, *options, **more)


def results(out="out"):
    return pd.read_csv(f"{out}/results.csv")


def train(status=0, **settings):
    """One run of phdim-train, which leaves result.*.safetensors."""
    Path("settings.json").write_text(json.dumps(settings))
    done = run("phdim-train", "settings.json", "result.json", status=status)
    return json.loads(Path("result.json").read_text()) if status == 0 else done.stderr
