"""Permutation tests, and whole audits."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from timing import command, require_agreement, row, stages, timed

random = np.random.default_rng(0)


def permutations(_):
    from tigramite.independence_tests.cmiknn import CMIknn

    lr, gap, measure = random.normal(size=(3, 360)).cumsum(0)
    pd.DataFrame({"lr": lr, "gap": gap, "measure": measure}).to_csv("table.csv")
    ours = stages("table.csv")

    def compare(name, count, peer, seconds, value):
        require_agreement(name, ours[name][1], value, 1e-5)
        row(f"{name}, 360 runs, {count} permutations, C++", peer, seconds, ours[name][0])

    options = {"permutation_type": "pairings", "n_resamples": 9999}
    for name, correlate in [("spearman", stats.spearmanr), ("kendall", stats.kendalltau)]:
        seconds, test = timed(
            stats.permutation_test, [gap], lambda y, f=correlate: f(measure, y)[0], **options
        )
        compare(name, 9999, "SciPy", seconds, test.statistic)
    method = stats.PermutationMethod(9999)
    seconds, test = timed(
        stats.pearsonr, stats.rankdata(gap), stats.rankdata(measure), method=method
    )
    compare("spearman", 9999, "SciPy, vectorised `pearsonr` of ranks", seconds, test.statistic)

    test = CMIknn(knn=36, transform="ranks", sig_samples=2499, shuffle_neighbors=5)
    array, roles = np.array([measure, gap, lr]), np.arange(3)
    value = test.get_dependence_measure(array.copy(), roles)
    compare(
        "cmi",
        2499,
        "tigramite",
        timed(test.get_shuffle_significance, array, roles, value)[0],
        value,
    )


def grid_of(levels, measures):
    names = ["lr", "batch_size", "seed"]
    frame = pd.MultiIndex.from_product(
        [range(1, 1 + count) for count in levels], names=names
    ).to_frame(index=False)
    for name in ["gap", *(f"m{index}" for index in range(measures))]:
        frame[name] = np.log(frame.lr / frame.batch_size) + random.normal(size=len(frame))
    return frame, "lr,batch_size"


def search_of(runs, measures):
    settings = ["lr", "wd", "dropout", "momentum"]
    frame = pd.DataFrame(random.random((runs, len(settings))), columns=settings)
    for name in ["gap", *(f"m{index}" for index in range(measures))]:
        frame[name] = 4 * frame.lr + np.sin(5 * frame.wd) + random.normal(size=runs)
    return frame, ",".join(settings)


def audits(_):
    for kind, (frame, hyper), more in [
        ("a grid", grid_of((6, 6, 10), 5), []),
        ("a grid", grid_of((50, 20, 5), 50), []),
        ("a grid, with its report", grid_of((50, 20, 5), 50), ["--report=report.html"]),
        ("a grid", grid_of((20, 10, 50), 50), []),
        ("a random search", search_of(1000, 30), []),
        ("a random search", search_of(100_000, 10), []),
    ]:
        frame.to_csv("table.csv")
        options = ["--gap=gap", f"--hyper={hyper}", "--json", *more]
        seconds, (_, memory) = timed(command, "phdim", "audit", "table.csv", *options)
        page = f", a page of {Path('report.html').stat().st_size / 1e6:.1f} MB" if more else ""
        measures = frame.filter(regex=r"^m\d").shape[1]
        size = f"{len(frame):,} runs × {measures} measures"
        row(f"audit of {kind}, {size}", None, 0, seconds, f"{memory / 1e6:.0f} MB{page}")
