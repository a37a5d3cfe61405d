"""The measures of a user's torch.nn.Module. PyTorch is imported only when one is measured."""

import json
from collections.abc import Callable
from typing import Any

from phdim import _core
from phdim._arguments import Names, names_of, points_of, seed_of, threads_of, whole


def measure_model(
    model: Any,
    data: Any = None,
    initial: Any = None,
    loss: Callable[[Any, Any], Any] | None = None,
    measures: Names = None,
    samples: int = 2048,
    seed: int = 0,
    *,
    layers: bool = False,
    threads: int | None = None,
) -> dict[str, Any]:
    """The known generalization measures of a trained model: norms, margins, PAC-Bayes, sharpness.

    The work is done on a copy, in eval mode and on the model's own device.

    Args:
        model: a torch.nn.Module.
        data: the training data, as (inputs, targets), a Dataset or a DataLoader. A batch is a tuple
            that ends with the targets, or a dict with `labels`. With none, only the weights are
            measured.
        initial: the model before training, as a module, a state dict or a file.
        loss: loss(outputs, targets). By default cross-entropy for classes, else the squared error.
        measures: some of the names; by default all.
        samples: the size of the fixed subset that the costly measures use.
        seed: of that subset and of all noise.
        layers: adds "layers", a list with the figures of each.
        threads: of phdim's own arithmetic. PyTorch keeps its setting.

    Returns:
        A dict keyed like results.csv. A random measure has NAME_std_error beside it, and one that
        does not apply is None, with NAME_reason.

    Raises:
        Diverged: if a weight or a loss is NaN or infinite.
        ValueError: for any other bad input.

    Example:
        >>> import phdim, torch
        >>> phdim.measure_model(torch.nn.Linear(3, 2))["parameter_count"]
        8.0
    """
    from phdim._model import adapter, batch_norm, copies, examples

    samples = whole("samples", samples, 2)
    with copies.own_random_state(seed_of(seed)):
        working = copies.working_copy(model)
        start = None if initial is None else copies.with_weights(working, initial)
        folded, notes = batch_norm.folded(working)
        before = {}
        if start is not None:
            before = dict(batch_norm.folded_like(start, working).named_parameters())
        with_data = None
        if data is not None:
            batches = examples.Batches(data)
            with copies.out_of_reach(model):
                with_data = adapter.Adapter(working, start, folded, batches, loss, samples, seed)
        text = _core.measure_model(
            layers=[
                (name, tensor.shape, points_of(tensor), points_of(before[name]) if before else None)
                for name, tensor in folded.named_parameters()
                if tensor.ndim >= 2 and tensor.numel() > 0
            ],
            parameter_count=sum(tensor.numel() for tensor in copies.trainable(working).values()),
            notes=notes,
            adapter=with_data,
            names=names_of(measures),
            seed=seed,
            by_layer=bool(layers),
            threads=threads_of(threads),
        )
    return dict(json.loads(text))
