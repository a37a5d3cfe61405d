"""Fine-tunes a pretrained ResNet-18 on scikit-learn's digits.

Its 11 million weights exceed the recorder's memory budget, so they are sketched. This needs
`pip install timm scikit-learn`.
"""

import timm
import torch
from sklearn.datasets import load_digits

import phdim

STEPS = 100  # enough to show the way; the paper records 5,000 after convergence

torch.manual_seed(0)
digits = load_digits()
images = torch.tensor(digits.images / 8 - 1).float()[:, None].repeat(1, 3, 2, 2)
labels = torch.tensor(digits.target)
model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True, num_classes=10)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
loss_of = torch.nn.CrossEntropyLoss(reduction="none")

recorder = phdim.Recorder(iterates=STEPS, memory_budget="1GB", train_samples=len(images))
for _ in range(STEPS):
    batch = torch.randint(len(images), (16,))
    optimizer.zero_grad()
    loss_of(model.train()(images[batch]), labels[batch]).mean().backward()
    optimizer.step()
    with torch.no_grad():  # eval(), so that a sample's loss does not depend on its batch
        recorder.add(model, losses=loss_of(model.eval()(images[:32]), labels[:32]))

recorder.save("resnet18.safetensors")  # for phdim.open_recording, or `phdim measure`
for name, value in recorder.measures().items():
    print(f"{name:36}{value}")
