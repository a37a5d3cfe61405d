"""Training trajectories."""

import json
import warnings
from os import PathLike
from typing import Any

from phdim import _arguments, _core, _tensors


class Recording:
    """A trajectory that can be measured: a `Recorder`, or what `open_recording` gives."""

    def __init__(self, trajectory: _core.Trajectory, iterates: int = 0) -> None:
        self._trajectory = trajectory
        self._iterates = iterates

    def measures(
        self,
        measures: _arguments.Names = None,
        *,
        alpha: float = 1.0,
        draws: int = 4,
        scale: float | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> dict[str, Any]:
        """The measures, keyed like a study's results.csv.

        A name from `measure_names()` gives NAME_euclidean, of the weights, and with recorded losses
        NAME_loss. The default is ph_dimension; weight_norm and step_size always come. An undefined
        value is None, with NAME_reason beside it. `sketched` and `loss_subset` say whether the
        memory budget was exceeded, and `recording_note` which tensors or iterates were left out.
        `scale` is by default the root of the training samples.
        """
        if 0 < len(self) < self._iterates:
            warnings.warn(
                f"only {len(self)} of {self._iterates} iterates are recorded, "
                "and dimensions compare only at an equal number",
                stacklevel=2,
            )
        text = self._trajectory.measures(
            _arguments.names_of(measures),
            _arguments.measure_options(alpha, draws, scale, seed),
            _arguments.threads_of(threads),
        )
        return dict(json.loads(text))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a safetensors file for `open_recording` and `phdim measure`."""
        self._trajectory.save(path)

    def __len__(self) -> int:
        return self._trajectory.size()

    def __repr__(self) -> str:
        return f"<phdim.{type(self).__name__} of {len(self)} iterates>"


class Recorder(Recording):
    """Follows your training, and keeps its latest `iterates` steps.

    Args:
        iterates: dimensions compare only at an equal number of them.
        memory_budget: bytes, or text like "8GB". Within it the trajectory is exact. Beyond it the
            weights are sketched, a weighted subset of the losses is kept, and 5,000 iterates take
            at most 0.5 GB.
        train_samples: sets the magnitude's scale. By default, the number of losses.
        seed: of the sketch and the subset.
        threads: by default all cores. It changes no result.
    """

    def __init__(
        self,
        iterates: int = 5000,
        *,
        memory_budget: float | str = "4GB",
        train_samples: int = 0,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        super().__init__(
            _core.Trajectory(
                _arguments.whole("iterates", iterates),
                str(memory_budget),
                _arguments.whole("train_samples", train_samples, 0, 10**15),
                _arguments.seed_of(seed),
                _arguments.threads_of(threads),
            ),
            iterates,
        )

    def add(self, parameters: Any, losses: Any = None) -> None:
        """Adds one iterate. Call it after each step. Unchanged weights are no iterate.

        Args:
            parameters: a `torch.nn.Module`, a state dict, an array, or lists or dicts of arrays,
                on any device. The tensors that training changes count. Shards are refused.
            losses: the loss of each sample of one fixed set, never of the current batch: an array,
                or a list of its pieces.

        Raises:
            Diverged: if a value is not finite. Earlier steps stay.
            ValueError: if a count has changed, and for any other bad input.
        """
        row = None if losses is None else _arguments.row_of(losses)
        if row is not None and row[0].size == 1:
            raise ValueError('found one loss, expected one for each sample; use reduction="none"')
        self._trajectory.add(_tensors.tensors_of(parameters), row)


def open_recording(path: str | PathLike[str]) -> Recording:
    """Opens what `Recorder.save` wrote, or what a study kept of a run."""
    return Recording(_core.Trajectory(path))
