"""Times phdim beside its peers, checks that their answers agree, and prints a Markdown table."""

import argparse
import os
import tempfile
from pathlib import Path

import audits
import baselines
import clouds
import runs
from timing import peak

PARTS = {
    part.__name__: part
    for part in (
        runs.california,
        runs.mnist,
        runs.mnist_weights,
        runs.cnn,
        runs.short_run,
        runs.models,
        clouds.shapes,
        clouds.small,
        clouds.large,
        clouds.recorder,
        baselines.power_laws,
        baselines.hessians,
        baselines.pacbayes,
        baselines.model_costs,
        audits.permutations,
        audits.audits,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
parser.add_argument(
    "--data-dir", type=Path, required=True, help="holds california/, mnist/, cifar10/ and cifar100/"
)
arguments = parser.parse_args()
data_dir = arguments.data_dir.resolve()

print(f"The float32 peak of the cores is {peak() / 1e9:.0f} GFLOP/s.\n")
print("| work | peer | peer, s | phdim, s | ratio | |\n|---|---|--:|--:|--:|---|")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for name in arguments.parts or PARTS:
        PARTS[name](data_dir)
