"""What a model's outputs mean: its samples, their logits and their losses."""

import copy
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from phdim._model.examples import TARGETS, Batch, logits_in

Loss = Callable[[Any, Any], Any]
_PADDING = -100  # the label that PyTorch's cross-entropy ignores


class Samples(NamedTuple):
    losses: Any
    logits: Any = None  # one row a sample, if there are classes
    classes: Any = None


def _option(loss: Any, name: str) -> Any:
    """Of a loss module, or of a functools.partial."""
    return getattr(loss, "keywords", {}).get(name, getattr(loss, name, None))


def _by_sample(loss: Any, classes: Any) -> Loss:
    """The loss with one value a sample. One that can only give a mean is called for each."""
    weights = None if classes is None else _option(loss, "weight")
    # PyTorch's mean divides by the sum of the classes' weights, not by their number.
    divisor = 1.0 if weights is None else float(weights.cpu()[classes].mean())
    if hasattr(loss, "reduction"):
        loss = copy.deepcopy(loss)
        loss.reduction = "none"
    elif "reduction" in inspect.signature(loss).parameters:
        loss = functools.partial(loss, reduction="none")

    def losses(outputs: Any, targets: Any) -> Any:
        if len(outputs) == 0:  # a piece of padding alone
            return outputs.sum(-1)
        values = loss(outputs, targets)
        if values.ndim == 0:
            values = torch.stack(list(map(loss, outputs.split(1), targets.split(1))))
        return values.reshape(len(outputs), -1).mean(1) / divisor

    return losses


def _takes_one_logit(loss: Any) -> bool:
    function = getattr(loss, "func", loss)
    is_module = isinstance(loss, torch.nn.BCEWithLogitsLoss)
    return is_module or function is functional.binary_cross_entropy_with_logits


def _axis_of_classes(output: Any, labels: Any) -> int:
    """PyTorch's losses want them along the second axis, and Hugging Face has them last."""
    shape = tuple(logits_in(output).shape)
    fits = [
        axis for axis in (len(shape) - 1, 1) if shape[:axis] + shape[axis + 1 :] == labels.shape
    ]
    if len(fits) == 1 or (fits and isinstance(output, Mapping)):
        return fits[0]
    raise ValueError(
        f"cannot tell the axis of the classes in outputs of the shape {shape}, for targets of the "
        f"shape {tuple(labels.shape)}; let the model give one row of logits a target"
    )


class Task:
    """Learns from the subset's targets and one batch how to read every batch."""

    def __init__(self, model: Any, loss: Loss | None, batch: Batch, targets: Any) -> None:
        self._model = model
        config = getattr(model, "config", None)  # as Hugging Face's models have
        knows_labels = TARGETS in inspect.signature(model.forward).parameters
        self._takes_labels = knows_labels and (config is not None or 0 not in batch)
        self._masks_labels = not getattr(config, "is_encoder_decoder", False)
        ignored = _option(loss, "ignore_index")
        self._ignored = _PADDING if ignored is None else ignored
        self._predicts_next = False
        output = self._output(batch)
        logits = self._unsqueezed(output, batch)
        has_classes = not targets.is_floating_point() and logits.numel() > batch[TARGETS].numel()
        is_zero_or_one = bool(((targets == 0) | (targets == 1)).all())
        if loss is None and is_zero_or_one and not has_classes:
            raise ValueError(
                "the targets are all 0 or 1, which may be classes or values; name the loss, such "
                "as loss=torch.nn.BCEWithLogitsLoss(), or give classes as integers"
            )
        self._binary = is_zero_or_one and logits.numel() == len(logits) and _takes_one_logit(loss)
        self.classifies: bool = has_classes or self._binary
        classes = targets[targets != self._ignored].long() if has_classes else None
        self._loss = None if loss is None else _by_sample(loss, classes)
        if not has_classes:
            return
        self._axis = _axis_of_classes(output, batch[TARGETS]) if logits.ndim > 2 else 1
        if logits.min() >= 0 and (logits.sum(self._axis) - 1).abs().max() < 1e-4:
            raise ValueError(
                "the model gives probabilities, expected logits; leave out its softmax"
            )
        if batch[TARGETS][0].numel() > 1:
            self._find_shift(batch, output)

    def _find_shift(self, batch: Batch, output: Any) -> None:
        """Hugging Face's causal models move the labels by one themselves. Their own loss tells."""
        if not isinstance(output, Mapping) or output.get("loss") is None:
            return
        errors = {}
        for shifts in (False, True):
            self._predicts_next = shifts
            logits, classes = self._rows(logits_in(output), self._shifted(batch[TARGETS]))
            errors[shifts] = abs(float(functional.cross_entropy(logits, classes) - output["loss"]))
        self._predicts_next = errors[True] < errors[False]

    def _shifted(self, labels: Any) -> Any:
        if not self._predicts_next:
            return labels
        return functional.pad(labels[..., 1:], (0, 1), value=_PADDING)

    def _labels(self, batch: Batch) -> Any:
        labels, mask = batch[TARGETS].long(), batch.get("attention_mask")
        labels = labels.masked_fill(labels == self._ignored, _PADDING)
        if self._masks_labels and mask is not None and mask.shape == labels.shape:
            labels = labels.masked_fill(mask == 0, _PADDING)
        return self._shifted(labels)

    def count(self, example: Batch) -> int:
        """The samples of one example."""
        return int((self._labels(example) != _PADDING).sum()) if self.classifies else 1

    def _output(self, batch: Batch) -> Any:
        """The model gets copies, since it may work in place."""
        like = next(self._model.parameters())
        moved = {
            key: tensor.to(
                like.device, like.dtype if tensor.is_floating_point() else None, copy=True
            )
            for key, tensor in batch.items()
            if key != TARGETS or self._takes_labels
        }
        keywords = {key: tensor for key, tensor in moved.items() if isinstance(key, str)}
        return self._model(*(moved[key] for key in moved if key not in keywords), **keywords)

    @staticmethod
    def _unsqueezed(output: Any, batch: Batch) -> Any:
        """A model that ends in squeeze() drops the first axis of a single example."""
        logits = logits_in(output)
        was_dropped = len(batch[TARGETS]) == 1 and logits.shape[:1] != (1,)
        return logits.unsqueeze(0) if was_dropped and logits.ndim <= 1 else logits

    def _rows(self, logits: Any, labels: Any) -> tuple[Any, Any]:
        logits = logits.movedim(self._axis, -1)
        if logits.shape[:-1].numel() != labels.numel():
            raise ValueError(f"the outputs do not fit targets of the shape {tuple(labels.shape)}")
        classes = labels.to(logits.device).flatten()
        counted = classes != _PADDING
        logits, classes = logits.reshape(len(classes), -1)[counted], classes[counted]
        if ((classes < 0) | (classes >= logits.shape[1])).any():
            raise ValueError(f"expected classes from 0 to {logits.shape[1] - 1} as the targets")
        return logits, classes

    def logits(self, batch: Batch) -> Any:
        """Of a classifier with one sample an example."""
        logits = logits_in(self._output(batch)).reshape(len(batch[TARGETS]), -1)
        return functional.pad(logits, (1, 0)) if self._binary else logits

    def samples(self, batch: Batch) -> Samples:
        outputs = self._unsqueezed(self._output(batch), batch)
        if self.classifies and not self._binary:
            logits, classes = self._rows(outputs, self._labels(batch))
            if self._loss is not None:
                return Samples(self._loss(logits, classes), logits, classes)
            # A fitted model's losses are below what float32 can add to 1. MPS has no float64.
            exact = logits if logits.is_mps else logits.double()
            return Samples(
                functional.cross_entropy(exact, classes, reduction="none"), logits, classes
            )
        targets = batch[TARGETS].to(outputs.device, outputs.dtype)
        if targets.numel() == outputs.numel():
            targets = targets.reshape(outputs.shape)
        elif self._loss is None:
            raise ValueError(
                f"the outputs have the shape {tuple(outputs.shape)} and the targets "
                f"{tuple(targets.shape)}; give classes as integers"
            )
        if self._loss is None:
            return Samples((outputs - targets).square().reshape(len(outputs), -1).mean(1))
        if not self._binary:
            return Samples(self._loss(outputs, targets))
        logits = functional.pad(outputs.reshape(-1, 1), (1, 0))
        return Samples(self._loss(outputs, targets), logits, targets.flatten().long())
