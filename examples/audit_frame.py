"""Audits two measures of one's own, on a pandas frame of ridge regressions."""

import itertools

import numpy as np
import pandas as pd

import phdim

rows = []
for index, (samples, penalty, seed) in enumerate(
    itertools.product([30, 45, 60, 90], [0.1, 1, 10], range(10))
):
    random = np.random.default_rng(index)
    inputs = random.normal(size=(samples, 20))
    targets = inputs.mean(axis=1) + random.normal(size=samples)
    weights = np.linalg.solve(inputs.T @ inputs + penalty * np.eye(20), inputs.T @ targets)
    rows.append(
        {
            "samples": samples,
            "penalty": penalty,
            "seed": seed,
            "train_loss": np.mean((inputs @ weights - targets) ** 2),
            "test_loss": 1 + np.sum((weights - 1 / 20) ** 2),
            "weight_norm": np.linalg.norm(weights),
            "weights_per_sample": 20 / samples,
        }
    )

audit = phdim.audit(
    pd.DataFrame(rows), gap=["train_loss", "test_loss"], hyper=["samples", "penalty"]
)
print(audit)
audit.save_report("report.html")
