"""Prints the tables of docs/audit.md: the level, power and coverage of the audit's answers."""

import io
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pingouin

import phdim
import twins

TABLES = {
    "exports": 2000,
    "grids": 2000,
    "measures": 2000,
    "power": 2000,
    "search power": 200,
    "small searches": 2000,
    "searches": 400,
    "single grids": 1000,
    "large searches": 10,
}


def pingouin_rejects(frame, measure, hyper):
    held = [*hyper, *frame.columns.intersection(["train_loss", "steps"])]
    with warnings.catch_warnings(action="ignore"):
        test = pingouin.partial_corr(frame, measure, "gap", held, method="spearman")
    return test.iloc[0, -1] <= 0.05


def simulate(part):
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(["phdim-level", str(TABLES[part]), part, folder])
        for line in map(json.loads, output.splitlines()):
            texts = Path(line.pop("tables")).read_text().strip().split("\n\n")
            frames = (pd.read_csv(io.StringIO(text)) for text in texts)
            peer = np.mean([pingouin_rejects(frame, "measure", line["hyper"]) for frame in frames])
            yield line | {"pingouin": peer}


def real_null(tables=200):
    for design, draw in [("24 × 4 seeds", twins.grid), ("200 × 4", twins.search)]:
        frames = [draw(np.random.default_rng(seed)) for seed in range(1000, 1000 + tables)]
        for baselines in (False, True):
            ours, theirs = [], []
            for index, whole in enumerate(frames):
                frame = whole if baselines else whole.drop(columns="train_loss")
                measure = twins.MEASURES[index % len(twins.MEASURES)]
                found = phdim.audit(frame, "gap", twins.HYPER, measures=measure, permutations=199)
                ours.append(found.verdicts.adds[0] == "yes")
                theirs.append(pingouin_rejects(frame, measure, twins.HYPER))
            yield {"part": "twins", "design": design, "baselines": baselines, "kind": "twins"} | {
                "adds": np.mean(ours),
                "pingouin": np.mean(theirs),
            }


def print_table(title, frame):
    print(f"\n{title}\n\n{(100 * frame).round(1).to_string()}", flush=True)


def summarise(part, lines):
    frame = pd.json_normalize(lines).set_index(["design", "kind", "baselines"])
    if "paper" in frame:
        frame[["straight line", "CMI"]] = frame.pop("paper").tolist()
    shown = frame.filter(regex="^(adds|little|refused|pingouin|straight line|CMI|words.*)$")
    print_table(f"{part}: percent of tables", shown)
    covered = frame.filter(regex="^cover")
    if covered.size:
        print_table(f"{part}: coverage", covered.groupby("design").agg(["mean", "min"]).T)


if __name__ == "__main__":
    for part in sys.argv[1:] or [*TABLES, "twins"]:
        summarise(part, list(real_null() if part == "twins" else simulate(part)))
