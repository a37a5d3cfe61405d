"""The two answers beside SciPy, a prototype in NumPy, published tables and real networks."""

import importlib.util

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import phdim
import twins
from support import answer, audit, finding, grid, refusal, run, script_study, study, verdicts

PGDL = "bs,convwidth,dropout_p,weight_decay,num_dense_layers,num_conv_blocks"


def search(runs=150, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((runs, 2)), columns=["lr", "wd"])
    frame["optimizer"] = random.choice(["adam", "sgd"], runs)
    trend = 6 * frame.lr + 2 * np.sin(5 * frame.wd) + 2 * (frame.optimizer == "sgd")
    noise = random.uniform(-1.7, 1.7, size=(4, runs))
    return frame.assign(
        gap=trend + noise[0],
        linked=trend + noise[0] + noise[1],
        echo=trend + noise[2],
        noise=noise[3],
    )


def test_a_random_search_gets_verdicts():
    result = audit(search(), hyper="lr,wd,optimizer")
    assert verdicts(result) == {"linked": "predictive", "echo": "ranks", "noise": "uncorrelated"}
    reason = verdicts(result, "reason")["linked"]
    assert "a smooth fit of the hyperparameters" in reason and "was not tested" in reason


def test_the_smooth_test_is_the_prototypes(shared):
    spec = importlib.util.spec_from_file_location("prototype", shared / "prototypes/smooth_link.py")
    prototype = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(prototype)
    frame = search(300)
    settings = frame[["lr", "wd"]].assign(optimizer=frame.optimizer == "sgd").to_numpy(float)
    link = prototype.SmoothLink(settings, frame.gap.to_numpy(), text_columns=[2])
    result = audit(frame, hyper="lr,wd,optimizer")
    for name in ("linked", "echo", "noise"):
        expected, found = (
            link.test(frame[name].to_numpy()),
            finding(result, name, "partial_spearman"),
        )
        far_end = "high" if expected["r"] > 0 else "low"
        assert [found["value"], found[far_end]] == pytest.approx(
            [expected["r"], expected[far_end]], abs=0.005
        )
        assert finding(result, name, "misfit")["value"] == pytest.approx(
            expected["misfit"], rel=0.1, abs=0.002
        )
        # phdim has one more check against cliffs, which can only raise p.
        assert found["p_value"] > 0.8 * expected["p"] - 1e-9 and (found["p_value"] < 0.05) == (
            expected["p"] < 0.05
        )


def test_tau_over_configurations_and_its_jackknife():
    means = grid().groupby(["lr", "batch_size"]).mean()
    found = finding(audit(grid()), "echo", "configuration_kendall")
    assert found["value"] == pytest.approx(stats.kendalltau(means.echo, means.gap)[0])
    frame = search(60)
    rests = [frame.drop(run) for run in frame.index]
    taus = np.array(
        [
            [stats.kendalltau(rest[name], rest.gap)[0] for rest in rests]
            for name in ("echo", "linked")
        ]
    )
    result = audit(frame, "--versus=linked", hyper="lr,wd,optimizer")
    for statistic, values in [
        ("configuration_kendall", taus[0]),
        ("kendall_difference", taus[0] - taus[1]),
    ]:
        found = finding(result, "echo", statistic)
        margin = stats.t.ppf(0.975, 59) * np.sqrt(59 * values.var())
        assert found["high"] - found["value"] == pytest.approx(margin)


def test_an_echo_of_one_hyperparameter_fails_on_the_other():
    frame = grid(rates=6, batches=(16, 32, 64, 128, 256))
    frame = frame.assign(
        gap=np.log(frame.lr / frame.batch_size**2) + frame.noise / 4, echo=frame.batch_size
    )
    result = audit(frame, "--measures=echo")
    (verdict,) = result["verdicts"]
    assert (verdict["verdict"], verdict["ranks"], verdict["fails_on"]) == (
        "confounded",
        "partly",
        ["lr"],
    )
    shares = [
        finding(result, "echo", "agreement", f"vary={name}")["value"]
        for name in ("lr", "batch_size")
    ]
    assert shares == [0.5, 1]


def test_a_tie_is_half_a_sign_error():
    frame = grid()
    almost_constant = 1.0 * ((frame.lr == 0.001) & (frame.batch_size == 128))
    result = audit(frame.assign(m=almost_constant), "--measures=m,echo")
    errors = [finding(result, name, "sign_error_mean")["value"] for name in ("m", "echo")]
    assert errors[1] < 0.4 < errors[0] < 0.5


def with_training_loss():
    frame = grid(rates=6, seeds=10)
    loss = np.exp(frame.pop("noise") / 2)
    return frame.assign(train_loss=loss, gap=frame.gap - 2 * loss, copy=loss + frame.echo % 0.1)


def test_baselines():
    frame = with_training_loss()
    assert audit(frame)["baselines"] == ["train_loss"]
    assert [verdicts(audit(frame), "adds")[name] for name in ("copy", "train_loss")] == [
        "little",
        "yes",
    ]
    assert verdicts(audit(frame, "--baseline=none"), "adds")["copy"] == "yes"
    found = phdim.audit(frame, "gap", ["lr", "batch_size"], baseline=[], permutations=199)
    assert found.to_dict() == audit(frame, "--baseline=none")
    rival = audit(frame.assign(again=frame.linked), "--baseline=linked", "--measures=again")
    assert verdicts(rival, "adds") == {"again": "little"}
    assert "cannot be a baseline" in refusal(
        "audit", "table.csv", "--gap=gap", "--hyper=lr", "--baseline=gap"
    )


def test_whom_the_measures_are_compared_with():
    def rival(frame, *options):
        return finding(audit(frame, *options), "echo", "kendall_difference")["note"]

    assert rival(with_training_loss()) == "against train_loss"
    assert rival(grid(rates=6, seeds=2)) == "against linked"
    assert rival(grid(), "--versus=noise", "--measures=echo") == "against noise"


def test_a_comparison_is_on_the_runs_that_have_both():
    frame = grid(rates=6)
    holes = frame.assign(linked=frame.linked.where(frame.lr > 0.001))
    found = [
        finding(audit(table, "--versus=linked"), "echo", "kendall_difference")
        for table in (holes, holes.dropna())
    ]
    assert found[0] == found[1]


def test_a_spec_names_baselines():
    script_study("result['steps'] = 9 + seed * x; result['measures']['n'] = seed**2 + x")
    assert study()["baselines"] == ["steps"]
    other = study("--set=audit.baseline=none", "--set=audit.versus=n")
    assert other["baselines"] == [] and finding(other, "m", "kendall_difference")[
        "reason"
    ].startswith("against n")


def test_one_seed_of_a_plane_never_adds():
    frame = grid(rates=8, batches=range(16, 144, 16), seeds=1)
    result = audit(frame, "--measures=linked")
    assert finding(result, "linked", "partial_spearman")["p_value"] < 0.01
    assert verdicts(result, "adds") == {"linked": "unknown"}


@pytest.mark.large
def test_a_large_search_is_tested_on_a_subset():
    result = audit(search(3000), "--measures=linked", hyper="lr,wd,optimizer")
    assert verdicts(result) == {"linked": "predictive"}
    assert "on a random 1024 of the runs" in verdicts(result, "reason")["linked"]


def test_transfer_is_least_squares_on_normal_scores():
    frame = grid()
    scores = stats.norm.ppf((frame.echo.rank() - 0.5) / len(frame))
    errors = 0
    for rate in frame.lr.unique():
        held = frame.lr == rate
        line = np.polyfit(scores[~held], frame.gap[~held], 1)
        errors += ((np.polyval(line, scores[held]) - frame.gap[held]) ** 2).sum()
    found = finding(audit(frame), "echo", "transfer_r2", "vary=lr")["value"]
    assert found == pytest.approx(1 - errors / frame.gap.var(ddof=0) / len(frame), abs=0.005)


@pytest.mark.large
@pytest.mark.parametrize("draw", [twins.grid, twins.search])
def test_the_measures_of_a_twin_add_nothing(draw):
    frames = [draw(np.random.default_rng(seed)) for seed in range(12)]
    found = pd.concat(
        phdim.audit(frame, "gap", twins.HYPER, permutations=199).verdicts for frame in frames
    )
    of_twins = found[found.measure != "train_loss"]
    assert (of_twins.adds == "yes").sum() <= 2 and (
        of_twins.ranks.isin(["yes", "partly"])
    ).sum() > 5


def test_the_published_grid(shared):
    table = shared / "tables/pgdl/task1.csv"
    result = answer(
        "audit", table, "--gap=gen_gap", "--hyper", PGDL, "--permutations=99", "--versus=VR"
    )
    assert (
        set(verdicts(result, "ranks").values()) <= {"yes", "partly"}
        and len(result["verdicts"]) == 4
    )
    assert "convwidth" in verdicts(result, "fails_on")["WCV"]
    lead = finding(result, "WCV", "kendall_difference")
    assert [lead[key] for key in ("value", "low", "high")] == pytest.approx(
        [0.24, 0.15, 0.33], abs=0.01
    )


@pytest.mark.large
def test_the_published_search(shared):
    command = [
        "audit",
        shared / "tables/mbe/image_runs.csv",
        "--gap=train_acc,final_acc",
        "--hyper=lr,wd,dropout,arch,optimizer",
    ]
    found = verdicts(answer(*command))
    assert len(found) == 37 and "inconclusive" not in found.values()
    assert found["random_metric"] == "uncorrelated"
    screen = run("phdim", *command).stdout.splitlines()
    assert len(screen) <= 25 and max(map(len, screen)) <= 100
