"""A trainer of one's own. `phdim study` starts it once for each run of study.toml."""

import torch

import phdim

run = phdim.Run()
settings = run.settings

torch.manual_seed(0)
inputs = torch.randn(1200, 10)
targets = inputs[:, :1].sin() + 0.3 * torch.randn(1200, 1)
train, test = slice(200), slice(200, None)

torch.manual_seed(settings["seed"])
model = torch.nn.Sequential(torch.nn.Linear(10, 32), torch.nn.Tanh(), torch.nn.Linear(32, 1))
optimizer = getattr(torch.optim, settings["optimizer"])(model.parameters(), lr=settings["lr"])


def losses(rows):
    return (model(inputs[rows]) - targets[rows]).square()


recorder = phdim.Recorder(iterates=settings["iterates"])
for _ in range(settings["steps"]):
    optimizer.zero_grad()
    losses(torch.randint(200, (32,))).mean().backward()
    optimizer.step()
    recorder.add(model, losses=losses(train))

run.finish(
    gap=abs(losses(test).mean() - losses(train).mean()),
    recorder=recorder,
    measures={"largest_weight": max(tensor.abs().max() for tensor in model.parameters())},
    train_loss=losses(train).mean(),
)
