"""Whether measures rank configurations by their gap, and add to what is known already."""

import json
from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from phdim import _core
from phdim._arguments import Names, names_of, seed_of, threads_of, whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Audit:
    """What an audit found.

    Attributes:
        findings: a frame of measure, statistic, group, value, low, high, p_value, n and more.
        verdicts: a frame of measure, group, verdict, ranks, adds, fails_on, tau, partial_rho,
            reason and adjusted_p_value.
        notes: what was chosen, and what was left out.
    """

    def __init__(self, found: _core.Audit) -> None:
        import pandas  # here, since it takes longer to load than all the rest

        self._found = found
        document = self.to_dict()
        self.findings: DataFrame = pandas.DataFrame(document["findings"]).astype(
            dict.fromkeys(["value", "low", "high", "p_value"], float)
        )
        self.verdicts: DataFrame = pandas.DataFrame(document["verdicts"])
        self.notes: list[str] = document["notes"]

    def to_dict(self) -> dict[str, Any]:
        """What `phdim audit --json` prints."""
        return dict(json.loads(self._found.json()))

    def plot(
        self,
        kind: str = "ranking",
        measure: str | None = None,
        *,
        labels: Mapping[str, str] | None = None,
        group: str = "",
        width: float | None = None,
    ) -> "Figure":
        """One figure of the report, as a matplotlib Figure.

        Args:
            kind: ranking, map, versus or cmi, of all measures; or scatter, sweep or nulls, of one.
            measure: for those three; by default the one that ranks best.
            labels: what to print for any name. A label may hold mathtext, and a name stays text.
            group: a level of `by`, like "init=standard"; by default the whole table.
            width: in inches; by default 5.5 or 3.25, the columns of NeurIPS and of ICML.
        """
        from phdim._report.figures import draw

        data = json.loads(self._found.figure(kind, measure or "", group))
        return draw(data, labels, width)

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes the HTML report, and in a folder beside it each figure and table."""
        self._found.save_report(path)

    def __repr__(self) -> str:
        return self._found.text()

    def _repr_html_(self) -> str:
        from phdim._report.files import image
        from phdim._report.page import render

        page = json.loads(self._found.summary())
        return render(page, [image(data) for data in page["figures"]])


def _cell_text(cell: Any) -> str:
    if getattr(cell, "shape", None) == ():  # a tensor prints only four digits
        cell = cell.item()
    return "" if cell is None else str(cell)


def _table_of(table: Any) -> _core.Table:
    if isinstance(table, str | PathLike):
        return _core.read_table(table)
    import pandas

    if not isinstance(table, pandas.DataFrame | Mapping | list | tuple):
        raise ValueError(f"found {type(table).__name__}, expected a frame, a list or a path")
    frame = pandas.DataFrame(table)
    if len(frame) == 0:
        raise ValueError("the table has no rows")
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    return _core.table_of(
        [(str(name), [_cell_text(cell) for cell in cells]) for name, cells in frame.items()]
    )


def audit(
    table: Any,
    gap: Names,
    hyper: Names,
    *,
    measures: Names = None,
    baseline: Names = None,
    versus: str | None = None,
    control: Names = None,
    within: str | None = None,
    by: str | None = None,
    sweep: str | None = None,
    replicate: str | None = None,
    converged_only: bool = False,
    permutations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Audit:
    """Audits a table with one trained model a row.

    Args:
        table: a pandas frame, a list of dicts, a dict of columns, or the path of a file.
        gap: its column, or two whose absolute difference it is.
        hyper: the hyperparameters.
        measures: by default the other numeric columns, but not held-out scores, parts of the gap,
            settings, identifiers and times.
        baseline: what a measure must add to; by default the training loss and the number of steps,
            where the table has them. "none" or an empty list asks for none.
        versus: each measure is compared with it; by default the best baseline, else the best
            measure.
        control: what the paper's test regresses on; by default the learning rate.
        within: the tests are repeated at each of its levels; by default the batch size.
        by: the whole audit is repeated at each of its levels.
        sweep: the report plots means against it.
        replicate: a column that labels repeats. Seeds and folds are found by their names.
        converged_only: keep only rows whose status is ok, finished or the like.
        permutations: for each test; by default 9,999.
        seed: of the permutations and the bootstrap.
        threads: by default all cores. It changes no result.
    """
    options = {
        "gap": names_of(gap),
        "hyper": names_of(hyper),
        "measures": names_of(measures),
        "baseline": None if baseline is None else names_of(baseline) or "none",
        "versus": versus,
        "control": names_of(control),
        "within": within,
        "by": by,
        "sweep": sweep,
        "replicate": replicate,
        "converged_only": bool(converged_only),
        "permutations": None if permutations is None else whole("permutations", permutations),
        "seed": seed_of(seed),
    }
    given = json.dumps({name: value for name, value in options.items() if value is not None})
    file = table if isinstance(table, str | PathLike) else None
    return Audit(_core.audit(_table_of(table), given, file, threads_of(threads)))
