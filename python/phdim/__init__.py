"""Does this measure really predict generalization?

`ph_dimension` and `measure` read points, a `Recorder` follows your training, and `measure_model`
gives the known measures of a trained model. `audit` tests a table of trained models, and `study`
trains a grid of them.
"""

from phdim._audit import Audit, audit
from phdim._contract import Run
from phdim._core import Diverged, measure_names
from phdim._core import version as __version__
from phdim._estimator import PHDimension
from phdim._measure import Dimension, measure, ph_dimension
from phdim._model import measure_model
from phdim._recorder import Recorder, Recording, open_recording
from phdim._study import Study, dry_run, study

__all__ = [
    "Audit",
    "Dimension",
    "Diverged",
    "PHDimension",
    "Recorder",
    "Recording",
    "Run",
    "Study",
    "__version__",
    "audit",
    "dry_run",
    "measure",
    "measure_model",
    "measure_names",
    "open_recording",
    "ph_dimension",
    "study",
]
