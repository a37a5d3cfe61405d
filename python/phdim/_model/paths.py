"""Runs a network with every parameter squared, for its path norm."""

from typing import Any

import torch

from phdim._model.copies import full_copy
from phdim._model.examples import logits_in


def _in_float64(model: Any) -> Any:
    return full_copy(model).cpu().double()  # a deep network's paths overflow float32


def _is_of_relus(model: Any, inputs: Any) -> bool:
    """Without its biases, a network of ReLUs and pooling scales with its input. No other does."""
    for name, tensor in model.named_parameters():
        if "bias" in name:
            tensor.zero_()
    expected = logits_in(model(inputs.clone()))
    scaled = (logits_in(model(factor * inputs)) / factor for factor in (2.0**-40, 2.0**40))
    return all(torch.allclose(outputs, expected, rtol=1e-9, atol=0) for outputs in scaled)


def sum_over_paths(folded: Any, shape: Any) -> float:
    try:
        applies = _is_of_relus(_in_float64(folded), torch.randn(2, *shape, dtype=torch.float64))
    except (RuntimeError, ValueError) as error:
        raise NotImplementedError(f"the model must run in float64 on the CPU: {error}") from None
    if not applies:
        raise NotImplementedError("it needs a network of linear layers, ReLUs and pooling")
    squared = _in_float64(folded)
    for tensor in squared.parameters():
        tensor.square_()
    return float(logits_in(squared(torch.ones(1, *shape, dtype=torch.float64))).sum())
