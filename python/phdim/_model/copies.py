"""Copies to work on, so that the user's model and random state stay as they were."""

import contextlib
import copy
import itertools
import os
import random
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

from phdim._core import Diverged
from phdim._tensors import whole_tensor


@contextlib.contextmanager
def own_random_state(seed: int) -> Iterator[None]:
    """Seeds what loaders and augmentations draw from, and restores it."""
    of_python, of_numpy = random.getstate(), np.random.get_state()
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    try:
        with torch.random.fork_rng(devices=gpus), torch.inference_mode(False), torch.no_grad():
            random.seed(seed)
            np.random.seed(seed % 2**32)
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        random.setstate(of_python)
        np.random.set_state(of_numpy)


@contextlib.contextmanager
def out_of_reach(model: Any) -> Iterator[None]:
    """Refuses a call of the user's own modules. A copy of a closure still holds them."""
    own = set(model.modules())

    def refuse(module: Any, _: Any) -> None:
        if module in own:
            raise ValueError(
                "the model cannot be copied, since a lambda or a nested function of it holds "
                f"its {type(module).__name__}; make that a method"
            )

    with torch.nn.modules.module.register_module_forward_pre_hook(refuse):
        yield


def _unwrapped(model: Any) -> Any:
    if isinstance(model, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return _unwrapped(model.module)
    return _unwrapped(model._orig_mod) if hasattr(model, "_orig_mod") else model


def sharing_copy(model: Any) -> Any:
    """New modules around the same tensors. Replace a tensor there; never change it in place."""
    attributes = (value for module in model.modules() for value in vars(module).values())
    tensors = itertools.chain(
        model.parameters(), model.buffers(), filter(torch.is_tensor, attributes)
    )
    return copy.deepcopy(model, {id(tensor): tensor for tensor in tensors})


def full_copy(model: Any) -> Any:
    """deepcopy refuses the computed weights that pruning and the old weight_norm leave."""
    attributes = (value for module in model.modules() for value in vars(module).values())
    computed = (value for value in attributes if torch.is_tensor(value) and not value.is_leaf)
    return copy.deepcopy(model, {id(tensor): tensor.detach() for tensor in computed})


def working_copy(model: Any) -> Any:
    """In eval mode, and in float32 at least, since 16 bits would round small shifts away."""
    if not isinstance(model, torch.nn.Module):
        raise ValueError(f"the model is a {type(model).__name__}, expected a torch.nn.Module")
    model = _unwrapped(model)
    for name, tensor in model.named_parameters():
        if whole_tensor(name, tensor).is_meta or not tensor.is_floating_point():
            raise ValueError(f"'{name}' is {tensor.dtype} on {tensor.device}, expected real values")
        if not tensor.isfinite().all():
            raise Diverged(f"'{name}' holds NaN or infinity")
    working = full_copy(model)
    working.eval()
    for module in working.modules():
        if isinstance(module, torch.nn.TransformerEncoder):
            # With it, padded places come out as zeros, but only where no gradient is wanted.
            module.use_nested_tensor = False
        elif isinstance(module, torch.nn.Embedding | torch.nn.EmbeddingBag):
            module.sparse = False
    sizes = {tensor.element_size() for tensor in working.parameters()}
    if not sizes:
        raise ValueError("the model has no parameters")
    if not trainable(working):  # frozen as a whole, for inference
        working.requires_grad_()
    return working.float() if min(sizes) < 4 else working


def trainable(model: Any) -> dict[str, Any]:
    return {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}


def _state_of(initial: Any) -> Mapping[str, Any]:
    if isinstance(initial, torch.nn.Module):
        return dict(initial.state_dict())
    if isinstance(initial, Mapping):
        return initial
    if not isinstance(initial, str | os.PathLike):
        kind = type(initial).__name__
        raise ValueError(f"initial is a {kind}, expected a module, a state dict or a file")
    if os.fspath(initial).endswith(".safetensors"):
        from safetensors.torch import load_file

        return dict(load_file(initial))
    return _state_of(torch.load(initial, map_location="cpu", weights_only=True))


def with_weights(model: Any, initial: Any) -> Any:
    """A copy of the model that holds the initial weights."""
    state = dict(_state_of(initial))
    start = full_copy(model)
    own = start.state_dict(keep_vars=True)
    for prefix in ("module.", "_orig_mod.", "module."):
        if not own.keys() & state.keys():
            state = {str(name).removeprefix(prefix): value for name, value in state.items()}
    given = {id(own[name]) for name in own.keys() & state.keys()}  # one name serves tied tensors
    for name, tensor in start.named_parameters():
        if id(tensor) not in given:
            raise ValueError(f"the initial weights have no '{name}'")
    try:
        start.load_state_dict(state, strict=False)
    except RuntimeError as error:
        raise ValueError(f"the initial weights do not fit the model: {error}") from None
    if all(map(torch.equal, start.parameters(), model.parameters())):
        raise ValueError(
            "the initial weights equal the model's. state_dict() follows the training, so take "
            "copy.deepcopy(model) before it"
        )
    return start
