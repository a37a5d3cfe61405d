"""Pruning, weight norm and parametrizations compute a layer's weights from other parameters."""

from typing import Any

from torch import nn
from torch.nn.utils import parametrize, prune
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from phdim._model.copies import sharing_copy


def _settle_hooks(module: Any) -> None:
    for key, hook in list(module._forward_pre_hooks.items()):
        if not isinstance(hook, prune.BasePruningMethod | SpectralNorm | WeightNorm):
            continue
        name = hook._tensor_name if isinstance(hook, prune.BasePruningMethod) else hook.name
        hook(module, None)
        del module._forward_pre_hooks[key]
        for ending in ("_orig", "_g", "_v"):
            module._parameters.pop(name + ending, None)
        setattr(module, name, nn.Parameter(getattr(module, name)))


def _settle_parametrizations(module: Any) -> None:
    values = {name: getattr(module, name) for name in module.parametrizations}
    module.__class__ = parametrize.type_before_parametrizations(module)
    del module.parametrizations
    for name, value in values.items():
        setattr(module, name, nn.Parameter(value))


def with_plain_weights(model: Any) -> Any:
    """The same function, whose parameters are the weights that its layers use.

    PyTorch's own ways to do so change tensors and classes that the copy shares with the model.
    """
    result = sharing_copy(model)
    for module in list(result.modules()):
        _settle_hooks(module)
        if parametrize.is_parametrized(module):
            _settle_parametrizations(module)
    return result
