"""Grids of runs."""

import json
import os
import shutil
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phdim import _core
from phdim._arguments import whole
from phdim._audit import Audit
from phdim._contract import plain

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Study:
    """A results folder.

    Attributes:
        summary: how many runs are done, failed and missing, and the path of the report; or the ids
            of the Slurm jobs.
        audit: None for a study that was only submitted, or has no finished run.
    """

    folder: Path
    summary: dict[str, Any]
    audit: Audit | None

    @property
    def results(self) -> "DataFrame":
        """results.csv, as it is now."""
        import pandas

        return pandas.read_csv(self.folder / "results.csv")

    def _repr_html_(self) -> str | None:
        return None if self.audit is None else self.audit._repr_html_()


def _assignments(overrides: Mapping[str, Any] | None) -> list[str]:
    return [
        f"{key}={json.dumps(value, default=plain, ensure_ascii=False)}"
        for key, value in (overrides or {}).items()
    ]


def _programs() -> Path:
    """Where pip put phdim and phdim-train, even if that is not on PATH."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    folders = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), *os.get_exec_path()]
    return Path(shutil.which("phdim", path=os.pathsep.join(folders)) or folders[0]).resolve().parent


def study(
    spec: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    data_dir: str | os.PathLike[str] = "",
    overrides: Mapping[str, Any] | None = None,
    jobs: int = 0,
    slurm: bool = False,
    retrain: bool = False,
    keep_old_runs: bool = False,
) -> Study:
    """Does the runs that `out` lacks, and writes its table, audit and report.

    Args:
        spec: a TOML file, or the name of a bundled spec such as "quickstart".
        out: the results folder.
        data_dir: where to look for the data set first.
        overrides: changes to the spec, like {"run.width": 24, "grid.seed": [0, 1]}.
        jobs: runs at once; by default as many as cores and memory allow.
        slurm: submit the runs as a job array, and return at once.
        retrain: if your trainer's files have changed, train anew and move the old runs aside.
        keep_old_runs: if they have changed, audit old and new runs together. With neither, such a
            change raises a ValueError that names the files.

    A failed run raises nothing: it is reported as it fails, and counted in `summary["failed"]`.
    """
    folder = Path(out).absolute()
    options = _core.StudyOptions(
        out=folder,
        data_dir=os.fspath(data_dir),
        programs=_programs(),
        jobs=whole("jobs", jobs),
        slurm=bool(slurm),
        retrain=bool(retrain),
        keep_old_runs=bool(keep_old_runs),
    )
    summary, found = _core.study(os.fspath(spec), _assignments(overrides), options)
    audit = None if found is None else Audit(found)
    return Study(folder, json.loads(summary), audit)


def dry_run(
    spec: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The runs, memory, disk and arithmetic that a study would take. It touches no data."""
    return dict(json.loads(_core.dry_run(os.fspath(spec), _assignments(overrides))))
