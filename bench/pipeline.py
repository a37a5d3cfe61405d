"""One run as the paper's authors did it: PyTorch, scikit-learn and giotto-ph.

It does phdim's work and no more: degree 0 only, and each distance matrix once.
"""

import gzip
import itertools
from pathlib import Path

import numpy as np
import torch
from gph import ripser_parallel
from sklearn.metrics import pairwise_distances
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from models import sample_losses


def california(folder: Path) -> TensorDataset:
    table = np.loadtxt(folder / "california" / "cal_housing.data", delimiter=",")
    longitude, latitude, age, rooms, bedrooms, people, households, income, value = table.T
    per_household = [column / households for column in (rooms, bedrooms, people)]
    inputs = np.column_stack([income, age, *per_household, people, latitude, longitude])
    train = np.random.default_rng(0).permutation(len(table))[: len(table) * 4 // 5]
    inputs = (inputs[train] - inputs[train].mean(0)) / inputs[train].std(0)
    return TensorDataset(torch.tensor(inputs).float(), torch.tensor(value[train] / 1e5).float())


def mnist(folder: Path) -> TensorDataset:
    def read(name: str, header: int) -> torch.Tensor:
        contents = gzip.decompress((folder / "mnist" / name).read_bytes())
        return torch.tensor(np.frombuffer(contents, np.uint8, offset=header))

    images = read("train-images-idx3-ubyte.gz", 16).reshape(-1, 784) / 255
    return TensorDataset((images - 0.1307) / 0.3081, read("train-labels-idx1-ubyte.gz", 8).long())


def ph_dimension(distances: np.ndarray) -> float:
    """The paper's estimator: one draw at each of 20 sizes."""
    random = np.random.default_rng(0)
    sizes = [len(distances) * step // 25 for step in range(5, 25)]
    sums = []
    for size in sizes:
        subset = random.choice(len(distances), size, replace=False)
        square = distances[np.ix_(subset, subset)]
        deaths = ripser_parallel(square, maxdim=0, metric="precomputed", n_threads=-1)["dgms"][0]
        sums.append(deaths[np.isfinite(deaths[:, 1]), 1].sum())
    return float(1 / (1 - np.polyfit(np.log(sizes), np.log(sums), 1)[0]))


class Training:
    """Plain SGD from a DataLoader."""

    def __init__(self, data, model, rate, batch):
        self.data, self.model = data, model
        self.optimizer = torch.optim.SGD(model.parameters(), lr=rate)
        loader = DataLoader(data, batch_size=batch, shuffle=True)
        self.batches = itertools.chain.from_iterable(itertools.repeat(loader))

    def take_steps(self, count):
        for inputs, targets in itertools.islice(self.batches, count):
            self.optimizer.zero_grad()
            sample_losses(self.model(inputs), targets).mean().backward()
            self.optimizer.step()

    def record(self, iterates):
        inputs, targets = self.data.tensors
        weights = torch.empty(iterates, sum(tensor.numel() for tensor in self.model.parameters()))
        losses = torch.empty(iterates, len(inputs))
        for iterate in range(iterates):
            self.take_steps(1)
            with torch.no_grad():
                weights[iterate] = nn.utils.parameters_to_vector(self.model.parameters())
                losses[iterate] = sample_losses(self.model(inputs), targets)
        return weights.numpy(), losses.numpy()


def distances_of(points, metric):
    # The Euclidean route is a matrix product, which uses every core by itself.
    return pairwise_distances(points, metric=metric, n_jobs=-1 if metric == "manhattan" else None)
