"""The `Model` of src/phdim/model/model.hpp, on PyTorch. The formulas are all there, not here."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.attention import SDPBackend, sdpa_kernel

from phdim._arguments import Matrix, points_of
from phdim._core import Diverged
from phdim._model import copies, paths
from phdim._model.curvature import Curvature
from phdim._model.examples import TARGETS, Batch, Batches, pieces_of, shapes_of, stacked
from phdim._model.task import Loss, Task

Vector = NDArray[np.float32]
Outputs = tuple[Matrix, NDArray[np.int64], NDArray[np.float64], float]
_FEWEST_EXAMPLES = 16  # of a language model, however long they are


def _flat(tensors: Iterable[Any]) -> Vector:
    vector: Vector = torch.cat([own.detach().flatten().cpu() for own in tensors]).float().numpy()
    return vector


def _doubles(tensor: Any) -> NDArray[np.float64]:
    return np.asarray(tensor.numpy(force=True), np.float64)


class Adapter:
    """A `batch` is a slice of the subset. NotImplementedError says why a measure does not apply."""

    def __init__(
        self,
        model: Any,
        start: Any,
        folded: Any,
        data: Batches,
        loss: Loss | None,
        samples: int,
        seed: int,
    ) -> None:
        self._start, self._folded, self._data = start, folded, data
        self._parameters = list(copies.trainable(model).values())
        self._values = [tensor.data for tensor in self._parameters]
        self._is_recurrent = any(isinstance(part, torch.nn.RNNBase) for part in model.modules())
        self._curvature: Curvature | None = None
        self._curved_batch = slice(0)
        drawn = data.subset(samples, seed)
        targets = torch.cat([example[TARGETS].flatten() for example in drawn])
        self._task = Task(model, loss, next(stacked(drawn[:8])), targets)
        self._subset: list[Batch] = []
        self._counts: list[int] = []
        for example in drawn:
            count = self._task.count(example)
            if count == 0:
                continue
            self._subset.append(example)
            self._counts.append(count)
            samples -= count
            if samples <= 0 and len(self._subset) >= _FEWEST_EXAMPLES:
                break
        if not self._subset:
            raise ValueError("every target is padding")
        for _, _, losses, _ in self.outputs(slice(0, 8), None):
            _require_finite(losses)

    def classifies(self) -> bool:
        return self._task.classifies

    def samples_of_each_example(self) -> list[int]:
        return self._counts

    def trainable(self) -> Vector:
        return _flat(self._values)

    def initial_trainable(self) -> Vector:
        if self._start is None:
            raise NotImplementedError("it needs the initial weights")
        return _flat(copies.trainable(self._start).values())

    def _split(self, vector: Vector) -> list[Any]:
        parts = torch.from_numpy(vector).split([own.numel() for own in self._values])
        return [part.view(own.shape).to(own) for part, own in zip(parts, self._values, strict=True)]

    @contextlib.contextmanager
    def _shifted(self, shift: Vector | None) -> Iterator[None]:
        """Swaps the values, since adding a shift and taking it away would not restore them."""
        try:
            if shift is not None:
                for tensor, part in zip(self._parameters, self._split(shift), strict=True):
                    tensor.data = part.add_(tensor.data)
            yield
        finally:
            for tensor, values in zip(self._parameters, self._values, strict=True):
                tensor.data = values

    @contextlib.contextmanager
    def _derivatives(self) -> Iterator[None]:
        """Fused attention has no second derivative, and cuDNN's RNNs have none in eval mode."""
        cudnn = torch.backends.cudnn
        was_enabled = cudnn.enabled
        try:
            cudnn.enabled = was_enabled and not self._is_recurrent
            with torch.enable_grad(), sdpa_kernel(SDPBackend.MATH):
                yield
        except RuntimeError as error:
            if not any(words in str(error) for words in ("not implemented", "differentiate twice")):
                raise
            raise NotImplementedError(f"PyTorch lacks a derivative: {error}") from None
        finally:
            cudnn.enabled = was_enabled

    def _outputs_of(self, batch: Batch, share_done: float = 0.0) -> Outputs:
        losses, logits, classes = self._task.samples(batch)
        if logits is None or len(logits) == 0:
            return points_of([0.0]), np.empty(0, np.int64), _doubles(losses), share_done
        return points_of(logits), classes.numpy(force=True), _doubles(losses), share_done

    def all_outputs(self) -> Iterator[Outputs]:
        done = 0
        for batch in self._data:
            done += len(batch[TARGETS])
            outputs = self._outputs_of(batch, min(1.0, done / self._data.examples))
            _require_finite(outputs[2])
            yield outputs

    def outputs(self, batch: slice, shift: Vector | None) -> Iterator[Outputs]:
        with self._shifted(shift):
            yield from map(self._outputs_of, stacked(self._subset[batch]))

    def _terms_of_loss(self, batch: slice) -> list[Callable[[], Any]]:
        """Functions whose values add up to the batch's mean loss."""
        count = sum(self._counts[batch])

        def term(piece: Batch) -> Any:
            return self._task.samples(piece).losses.sum() / count

        return [functools.partial(term, piece) for piece in stacked(self._subset[batch])]

    def _slope(self, value: Any, direction: list[Any]) -> Any:
        """direction · ∇value, which can be differentiated again."""
        gradient = torch.autograd.grad(
            value, self._parameters, create_graph=True, allow_unused=True
        )
        pairs = zip(gradient, direction, strict=True)
        return sum(
            (part * along).sum().to(value.device) for part, along in pairs if part is not None
        )

    def _take_gradient(self) -> Vector:
        parts = [
            torch.zeros_like(own) if own.grad is None else own.grad for own in self._parameters
        ]
        for tensor in self._parameters:
            tensor.grad = None
        return _flat(parts)

    def loss_and_gradient(self, batch: slice, shift: Vector | None) -> tuple[float, Vector]:
        total = 0.0
        with self._shifted(shift), self._derivatives():
            for term in self._terms_of_loss(batch):
                loss = term()
                loss.backward()
                total += loss.item()
        return total, self._take_gradient()

    def hessian_product(self, batch: slice, direction: Vector) -> Vector:
        if self._curvature is None or self._curved_batch != batch:
            self._curvature = Curvature(self._parameters, self._terms_of_loss(batch))
            self._curved_batch = batch
        with self._derivatives():
            self._curvature.add_product(self._split(direction))
        return self._take_gradient()

    def loss_slopes(self, batch: slice, direction: Vector) -> NDArray[np.float64]:
        """The slope of Σ c ℓ is linear in c, so its gradient in c holds each sample's slope."""
        parts = self._split(direction)
        slopes = []
        with self._derivatives():
            for piece in stacked(self._subset[batch]):
                losses = self._task.samples(piece).losses
                factors = torch.ones_like(losses, requires_grad=True)
                slopes += torch.autograd.grad(self._slope(factors @ losses, parts), factors)
        return _doubles(torch.cat(slopes))

    @functools.cached_property
    def _input(self) -> int | str:
        """The key of the one real input."""
        first = self._subset[0]
        keys = [key for key in first if key != TARGETS]
        alike = all(shapes_of(example) == shapes_of(first) for example in self._subset)
        if not (len(keys) == 1 and first[keys[0]].is_floating_point() and alike):
            raise NotImplementedError("it needs one input of real numbers, of a fixed shape")
        return keys[0]

    def inputs(self, batch: slice) -> Matrix:
        key = self._input
        if self._subset[0][TARGETS].numel() > 1:
            raise NotImplementedError("it needs one class for each input")
        return points_of([example[key] for example in self._subset[batch]])

    def logits_at(self, inputs: Vector) -> Matrix:
        first = self._subset[0]
        values = torch.from_numpy(inputs).view(-1, *first[self._input].shape)
        batch = {
            self._input: values,
            TARGETS: first[TARGETS].expand(len(values), *first[TARGETS].shape),
        }
        return points_of(torch.cat([self._task.logits(piece) for piece in pieces_of(batch)]))

    def input_slopes(self, batch: slice, rivals: list[int]) -> NDArray[np.float64]:
        pieces = list(stacked(self._subset[batch]))
        sizes = [len(piece[TARGETS]) for piece in pieces]
        norms = []
        with self._derivatives():
            for piece, rival in zip(pieces, torch.tensor(rivals).split(sizes), strict=True):
                inputs = piece[self._input].clone().requires_grad_()
                logits = self._task.logits(piece | {self._input: inputs})
                rows, own = torch.arange(len(rival)), piece[TARGETS].flatten().long()
                [gradient] = torch.autograd.grad(
                    (logits[rows, own] - logits[rows, rival]).sum(), inputs
                )
                norms.append(gradient.double().reshape(len(rival), -1).norm(dim=1))
        return _doubles(torch.cat(norms))

    def sum_over_paths(self) -> float:
        shape = self._subset[0][self._input].shape
        return paths.sum_over_paths(self._folded, shape)


def _require_finite(losses: NDArray[np.float64]) -> None:
    if not np.isfinite(losses).all():
        raise Diverged("a sample's loss is NaN or infinite")
