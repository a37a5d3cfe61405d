"""A real null: each small network is trained twice, and its measures come from the twin.

The twin knows the configuration and nothing else of the first run, so no measure of it can add.
"""

import numpy as np
import pandas as pd

HYPER = ["lr", "wd", "init_scale", "label_noise"]
MEASURES = ["weight_norm", "distance", "output_spread"]


@np.errstate(all="ignore")  # a few runs diverge, as in any search
def train(settings, random, steps=120):
    """One ReLU network for each row, all at once, by gradient descent on its own 24 samples."""
    lr, wd, scale, noise = (settings[name].to_numpy("f4")[:, None, None] for name in HYPER)

    def normal(*shape):
        return random.standard_normal((len(settings), *shape), dtype="f4")

    def samples(count):
        inputs = normal(count, 4)
        return inputs, np.sin(2 * inputs[..., :1]) + inputs[..., 1:2] / 2 + noise * normal(count, 1)

    (inputs, targets), (test_inputs, test_targets) = samples(24), samples(200)
    first, second = scale * normal(4, 16) / 2, scale * normal(16, 1) / 4
    start = first.copy()
    for _ in range(steps):
        hidden = np.maximum(inputs @ first, 0)
        errors = (hidden @ second - targets) / 24
        first -= lr * (inputs.mT @ ((errors @ second.mT) * (hidden > 0)) + wd * first)
        second -= lr * (hidden.mT @ errors + wd * second)
    outputs = np.maximum(inputs @ first, 0) @ second
    test_outputs = np.maximum(test_inputs @ first, 0) @ second
    train_loss = ((outputs - targets) ** 2).mean((1, 2))
    return settings.assign(
        train_loss=train_loss,
        gap=((test_outputs - test_targets) ** 2).mean((1, 2)) - train_loss,
        weight_norm=np.sqrt((first**2).sum((1, 2)) + (second**2).sum((1, 2))),
        distance=np.linalg.norm(first - start, axis=(1, 2)),
        output_spread=outputs.std((1, 2)),
    )


def with_twins(settings, random):
    return train(settings, random).assign(**train(settings, random)[MEASURES])


def search(random, runs=200):
    ranges = [(0.005, 0.2), (1e-4, 0.1), (0.2, 2), (0.05, 1)]
    columns = [np.exp(random.uniform(*np.log(ends), runs)) for ends in ranges]
    return with_twins(pd.DataFrame(dict(zip(HYPER, columns, strict=True))), random)


def grid(random):
    levels = [[0.01, 0.05, 0.2], [1e-4, 0.05], [0.3, 1.5], [0.1, 0.8], range(4)]
    settings = pd.MultiIndex.from_product(levels, names=[*HYPER, "seed"]).to_frame(index=False)
    return with_twins(settings, random)
