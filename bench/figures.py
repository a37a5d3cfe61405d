"""Draws the figures of docs/replication.md from studies/results. Run it in the project's root."""

from matplotlib import rc_context

import phdim

DIM_1 = "ph_dimension_euclidean"
GRID = {"hyper": ["learning_rate", "batch_size"]}
WIDTH = {"hyper": "width", "sweep": "width"}
LABELS = {DIM_1: "Dim 1", "learning_rate": "rate", "batch_size": "batch"}

for name, table, options, kind, measure in [
    ("california", "paper-correlation-chd-fcn5", GRID, "scatter", DIM_1),
    ("mnist", "small-correlation-mnist-fcn5", GRID, "scatter", DIM_1),
    ("adversarial", "small-adversarial-mnist-fcn5", {"hyper": "init"}, "scatter", DIM_1),
    ("width-accuracy", "small-double-descent", WIDTH, "sweep", "test_accuracy"),
    ("width-dimension", "small-double-descent", WIDTH, "sweep", DIM_1),
]:
    audit = phdim.audit(f"studies/results/{table}.csv", "gap", **options)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "phdim"}):
        figure = audit.plot(kind, measure, labels=LABELS, width=4)
        figure.savefig(f"docs/figures/{name}.svg", metadata={"Date": None})
