"""Measures of a cloud of points."""

import html
import json
from dataclasses import dataclass, field
from typing import Any

from phdim import _core
from phdim._arguments import Names, measure_options, names_of, points_of, threads_of


@dataclass(frozen=True)
class Dimension:
    """A PH dimension, with the line through (log size, mean log lifetime sum) that it comes from.

    `status` is ok, at_floor, outlier, near_duplicates, evenly_spaced or above_coordinates; or, with
    no value, too_few_points, slope_too_high or too_coarse. `reason` explains any but the first, and
    a value that is `likely_too_low`. `std_error` covers the drawing of subsets alone. `notes` say
    how the array was understood.
    """

    value: float | None
    std_error: float | None
    status: str
    reason: str = ""
    repeated_points: int = 0
    slope: float | None = field(default=None, repr=False)
    intercept: float | None = field(default=None, repr=False)
    r2: float | None = field(default=None, repr=False)
    sizes: list[int] = field(default_factory=list, repr=False)
    log_sums: list[float] = field(default_factory=list, repr=False)
    likely_too_low: bool = False
    notes: list[str] = field(default_factory=list)

    def __float__(self) -> float:
        return float("nan") if self.value is None else self.value

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __str__(self) -> str:
        value = "none" if self.value is None else f"{self.value:.4g} ± {self.std_error:.2g}"
        status = f"({self.status}{self.reason and ': '}{self.reason})"
        return " ".join([value, status, *self.notes])

    def _repr_html_(self) -> str:
        return f"<b>PH dimension</b> {html.escape(str(self))}"


def measure(
    points: Any,
    measures: Names = None,
    metric: str | None = None,
    *,
    alpha: float = 1.0,
    draws: int = 4,
    scale: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> dict[str, Any]:
    """Several measures of one cloud, from one set of distances, as `phdim measure --json` has them.

    `measures` are among `measure_names()`; by default lifetime_sum and ph_dimension. `scale` is the
    magnitude's t, by default 1. The other arguments are those of `ph_dimension`.
    """
    options = measure_options(alpha, draws, scale, seed)
    text = _core.measure(
        points_of(points),
        names_of(getattr(points, "columns", None)),
        None if metric is None else str(metric),
        names_of(measures),
        options,
        threads_of(threads),
    )
    return dict(json.loads(text))


def ph_dimension(
    points: Any,
    metric: str | None = None,
    *,
    alpha: float = 1.0,
    draws: int = 4,
    seed: int = 0,
    threads: int | None = None,
) -> Dimension:
    """The persistent-homology dimension of a cloud (Birdal et al. 2021).

    Args:
        points: one point a row, as a NumPy, PyTorch or JAX array or a pandas frame.
        metric: euclidean, manhattan, or precomputed if `points` is a distance matrix. By default
            euclidean, and what looks like a distance matrix is refused.
        alpha: the power of each edge length. No dimension below it can be seen.
        draws: subsets at each size. 1 is the paper's estimator.
        seed: of the subsets.
        threads: by default all cores. It changes no result.

    Raises:
        ValueError: for NaN or infinity, naming the row and column, and for any other bad input.
    """
    found = measure(
        points, "ph_dimension", metric, alpha=alpha, draws=draws, seed=seed, threads=threads
    )
    return Dimension(**found["ph_dimension"], notes=found.get("notes", []))
