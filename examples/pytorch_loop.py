"""A plain PyTorch loop. The three lines that name `recorder` give every measure."""

import torch

import phdim

torch.manual_seed(0)
inputs = torch.randn(512, 10)
labels = (inputs[:, 0] * inputs[:, 1] > 0).long()
model = torch.nn.Sequential(torch.nn.Linear(10, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
loss_of = torch.nn.CrossEntropyLoss(reduction="none")

recorder = phdim.Recorder(iterates=1000)  # keeps the last 1,000 steps
for _ in range(3000):
    batch = torch.randint(len(inputs), (32,))
    optimizer.zero_grad()
    loss_of(model(inputs[batch]), labels[batch]).mean().backward()
    optimizer.step()
    with torch.no_grad():
        recorder.add(model, losses=loss_of(model(inputs), labels))  # the same samples each time

for name, value in recorder.measures(phdim.measure_names()).items():
    print(f"{name:36}{value}")
