"""The measures of a trained model, beside WeightWatcher, PyHessian and plain bisection."""

import copy
import functools
import logging
import math
import warnings
from unittest import mock

import numpy as np
import timm
import torch
from threadpoolctl import threadpool_limits
from torch import nn
from torch.utils.data import TensorDataset

import phdim
import pipeline
from models import make_model
from phdim._model.adapter import Adapter
from timing import require_agreement, row, timed

GROUPS = {
    "norms and distances": ["stable_rank_sum", "distance_from_init"],
    "power laws": ["power_law_alpha"],
    "margins, entropy, calibration, paths": ["log_path_norm_over_margin", "output_entropy"],
    "mixup, input margin, Fisher-Rao": ["mixup_error", "input_margin", "fisher_rao_norm"],
    "PAC-Bayes, both σ": ["pacbayes_flatness", "pacbayes_magnitude_flatness"],
    "mean sharpness": ["adaptive_sharpness_mean"],
    "worst sharpness": ["adaptive_sharpness_worst"],
    "gradient noise": ["gradient_noise"],
    "top eigenvalue": ["hessian_top_eigenvalue"],
    "trace": ["hessian_trace"],
}


def pretrained(**options):
    return timm.create_model("resnet18.a1_in1k", pretrained=True, **options)


@functools.cache
def resnet(data_dir):
    """ResNet-18, fine-tuned on 1,024 CIFAR-10 images."""
    torch.manual_seed(0)
    path = next((data_dir / "cifar10").rglob("data_batch_1.bin"))
    records = torch.from_numpy(np.fromfile(path, np.uint8).reshape(-1, 3073)[:1024])
    data = (records[:, 1:].reshape(-1, 3, 32, 32) / 255 - 0.47) / 0.25, records[:, 0].long()
    model = pretrained(num_classes=10)
    initial = copy.deepcopy(model)
    pipeline.Training(TensorDataset(*data), model, 0.05, 128).take_steps(120)
    return model.eval(), data, initial


@functools.cache
def fcn(data_dir):
    """FCN-5, trained on 2,048 MNIST digits."""
    torch.manual_seed(0)
    data = pipeline.mnist(data_dir)[:2048]
    model = make_model("fcn", (784,), 10, 200)
    pipeline.Training(TensorDataset(*data), model, 0.05, 128).take_steps(1000)
    return model.eval(), data, None


def measured(trained, name):
    """phdim's time, its value and its relative error."""
    seconds, found = timed(phdim.measure_model, *trained[:2], measures=name)
    return seconds, found[name], found[f"{name}_std_error"] / found[name]


def power_laws(_):
    import weightwatcher

    logging.disable(logging.WARNING)
    model = pretrained()
    with threadpool_limits(1):
        theirs, layers = timed(lambda: weightwatcher.WeightWatcher(model).analyze(), repeats=3)
        ours, _ = timed(
            phdim.measure_model, model, measures="power_law_alpha", threads=1, repeats=3
        )
    # WeightWatcher does not fold batch norm.
    unfolded = nn.ParameterList(model.parameters())
    alpha = phdim.measure_model(unfolded, measures="power_law_alpha")["power_law_alpha"]
    require_agreement("α", alpha, layers.alpha.mean(), 1e-4)
    row("ResNet-18: `power_law_alpha`, one thread", "WeightWatcher", theirs, ours)


def power_steps(peer, truth):
    """The products that PyHessian's power iteration needs to come within 1% of the truth."""
    from pyhessian.utils import group_product, hessian_vector_product, normalization

    vector = normalization([torch.randn_like(own) for own in peer.params])
    for steps in range(1, 200):
        product = hessian_vector_product(peer.gradsH, peer.params, vector)
        if abs(group_product(product, vector).item() - truth) <= 0.01 * truth:
            return steps
        vector = normalization(product)
    raise AssertionError(f"PyHessian never comes near {truth}")


def hessians(data_dir):
    """PyHessian gets all samples as one batch, which is its fastest way."""
    import pyhessian

    warnings.simplefilter("ignore")
    for title, trained in [("FCN-5", fcn(data_dir)), ("ResNet-18", resnet(data_dir))]:
        model, data, _ = trained
        start, peer = timed(
            pyhessian.hessian, copy.deepcopy(model), nn.CrossEntropyLoss(), data, cuda=False
        )
        ours, top, _ = measured(trained, "hessian_top_eigenvalue")
        theirs, steps = timed(power_steps, peer, top)
        row(f"{title}: top eigenvalue to 1%", "PyHessian", start + theirs, ours, f"{steps} steps")

        ours, trace, error = measured(trained, "hessian_trace")
        seconds, probes = timed(lambda peer=peer: [peer.trace(tol=math.inf)[0] for _ in range(16)])
        spread = np.std(probes, ddof=1) / trace
        require_agreement("trace", trace, np.mean(probes), 4 * math.hypot(error, spread / 4))
        needed = math.ceil((spread / 0.025) ** 2)
        note = f"{needed} probes, at the time and spread of 16; phdim's error is {error:.1%}"
        row(f"{title}: trace to 5%", "PyHessian", start + seconds / 16 * needed, ours, note)


@torch.no_grad()
def bisect(model, data):
    """σ within 5%, from 0 to 2, with ten draws of noise at each step."""

    def accuracy(weights):
        logits = torch.func.functional_call(model, weights, data[0])
        return (logits.argmax(1) == data[1]).float().mean().item()

    weights = dict(model.named_parameters())
    clean = accuracy(weights)
    low, high = 0.0, 2.0
    while high - low > 0.1 * low:
        sigma = (low + high) / 2
        noisy = (
            {name: own + sigma * torch.randn_like(own) for name, own in weights.items()}
            for _ in range(10)
        )
        is_too_much = clean - np.mean([accuracy(draw) for draw in noisy]) > 0.1
        low, high = (low, sigma) if is_too_much else (sigma, high)
    return (low + high) / 2


def pacbayes(data_dir):
    model = fcn(data_dir)[0]
    for title, trained in [
        ("FCN-5, 2,048 samples", fcn(data_dir)),
        ("FCN-5, 60,000 samples", (model, pipeline.mnist(data_dir).tensors)),
        ("ResNet-18, 1,024 samples", resnet(data_dir)),
    ]:
        ours, flatness, error = measured(trained, "pacbayes_flatness")
        theirs, sigma = timed(bisect, *trained[:2])
        require_agreement("σ", flatness**-0.5, sigma, 0.25)
        note = f"σ is {flatness**-0.5:.3g} ± {error / 2:.1%}, and {sigma:.3g}"
        row(f"{title}: σ of PAC-Bayes", "bisection", theirs, ours, note)


def model_costs(data_dir):
    """The table of docs/model-measures.md."""
    model, data, initial = copy.deepcopy(resnet(data_dir))
    seen = []  # the examples of each pass
    model.register_forward_pre_hook(lambda _, given: seen.append(len(given[0])))
    multiply = Adapter.hessian_product

    def counted(adapter, batch, direction):
        """A product is one pass, whether or not it needs the forward pass again."""
        before = len(seen)
        product = multiply(adapter, batch, direction)
        seen[before:] = [batch.stop - batch.start]
        return product

    with mock.patch.object(Adapter, "hessian_product", counted):
        for title, names in GROUPS.items():
            seen.clear()
            seconds, _ = timed(phdim.measure_model, model, data, initial, measures=names)
            row(f"ResNet-18: {title}", None, 0, seconds, f"{sum(seen) / len(data[1]):.0f} passes")
