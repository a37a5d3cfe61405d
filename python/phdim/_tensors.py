"""Finds a model's tensors in whatever holds them. Which of them count is decided in C++."""

import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from phdim._arguments import Matrix, is_tensor, row_of

_SHARDED = (
    "'{}' is sharded, and this process has only a part of the model; gather it on every rank, with "
    "torch.distributed.checkpoint.state_dict.get_model_state_dict(model, "
    "options=StateDictOptions(full_state_dict=True)), and add that"
)


def _fsdp_is_gathered(module: Any) -> bool:
    """Whether the module has FSDP's wrappers, and each holds all of its parameters now."""
    fsdp = sys.modules.get("torch.distributed.fsdp")
    if fsdp is None or not sys.modules["torch.distributed"].is_initialized():
        return False
    wrappers = fsdp.FullyShardedDataParallel.fsdp_modules(module)
    return bool(wrappers) and all(
        wrapper.sharding_strategy.name == "NO_SHARD"
        or wrapper.training_state.name == "SUMMON_FULL_PARAMS"
        for wrapper in wrappers
    )


def whole_tensor(name: str, tensor: Any) -> Any:
    """The tensor with all its values. Gathering here would hang unless every rank called `add`."""
    if hasattr(tensor, "_fsdp_flattened") or hasattr(tensor, "local_shards"):
        raise ValueError(_SHARDED.format(name))
    if hasattr(tensor, "placements"):  # a DTensor
        for axis, placement in enumerate(tensor.placements):
            if not placement.is_replicate() and tensor.device_mesh.size(axis) > 1:
                raise ValueError(_SHARDED.format(name))
        return tensor.to_local()
    return tensor


def _parameters_of(module: Any) -> Iterator[tuple[str, Any]]:
    named = list(module.named_parameters())
    all_frozen = not any(tensor.requires_grad for _, tensor in named)
    gathered = _fsdp_is_gathered(module)
    for name, tensor in named:
        if not (tensor.requires_grad or all_frozen):
            yield name, None
        elif gathered:  # FSDP could no longer free memory that NumPy has viewed
            yield name, tensor.detach().clone()
        else:
            yield name, whole_tensor(name, tensor)


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each tensor with its name. One that is known to be frozen comes as None, to save its copy."""
    prefix = name and f"{name}."
    if is_tensor(value):
        yield name, None if value.is_quantized else whole_tensor(name or "a tensor", value)
    elif value is None:
        raise ValueError("found None, expected a module, an array, or a list or dict of arrays")
    elif hasattr(value, "named_parameters"):
        yield from ((prefix + own, tensor) for own, tensor in _parameters_of(value))
    elif isinstance(value, Mapping):
        # By name, since JAX reorders a dict at the first update.
        for key in sorted(value, key=str):
            yield from _leaves(value[key], f"{prefix}{key}")
    elif isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str):
        yield from _leaves(value[1], prefix + value[0])  # one of named_parameters()
    elif isinstance(value, list | tuple) and all(isinstance(part, numbers.Real) for part in value):
        yield name, np.array(value, float)
    elif isinstance(value, Iterable) and not (
        isinstance(value, str | bytes) or hasattr(value, "shape")
    ):
        for part in value:
            yield from _leaves(part, name)
    else:
        yield name, value


def _memory_of(tensor: Any) -> Any:
    """What is equal for tied tensors alone. On XLA and other lazy devices, every address is 0."""
    address = tensor.data_ptr()
    return (tensor.device, address, tensor.shape, tensor.stride()) if address else id(tensor)


def _as_reals(leaf: Any) -> Any:
    """A complex number is two real ones, with the same norm and distances."""
    if is_tensor(leaf):
        if not leaf.is_complex():
            return leaf
        return sys.modules["torch"].view_as_real(leaf.detach().resolve_conj())
    return np.stack([leaf.real, leaf.imag], axis=-1) if np.iscomplexobj(leaf) else leaf


def tensors_of(parameters: Any) -> list[tuple[str, Matrix | None]]:
    """The tensors in a module, or in nested lists and dicts, as rows. Tied ones come once."""
    leaves = list(_leaves(parameters))  # keeps them alive, so that no two share an id
    seen = set()
    rows: list[tuple[str, Matrix | None]] = []
    for name, leaf in leaves:
        if is_tensor(leaf):
            memory = _memory_of(leaf)
            if memory in seen:
                continue
            seen.add(memory)
        rows.append((name, None if leaf is None else row_of(_as_reals(leaf))))
    return rows
