"""Training data in whatever holds it, as batches of one form."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils import data as loading

from phdim._core import example_lots

# Tensors with one example a row. The model's positional inputs are keyed by number, its keyword
# inputs by name, and the targets by TARGETS.
Batch = dict[int | str, Any]
TARGETS = "labels"
_NAMES_OF_TARGETS = ("labels", "label", "targets", "target")
_BATCH_SIZE = 256


def logits_in(output: Any) -> Any:
    if isinstance(output, Mapping):
        output = output.get("logits")
    elif isinstance(output, tuple | list):
        output = output[0]
    if not torch.is_tensor(output):
        raise ValueError("expected the model to give a tensor, or a dict with 'logits'")
    return output


def _batch_of(given: Any) -> Batch:
    named: Batch
    if isinstance(given, Mapping):
        name = next((name for name in _NAMES_OF_TARGETS if name in given), None)
        if name is None:
            raise ValueError(f"a batch has the keys {list(given)}, expected 'labels' among them")
        named = {TARGETS if key == name else key: value for key, value in given.items()}
    elif isinstance(given, tuple | list) and len(given) >= 2:
        inputs = given[0] if isinstance(given[0], Mapping) else dict(enumerate(given[:-1]))
        named = {**inputs, TARGETS: given[-1]}
    else:
        raise ValueError(
            f"a batch is a {type(given).__name__}, expected (inputs, targets) or a dict"
        )
    batch = {
        key: torch.as_tensor(value).detach()
        for key, value in named.items()
        if isinstance(value, torch.Tensor | np.ndarray)
    }
    if TARGETS not in batch or len(batch) < 2:
        raise ValueError("expected the inputs and the targets of a batch as tensors or arrays")
    if len({tensor.shape[:1] for tensor in batch.values()}) > 1 or batch[TARGETS].ndim == 0:
        shapes = [tuple(tensor.shape) for tensor in batch.values()]
        raise ValueError(f"a batch has the shapes {shapes}, expected one example a row in each")
    return batch


def _in_order(loader: Any) -> Any:
    """A loader that only shuffles gives way to one that does not, so that the subset is fixed."""
    plain = type(loader) is loading.DataLoader and loader.batch_size is not None
    if not plain or type(loader.sampler) not in (loading.RandomSampler, loading.SequentialSampler):
        return loader
    return loading.DataLoader(
        loader.dataset,
        loader.batch_size,
        num_workers=loader.num_workers,
        collate_fn=loader.collate_fn,
        worker_init_fn=loader.worker_init_fn,
    )


class Batches:
    """All the data, which can be gone through more than once."""

    def __init__(self, data: Any) -> None:
        self.examples = 0  # counted while the subset is drawn
        self._source: Iterable[Any]
        is_pair = isinstance(data, tuple | list) and data and hasattr(data[-1], "shape")
        if is_pair or isinstance(data, Mapping):
            self._source = [data]
        elif isinstance(data, loading.DataLoader):
            self._source = _in_order(data)
        elif isinstance(data, loading.Dataset) or hasattr(data, "__getitems__"):
            self._source = loading.DataLoader(data, _BATCH_SIZE)
        elif isinstance(data, Iterable) and not hasattr(data, "shape"):
            self._source = list(data) if isinstance(data, Iterator) else data
        else:
            raise ValueError("expected the data as (inputs, targets), a Dataset or a DataLoader")

    def __iter__(self) -> Iterator[Batch]:
        return itertools.chain.from_iterable(map(pieces_of, map(_batch_of, self._source)))

    def subset(self, size: int, seed: int) -> list[Batch]:
        """Single examples in random order: those that draw the highest lots."""
        self.examples = 0
        kept: list[tuple[float, Batch]] = []
        for batch in self:
            lots = example_lots(seed, self.examples, len(batch[TARGETS]))
            self.examples += len(lots)
            for row, lot in enumerate(lots):
                if len(kept) == size and lot < kept[0][0]:
                    continue
                example = {key: tensor[row].to("cpu", copy=True) for key, tensor in batch.items()}
                push = heapq.heappush if len(kept) < size else heapq.heapreplace
                push(kept, (lot, example))
        if len(kept) < 2:
            raise ValueError(f"expected two examples or more in the data, found {len(kept)}")
        return [example for _, example in sorted(kept, reverse=True)]


def pieces_of(batch: Batch) -> Iterator[Batch]:
    """Pieces that are small enough for second derivatives: 13 images of 224², or 256 tokens."""
    count = len(batch[TARGETS])
    values = sum(tensor.numel() for tensor in batch.values())
    if values == 0:
        return
    size = max(1, min(2**21 * count // values, _BATCH_SIZE * count // batch[TARGETS].numel()))
    for start in range(0, count, size):
        yield {key: tensor[start : start + size] for key, tensor in batch.items()}


def shapes_of(example: Batch) -> list[Any]:
    return [tensor.shape for tensor in example.values()]


def stacked(examples: Sequence[Batch]) -> Iterator[Batch]:
    """Examples that were padded to different lengths go into different batches."""
    groups: dict[tuple[Any, ...], list[Batch]] = {}
    for example in examples:
        groups.setdefault(tuple(shapes_of(example)), []).append(example)
    for group in groups.values():
        yield from pieces_of({key: torch.stack([own[key] for own in group]) for key in group[0]})
