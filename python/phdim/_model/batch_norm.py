"""Folds each batch norm into the layer that feeds it.

Unfolded, that layer's scale says nothing, since the norm undoes it.
"""

import collections
import warnings
from collections.abc import Iterator
from typing import Any

import torch
from torch import fx, nn

from phdim._model.computed_weights import with_plain_weights
from phdim._model.copies import sharing_copy

_NORM = nn.modules.batchnorm._BatchNorm
_FEEDERS = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)


def _graph_of(module: Any) -> Any:
    """None if the module's code branches on its inputs, which can raise anything."""
    tracer = fx.Tracer()
    is_leaf = tracer.is_leaf_module
    tracer.is_leaf_module = lambda own, name: isinstance(own, _NORM) or is_leaf(own, name)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return tracer.trace(sharing_copy(module))
    except Exception:
        return None


def _pairs(module: Any) -> Iterator[tuple[Any, Any]]:
    """Each layer whose only use is to feed a norm, with that norm."""
    if isinstance(module, _NORM) or not any(isinstance(part, _NORM) for part in module.modules()):
        return
    graph = _graph_of(module)
    if graph is None:
        for child in module.children():
            yield from _pairs(child)
        return
    calls = {
        node: module.get_submodule(node.target) for node in graph.nodes if node.op == "call_module"
    }
    uses = collections.Counter(calls.values())
    for node, layer in calls.items():
        if type(layer) in _FEEDERS and len(node.users) == 1:
            norm = calls.get(next(iter(node.users)))
            if isinstance(norm, _NORM) and uses[layer] == uses[norm] == 1:
                yield layer, norm


def _make_affine(norm: Any) -> None:
    """Moves the running statistics into the norm's weight and bias."""
    scale = (norm.running_var + norm.eps).rsqrt() * (1 if norm.weight is None else norm.weight)
    shift = (0 if norm.bias is None else norm.bias) - scale * norm.running_mean
    norm.weight, norm.bias = nn.Parameter(scale), nn.Parameter(shift)
    norm.running_mean = torch.zeros_like(scale)
    norm.running_var = torch.full_like(scale, 1 - norm.eps)


def _fold(layer: Any, norm: Any) -> None:
    """The norm stays as a mere bias, since timm's also hold the activation."""
    scale = norm.weight
    layer.weight = nn.Parameter(layer.weight * scale.reshape(-1, *[1] * (layer.weight.ndim - 1)))
    if layer.bias is not None:
        norm.bias = nn.Parameter(norm.bias + scale * layer.bias)
        layer.bias = None
    norm.weight = nn.Parameter(torch.ones_like(scale))


def folded(model: Any) -> tuple[Any, list[str]]:
    """The same function with as many norms folded as can be, and a note on the others."""
    result = with_plain_weights(model)
    norms = {module: name for name, module in result.named_modules() if isinstance(module, _NORM)}
    for norm in norms:
        if norm.running_var is not None:
            _make_affine(norm)
    owners = collections.Counter(
        id(tensor) for _, tensor in result.named_parameters(remove_duplicate=False)
    )
    for layer, norm in dict.fromkeys(_pairs(result)):
        is_own = owners[id(layer.weight)] == 1  # not tied
        if is_own and norm.running_var is not None and len(layer.weight) == norm.num_features:
            _fold(layer, norm)
            del norms[norm]
    if not norms:
        return result, []
    note = (
        f"{len(norms)} of the batch norms could not be folded into a layer, such as "
        f"'{next(iter(norms.values()))}'. The norms of layers leave out their scale."
    )
    return result, [note]


def folded_like(start: Any, trained: Any) -> Any:
    """The initial layers on the trained norms' scales, since their own statistics are unset."""
    result = sharing_copy(start)
    for own, other in zip(result.modules(), trained.modules(), strict=True):
        if isinstance(own, _NORM):
            own.weight, own.running_var = other.weight, other.running_var
    return folded(result)[0]
