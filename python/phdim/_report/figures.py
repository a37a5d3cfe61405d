"""Draws a figure from its numbers."""

from collections.abc import Callable, Mapping

import matplotlib
from matplotlib.figure import Figure

from . import of_measures, of_runs, of_tests
from .style import SETTINGS, Data, Style

_KINDS: dict[str, Callable[[Data, Style], Figure]] = {
    "ranking": of_measures.ranking,
    "map": of_measures.hyperparameter_map,
    "versus": of_measures.versus,
    "cmi": of_tests.cmi,
    "nulls": of_tests.nulls,
    "hypotheses": of_tests.hypotheses,
    "scatter": of_runs.scatter,
    "sweep": of_runs.sweep,
    "fit": of_runs.fit,
}


def draw(data: Data, labels: Mapping[str, str] | None = None, width: float | None = None) -> Figure:
    with matplotlib.rc_context(SETTINGS):
        return _KINDS[data["kind"]](data, Style(labels or {}, width))
