"""The paper's three models in PyTorch."""

import itertools

import torch
from torch import nn


def _linear_layers(*sizes):
    pairs = [(nn.Linear(*pair), nn.ReLU()) for pair in itertools.pairwise(sizes)]
    return [nn.Flatten(), *list(itertools.chain(*pairs))[:-1]]


def _convolution(inputs, outputs, kernel=3, stride=1, padding=1):
    return [nn.Conv2d(inputs, outputs, kernel, stride, padding), nn.ReLU()]


def make_model(name, shape, outputs, width):
    if name == "fcn":
        return nn.Sequential(*_linear_layers(torch.Size(shape).numel(), *[width] * 4, outputs))
    if name == "alexnet":
        return nn.Sequential(
            *_convolution(shape[0], width, 4, 2, 2),
            nn.MaxPool2d(3, 2),
            *_convolution(width, width, 5, 1, 2),
            nn.MaxPool2d(3, 2),
            *_convolution(width, width),
            *_convolution(width, width),
            *_convolution(width, width),
            nn.MaxPool2d(3, 2),
            *_linear_layers(width, 7 * width, 7 * width, outputs),
        )
    layers = _convolution(shape[0], width)
    for times, pool in [(1, 2), (2, 2), (4, 8)]:
        layers += [*_convolution(times * width, 2 * times * width), nn.MaxPool2d(pool)]
    return nn.Sequential(*layers, *_linear_layers(8 * width, outputs))


def sample_losses(outputs, targets):
    if targets.is_floating_point():
        return (outputs.squeeze(1) - targets).square()
    return nn.functional.cross_entropy(outputs, targets, reduction="none")
