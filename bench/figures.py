"""Draws the figures of the replication and the leaderboard. Run it in the project's root."""

import pandas as pd
from matplotlib import rc_context

import phdim

DIM_1 = "ph_dimension_euclidean"
GRID = {"hyper": ["learning_rate", "batch_size"]}
WIDTH = {"hyper": "width", "sweep": "width"}
LABELS = {DIM_1: "Dim 1", "learning_rate": "rate", "batch_size": "batch"}


def save(name, audit, *what, **options):
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "phdim"}):
        audit.plot(*what, **options).savefig(f"docs/figures/{name}.svg", metadata={"Date": None})


for name, table, options, kind, measure in [
    ("california", "paper-correlation-chd-fcn5", GRID, "scatter", DIM_1),
    ("mnist", "small-correlation-mnist-fcn5", GRID, "scatter", DIM_1),
    ("adversarial", "small-adversarial-mnist-fcn5", {"hyper": "init"}, "scatter", DIM_1),
    ("width-accuracy", "small-double-descent", WIDTH, "sweep", "test_accuracy"),
    ("width-dimension", "small-double-descent", WIDTH, "sweep", DIM_1),
]:
    audit = phdim.audit(f"studies/results/{table}.csv", "gap", **options)
    save(name, audit, kind, measure, labels=LABELS, width=4)

runs = pd.read_csv("studies/results/small-leaderboard.csv")
measured = runs.loc[:, DIM_1:"hessian_trace"].filter(regex="(?<!_std_error)(?<!_status)$")
leaderboard = phdim.audit(runs, "gap", hyper=list(runs.loc[:, :"dropout"]), measures=list(measured))
save("leaderboard", leaderboard, "ranking", labels={DIM_1: "Dim 1", "ph_dimension_loss": "Dim 2"})
