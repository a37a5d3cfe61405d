from collections.abc import Sequence
from os import PathLike
from typing import Any, overload

from numpy.typing import NDArray

_Path = str | PathLike[str]
_Matrix = tuple[NDArray[Any], str]

version: str

class Diverged(ValueError): ...

class MeasureOptions:
    def __init__(self, alpha: float, draws: int, scale: float | None, seed: int) -> None: ...

def measure(
    points: _Matrix,
    columns: Sequence[str],
    metric: str | None,
    names: Sequence[str],
    options: MeasureOptions,
    threads: int,
) -> str: ...
def measure_names() -> list[str]: ...
def measure_model(
    *,
    layers: Sequence[tuple[str, Sequence[int], _Matrix, _Matrix | None]],
    parameter_count: int,
    notes: Sequence[str],
    adapter: object,
    names: Sequence[str],
    seed: int,
    by_layer: bool,
    threads: int,
) -> str: ...

class Trajectory:
    @overload
    def __init__(
        self, iterates: int, memory_budget: str, train_samples: int, seed: int, threads: int, /
    ) -> None: ...
    @overload
    def __init__(self, path: _Path, /) -> None: ...
    def add(
        self, parameters: Sequence[tuple[str, _Matrix | None]], losses: _Matrix | None
    ) -> None: ...
    def size(self) -> int: ...
    def save(self, path: _Path, /) -> None: ...
    def measures(self, names: Sequence[str], options: MeasureOptions, threads: int, /) -> str: ...
    def measure_and_keep(self, settings: str, result: _Path, threads: int, /) -> str: ...

class Table: ...

def table_of(columns: Sequence[tuple[str, Sequence[str]]], /) -> Table: ...
def read_table(path: _Path, /) -> Table: ...

class Audit:
    def json(self) -> str: ...
    def text(self) -> str: ...
    def summary(self) -> str: ...
    def figure(self, kind: str, measure: str, group: str) -> str: ...
    def save_report(self, path: _Path) -> None: ...

def audit(table: Table, options: str, file: _Path | None, threads: int) -> Audit: ...

class StudyOptions:
    def __init__(
        self,
        *,
        out: _Path,
        data_dir: str,
        programs: _Path,
        jobs: int,
        slurm: bool,
        retrain: bool,
        keep_old_runs: bool,
    ) -> None: ...

def study(
    spec: str, overrides: Sequence[str], options: StudyOptions, /
) -> tuple[str, Audit | None]: ...
def dry_run(spec: str, overrides: Sequence[str], /) -> str: ...
