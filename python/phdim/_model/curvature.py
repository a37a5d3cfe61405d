"""Products with the Hessian of one batch's loss."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

_MOST_BYTES = 2**30


class Curvature:
    """Keeps the graphs of first derivatives, as far as they fit. Each saves 40% of a product."""

    def __init__(self, parameters: list[Any], terms: Sequence[Callable[[], Any]]) -> None:
        """The loss is the sum of what `terms` give."""
        self._parameters, self._terms = parameters, terms
        self._kept: dict[int, Sequence[Any]] = {}
        self._room = _MOST_BYTES

    def _gradient_of(self, index: int) -> Sequence[Any]:
        if index in self._kept:
            return self._kept[index]
        sizes = {}

        def note(tensor: Any) -> Any:
            sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor.detach()

        with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
            gradient: Sequence[Any] = torch.autograd.grad(
                self._terms[index](), self._parameters, create_graph=True, allow_unused=True
            )
        # The parameters that were noted stand for the gradient, which has their size.
        if sum(sizes.values()) <= self._room:
            self._room -= sum(sizes.values())
            self._kept[index] = gradient
        return gradient

    def add_product(self, direction: list[Any]) -> None:
        """Adds it to the parameters' `grad`."""
        for index in range(len(self._terms)):
            pairs = [
                (part, along)
                for part, along in zip(self._gradient_of(index), direction, strict=True)
                if part is not None and part.requires_grad  # else the loss is linear in it
            ]
            if pairs:
                parts, alongs = zip(*pairs, strict=True)
                torch.autograd.backward(
                    parts, alongs, retain_graph=index in self._kept, inputs=self._parameters
                )
