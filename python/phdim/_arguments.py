"""Turns what users pass into what phdim._core takes."""

import functools
import numbers
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phdim import _core

Names = str | Iterable[str] | None
Matrix = tuple[NDArray[Any], str]


def names_of(names: Names) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) else [str(name) for name in names]


def whole(name: str, value: Any, lowest: int = 0, highest: int = 2**31 - 1) -> int:
    if not (isinstance(value, numbers.Real) and lowest <= float(value) <= highest) or value % 1:
        raise ValueError(f"{name} is {value!r}, expected a whole number from {lowest} to {highest}")
    return int(value)  # type: ignore[call-overload, no-any-return]


def seed_of(seed: int) -> int:
    return whole("seed", seed, 0, 10**18)


def threads_of(threads: int | None) -> int:
    return 0 if threads is None else whole("threads", threads, 1, 4096)


def measure_options(
    alpha: float, draws: int, scale: float | None, seed: int
) -> _core.MeasureOptions:
    return _core.MeasureOptions(
        float(alpha), whole("draws", draws), None if scale is None else float(scale), seed_of(seed)
    )


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name  # NumPy works it out anew each time, which a recorder would notice


def _array_of(values: Any) -> Matrix:
    """The values on the host, in place where they can be, and the name of their type."""
    if is_tensor(values):
        torch = sys.modules["torch"]
        if values.is_meta:
            raise ValueError("found a tensor on the meta device, which holds no values")
        if values.dtype == torch.bfloat16:
            return values.detach().view(torch.int16).numpy(force=True), "bfloat16"
        values = values.numpy(force=True)
    elif isinstance(values, list | tuple) and any(is_tensor(row) for row in values):
        return _array_of(sys.modules["torch"].stack([row.detach() for row in values]))
    if np.ma.is_masked(values):
        raise ValueError("found masked values; fill them, or leave out their rows")
    array = np.asarray(values)
    if _name_of(array.dtype) == "bfloat16":
        return array.view(np.int16), "bfloat16"
    if array.dtype.kind in "cmMSUV":
        raise ValueError(f"found values of type {array.dtype}, expected real numbers")
    if array.dtype.kind in "bO" or array.itemsize > 8 or not array.dtype.isnative:
        try:
            array = array.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"expected an array of real numbers: {error}") from None
    return np.require(array, requirements="A"), _name_of(array.dtype)


def points_of(points: Any) -> Matrix:
    """One point a row. Further axes are flattened."""
    array, kind = _array_of(points)
    if array.ndim == 0 or array.size == 0:
        raise ValueError(f"found the shape {array.shape}, expected one point a row")
    return array.reshape(len(array), -1), kind


def row_of(values: Any) -> Matrix:
    if isinstance(values, list | tuple) and values and np.ndim(_array_of(values[0])[0]) > 0:
        batches = [row_of(batch) for batch in values]
        if len({kind for _, kind in batches}) > 1:
            raise ValueError("the pieces differ in type")
        return np.concatenate([array for array, _ in batches], axis=1), batches[0][1]
    array, kind = _array_of(values)
    return array.reshape(1, -1), kind
