"""The audit's statistics beside SciPy, tigramite, published scores and plain restatements."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import answer, audit, finding, grid

PGDL = "bs,convwidth,dropout_p,weight_decay,num_dense_layers,num_conv_blocks"


def close(value):
    return pytest.approx(value, abs=1e-9)


def test_the_published_pgdl_table(shared):
    expected = json.loads((shared / "tables/pgdl/task1.expected.json").read_text())
    table = shared / "tables/pgdl/task1.csv"
    result = answer("audit", table, "--gap=gen_gap", "--hyper", PGDL, "--permutations=99")
    assert len(expected) == 4
    for name, values in expected.items():
        for hyper, value in values.pop("granulated_by_hyperparameter").items():
            assert finding(result, name, "granulated_kendall", f"vary={hyper}")["value"] == close(
                value
            )
        for statistic, value in values.items():
            assert finding(result, name, statistic)["value"] == close(value)


def test_a_published_random_search(shared):
    table = shared / "tables/mbe/image_runs.csv"
    options = ["--gap=train_acc,final_acc", "--hyper=lr,wd,dropout,arch,optimizer", "--by=arch"]
    result = answer("audit", table, *options, "--measures=weight_l2", "--permutations=99")
    for arch, runs in pd.read_csv(table).groupby("arch"):
        gap = (runs.train_acc - runs.final_acc).abs().round(12)
        rho = finding(result, "weight_l2", "spearman", f"arch={arch}")
        assert rho["value"] == close(stats.spearmanr(runs.weight_l2, gap).statistic)
        assert rho["low"] < rho["value"] < rho["high"]
    assert finding(result, "weight_l2", "partial_spearman")["approximate"]


@pytest.mark.parametrize("digits", [0, 6])
def test_correlations_and_the_papers_test(digits):
    frame = grid().round({"gap": digits, "echo": digits})
    result = audit(frame, permutations=9999)
    for name, correlate in [("spearman", stats.spearmanr), ("kendall", stats.kendalltau)]:
        assert finding(result, "echo", name)["value"] == close(correlate(frame.echo, frame.gap)[0])
        by_seed = [correlate(runs.echo, runs.gap)[0] for _, runs in frame.groupby("seed")]
        assert finding(result, "echo", f"{name}_seed_mean")["value"] == close(np.mean(by_seed))
        assert finding(result, "echo", f"{name}_seed_sd")["value"] == close(np.std(by_seed, ddof=1))
        runs = frame[frame.batch_size == 64]
        left = [y - np.polyval(np.polyfit(runs.lr, y, 1), runs.lr) for y in (runs.echo, runs.gap)]
        found = finding(result, "echo", f"linear_partial_{name}", "batch_size=64")
        assert found["value"] == close(correlate(*np.round(left, 10))[0])
        assert finding(result, "noise", name)["p_value"] == pytest.approx(
            correlate(frame.noise, frame.gap).pvalue, abs=0.03
        )


def test_the_test_within_cells():
    frame = grid()

    def centred(values):
        cells = np.reshape(values, (12, 5))
        return cells - cells.mean(1, keepdims=True)

    echo, gap = (centred(stats.rankdata(centred(frame[name].values))) for name in ("echo", "gap"))

    def rho(gap):
        left = [x - x.mean(-2, keepdims=True) for x in (echo, gap)]
        return stats.pearsonr(left[0].ravel(), left[1].reshape(*gap.shape[:-2], 60), axis=-1)[0]

    null = rho(np.random.default_rng(0).permuted(np.tile(gap, (9999, 1, 1)), axis=2))
    found = finding(audit(frame, permutations=9999), "echo", "partial_spearman")
    assert found["value"] == close(rho(gap))
    assert found["p_value"] == pytest.approx(np.mean(abs(null) >= abs(rho(gap)) - 1e-11), abs=0.02)


def test_sign_errors_and_psi_over_seeds():
    frame = grid()
    cells = dict(list(frame.groupby(["lr", "batch_size"])))
    shares = [
        np.mean(
            np.subtract.outer(a.echo.values, b.echo.values)
            * np.subtract.outer(a.gap.values, b.gap.values)
            < 0
        )
        for (first, a), (second, b) in itertools.combinations(cells.items(), 2)
        if first[0] == second[0] or first[1] == second[1]
    ]
    result = audit(frame)
    assert finding(result, "echo", "sign_error_mean")["value"] == close(np.mean(shares))
    assert finding(result, "echo", "sign_error_max")["value"] == close(max(shares))
    parts = [
        np.mean([stats.kendalltau(s.echo, s.gap)[0] for _, s in frame.groupby([fixed, "seed"])])
        for fixed in ("lr", "batch_size")
    ]
    assert finding(result, "echo", "granulated_kendall")["value"] == close(np.mean(parts))


def test_binned_cmi_is_the_plug_in_estimate():
    from sklearn.metrics import mutual_info_score

    frame = grid(seeds=9)
    thirds = (frame.groupby(["lr", "batch_size"])[["gap", "linked"]].rank().values - 1) // 3
    expected = np.mean(
        [mutual_info_score(*cell.astype(int).T) for cell in thirds.reshape(12, 9, 2)]
    )
    found = finding(audit(frame), "linked", "cmi")
    assert (found["value"], found["note"]) == (close(expected), "H1")


@pytest.mark.heavy
def test_neighbour_cmi_is_tigramites():
    from tigramite.independence_tests.cmiknn import CMIknn

    lr, first, second = np.random.default_rng(0).normal(size=(3, 300))
    frame = pd.DataFrame({"lr": lr, "gap": lr + first, "m": lr + first + second})
    test = CMIknn(knn=30, transform="ranks", workers=1)
    expected = test.get_dependence_measure(frame[["m", "gap", "lr"]].values.T.copy(), np.arange(3))
    assert finding(audit(frame, hyper="lr"), "m", "cmi")["value"] == pytest.approx(
        expected, abs=1e-6
    )


def test_held_out_r2_sees_what_each_side_knows():
    result = audit(grid(rates=6, seeds=10))
    r2 = {
        name: finding(result, "linked", f"r2_{name}")["value"]
        for name in ("measure", "hyperparameters", "both")
    }
    assert 0.8 < r2["hyperparameters"] < r2["measure"] < 1 and r2["both"] > r2["hyperparameters"]
    assert finding(result, "noise", "r2_measure")["value"] < 0.02
    assert finding(result, "noise", "spearman_vs_best")["high"] < 0
