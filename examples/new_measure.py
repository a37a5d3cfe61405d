"""Is a new measure better than the known ones? Trains 72 small networks, and audits it."""

import copy
import itertools

import pandas as pd
import torch
from torch import nn

import phdim

KNOWN = ["distance_from_init", "log_path_norm_over_margin", "mixup_error", "fisher_rao_norm"]

torch.manual_seed(0)
inputs = torch.randn(5200, 12)
classes = (inputs[:, :3] + 0.3 * torch.randn(5200, 3)).argmax(1)
train, test = (inputs[:200], classes[:200]), (inputs[200:], classes[200:])


def active_share(model):
    """The new measure: the share of hidden units that a training sample turns on."""
    return (model[0](train[0]) > 0).float().mean().item()


def error(model, data):
    return (model(data[0]).argmax(1) != data[1]).float().mean().item()


rows = []
grid = itertools.product([0.003, 0.01, 0.03], [16, 64], [0, 0.003, 0.01], range(4))
for index, (lr, width, decay, seed) in enumerate(grid):
    torch.manual_seed(index)
    model = nn.Sequential(nn.Linear(12, width), nn.ReLU(), nn.Linear(width, 3))
    initial = copy.deepcopy(model)
    optimizer = torch.optim.Adam(model.parameters(), lr, weight_decay=decay)
    for _ in range(200):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(train[0]), train[1])
        loss.backward()
        optimizer.step()
    settings = {"lr": lr, "width": width, "weight_decay": decay, "seed": seed}
    scores = {"gap": error(model, test) - error(model, train), "train_loss": loss.item()}
    known = phdim.measure_model(model, train, initial=initial, measures=KNOWN)
    rows.append({**settings, **scores, "active_share": active_share(model), **known})

audit = phdim.audit(
    pd.DataFrame(rows), gap="gap", hyper=["lr", "width", "weight_decay"], versus="active_share"
)
print(audit)
audit.save_report("report.html")
