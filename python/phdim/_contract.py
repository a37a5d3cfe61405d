"""The trainer's side of a study, which starts each run as COMMAND settings.json result.json."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from phdim._core import Diverged, model_measures_of
from phdim._model import measure_model
from phdim._recorder import Recording


def plain(value: Any) -> Any:
    """What JSON can hold of an array, a tensor, a range or a path."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _take_model_arguments(columns: dict[str, Any]) -> dict[str, Any]:
    """These names are also common columns, such as model="resnet" or loss=0.1."""
    if not hasattr(columns.get("model"), "named_parameters"):
        return {}
    names = ["model", "data", "initial", *(["loss"] if callable(columns.get("loss")) else [])]
    return {name: columns.pop(name) for name in names if name in columns}


class Run:
    """One run of a study whose spec names your script as its `command`.

    If the script ends on `phdim.Diverged`, as a recorder raises for NaN, the run is `diverged`.

    Attributes:
        settings: the spec's [run], and this run's values from [grid].
        folder: this run's own. It outlives an interruption, so checkpoints belong there.
    """

    def __init__(self, arguments: Sequence[str] | None = None) -> None:
        arguments = sys.argv[1:] if arguments is None else arguments
        if len(arguments) < 2:
            raise ValueError("expected the arguments settings.json result.json from `phdim study`")
        self._result = Path(arguments[-1]).absolute()
        self.settings: dict[str, Any] = json.loads(Path(arguments[-2]).read_bytes())
        self.folder: Path = self._result.parent
        self._report_error = sys.excepthook
        sys.excepthook = self._end_on_error

    def _end_on_error(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self._report_error(kind, error, trace)
        if isinstance(error, Diverged):
            self.finish(None, status="diverged", reason=str(error))
            sys.exit(0)

    def finish(
        self,
        gap: Any,
        *,
        recorder: Recording | None = None,
        measures: Mapping[str, Any] | None = None,
        status: str = "ok",
        **columns: Any,
    ) -> None:
        """Writes the result.

        Args:
            gap: the generalization gap. None or NaN marks the run as diverged.
            recorder: is measured as the spec's `measures` say, and stored as its `keep` says.
            measures: your own, which are audited too.
            status: ok, max_steps, diverged or failed.
            columns: go into the table, and are not audited. But if `model` is a torch.nn.Module,
                it goes to `measure_model` with `data`, `initial` and a callable `loss`, for the
                measures of a model that the spec's `measures` name, or else for all.
        """
        cores = int(os.environ.get("PHDIM_CORES", 0))
        has_finished = status in ("ok", "max_steps")
        of_model = _take_model_arguments(columns)
        settings = json.dumps(self.settings)
        known = {}
        if of_model and has_finished:
            names = model_measures_of(settings) or None
            known = measure_model(**of_model, measures=names, threads=cores or None)
        recorded = {}
        if recorder is not None and has_finished:
            columns["recorded_iterates"] = len(recorder)
            recorded = json.loads(
                recorder._trajectory.measure_and_keep(settings, self._result, cores)
            )
        result = {
            "status": status,
            "gap": gap,
            **columns,
            "measures": known | recorded | {**(measures or {})},
        }
        self._result.write_text(json.dumps(result, default=plain))
