"""What counts as a run, a replicate and a measure, in tables as tracking tools export them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import phdim
from support import audit, finding, grid, refusal, tiny_study, verdicts

HYPER = ["lr", "batch_size"]
random = np.random.default_rng(0)


def numbers(frame, gap="gap", hyper=HYPER, **options):
    """Every figure of an audit, and its verdicts."""
    found = phdim.audit(frame, gap, hyper, permutations=99, **options)
    figures = found.findings[["value", "low", "high", "p_value", "n"]].fillna(-9)
    return figures.round(9).to_numpy().tolist(), list(found.verdicts.verdict)


def with_unfinished(column, finished, *others):
    """The clean grid, and more seeds that stopped early, with a low gap and low measures."""
    early = grid(seeds=len(others), seed=1)
    early[["gap", "linked", "echo", "noise"]] -= 2
    early = early.assign(**{column: np.array(others)[early.seed]}, seed=early.seed + 5)
    return pd.concat([grid().assign(**{column: finished}), early], ignore_index=True)


def prefixed(frame, setting, result):
    names = {name: setting + name for name in [*HYPER, "seed"]}
    return frame.rename(columns=names | {name: result + name for name in grid().columns[3:]})


def ids(frame):
    return [f"{value:08x}" for value in random.integers(2**32, size=len(frame))]


def clock(frame):
    return frame.gap * 10 + 100 + random.random(len(frame))


def wandb():
    frame = with_unfinished("State", "finished", "crashed", "failed", "killed", "running")
    more = {
        "Name": ids(frame),
        "Notes": "-",
        "User": random.choice(["ann", "bo"], len(frame)),
        "Created": "2025-03-01T10:00:00.000Z",
        "Runtime": clock(frame).round(),
        "Sweep": "x1y2",
        "_step": 999,
        "_timestamp": 1.7e9 + clock(frame),
        "val/loss": frame.gap + 0.1,
    }
    return frame.assign(**more), "", ""


def mlflow():
    frame = with_unfinished("status", "FINISHED", "FAILED", "KILLED", "RUNNING", "SCHEDULED")
    more = {
        "run_id": ids(frame),
        "experiment_id": 7,
        "artifact_uri": ids(frame),
        "start_time": pd.to_datetime(clock(frame), unit="s"),
        "metrics.test_accuracy": 0.9 - frame.gap / 100,
        "tags.mlflow.user": random.choice(["ann", "bo"], len(frame)),
        "params.output_dir": ids(frame),
    }
    return prefixed(frame, "params.", "metrics.").assign(**more), "params.", "metrics."


def optuna():
    frame = with_unfinished("state", "COMPLETE", "PRUNED", "FAIL", "WAITING")
    more = {
        "number": range(len(frame)),
        "value": frame.gap**3,
        "datetime_start": pd.to_datetime(clock(frame), unit="s"),
        "duration": pd.to_timedelta(clock(frame), unit="s"),
        "system_attrs_grid_id": random.permutation(len(frame)),
    }
    return prefixed(frame, "params_", "user_attrs_").assign(**more), "params_", "user_attrs_"


def ray_tune():
    frame = with_unfinished("done", True, False)
    more = dict.fromkeys(["time_this_iter_s", "time_total_s", "timestamp"], clock(frame)) | {
        "trial_id": ids(frame),
        "training_iteration": 10,
        "iterations_since_restore": 10,
        "pid": random.integers(9999, size=len(frame)),
        "hostname": random.choice(["a", "b"], len(frame)),
        "logdir": ids(frame),
    }
    return prefixed(frame, "config/", "").assign(**more), "config/", ""


@pytest.mark.parametrize("tool", [wandb, mlflow, optuna, ray_tune])
def test_an_export_gives_the_audit_of_the_clean_table(tool):
    frame, setting, result = tool()
    frame.to_csv("export.csv")
    names = {"gap": result + "gap", "hyper": [setting + name for name in HYPER]}
    assert numbers("export.csv", **names) == numbers(grid())
    assert numbers(frame, **names, converged_only=True) == numbers(grid())


def test_a_table_without_states_cannot_be_cut_to_converged_runs():
    with pytest.raises(ValueError, match="needs a column 'status' or 'state'"):
        numbers(grid(), converged_only=True)


@pytest.mark.parametrize("name", ["model_seed", "params_seed", "config.seed", "fold", "randomSeed"])
def test_a_seed_under_another_name(name):
    renamed = grid().rename(columns={"seed": name})
    assert numbers(renamed) == numbers(renamed, hyper=[*HYPER, name]) == numbers(grid())


def test_each_of_several_seeds_is_taken_out():
    frame = grid(seeds=6).drop(columns=["linked", "noise"])
    effect = 3 * (frame.seed % 2) + 2 * (frame.seed // 2)
    frame = frame.assign(gap=frame.gap + effect, echo=frame.echo + effect)
    split = frame.assign(init_seed=frame.seed % 2, fold=frame.seed // 2).drop(columns="seed")
    result = audit(split)
    assert verdicts(result, "adds") == {"echo": "unknown"}
    assert finding(result, "echo", "partial_spearman_with_seeds")["low"] > 0.4


@pytest.mark.parametrize(
    ("name", "levels"), [("optimizer", ["sgd", "adam"]), ("tau", [0.1, 0.5]), ("k", [0.317, 0.729])]
)
def test_a_setting_that_was_left_out_is_held_fixed(name, levels):
    frame = grid(seeds=6)
    second = frame.seed % 2
    frame[["gap", "echo"]] += 2 * second.to_numpy()[:, None]
    frame = frame.assign(**{name: np.array(levels)[second]}, seed=random.permutation(len(frame)))
    assert numbers(frame) == numbers(frame, hyper=[*HYPER, name])
    assert numbers(frame, measures="echo")[1] != ["predictive"]


def test_a_setting_left_out_of_a_random_search():
    frame = pd.DataFrame(random.random((40, 4)), columns=["lr", "weight_decay", "gap", "m"])
    assert audit(frame, hyper="lr")["hyper"] == ["lr", "weight_decay"]


def test_measures_with_names_like_other_things_stay_measures():
    names = ["spectral_gap", "max_eig_val", "seed_variance", "stability_index", "params_norm"]
    names += ["params.norm", "prediction/depth", "escape_time", "l2_path", "dev_from_init"]
    frame = grid().assign(**{name: random.random(60) for name in names})
    assert audit(frame)["measures"] == ["linked", "echo", "noise", *names]


@pytest.mark.parametrize("seeds", ["recur", "differ"])
def test_outcomes_are_no_settings(seeds):
    frame = grid(seeds=10)
    frame = frame if seeds == "recur" else frame.assign(seed=random.permutation(120))
    outcomes = {
        "train/learning_rate": frame.lr * random.random(120),
        "lr-SGD": frame.lr * random.choice([0.1, 0.5], 120),
        "best_epoch": random.choice([10, 20, 50], 120),
        "spikes": frame.noise.round().clip(-2, 2) + 2,
        "sparsity": (0.5 + frame.noise / 100).round(2),
    }
    result = audit(frame.assign(**outcomes))
    assert result["hyper"] == HYPER and {"spikes", "sparsity"} < set(result["measures"])


def test_epochs_before_an_early_stop_and_other_names_of_baselines():
    frame = grid().assign(epochs=random.integers(10, 30, 60))
    for name in ("avg_train_loss", "train_loss_step", "tr_loss", "train/nll", "loss"):
        result = audit(frame.assign(**{name: random.random(60)}), permutations=9)
        assert (result["hyper"], result["baselines"]) == (HYPER, [name, "epochs"])


def test_a_gap_that_changes_sign_is_noted():
    frame = grid().rename(columns={"gap": "val_loss"}).assign(train_loss=7)
    found = phdim.audit(frame, ["train_loss", "val_loss"], HYPER, permutations=9)
    assert "has the other sign" in found.notes[0]


def test_groups_show_their_direction():
    frame = grid(rates=6, batches=(32, 64))
    frame["echo"] *= np.where(frame.batch_size == 32, 1, -1)
    text = repr(phdim.audit(frame, "gap", "lr", measures="echo", by="batch_size", permutations=9))
    assert "echo (+)" in text and "echo (−)" in text


def test_copies_count_once():
    unseeded = grid().drop(columns="seed")
    assert numbers(pd.concat([unseeded, unseeded])) == numbers(unseeded)
    assert numbers(pd.concat([grid(), grid()]).assign(run_id=range(120))) == numbers(grid())


def log_of_epochs():
    epochs = [grid().assign(epoch=epoch, gap=grid().gap * epoch / 6) for epoch in range(1, 6)]
    log = pd.concat([*epochs, grid().assign(epoch=6)])
    return log.sort_index(kind="stable")


def test_of_a_row_for_each_epoch_the_last_counts():
    assert numbers(log_of_epochs()) == numbers(grid())
    by_id = log_of_epochs().drop(columns="seed").rename_axis("trial_id").reset_index()
    assert numbers(by_id) == numbers(grid().drop(columns="seed"))
    with pytest.raises(ValueError, match="a row for each 'epoch'"):
        numbers(log_of_epochs().drop(columns="seed"))


def test_runs_that_stopped_at_different_epochs_are_no_log():
    frame = grid().drop(columns="seed").assign(epoch=random.integers(5, 30, 60))
    result = audit(frame)
    assert (result["rows"], result["baselines"]) == (60, ["epoch"])


def test_reruns_of_a_seed():
    assert numbers(pd.concat([grid(seed=1).head(3), grid()])) == numbers(grid())
    twice = pd.concat([grid(seed=1), grid()]).assign(job=range(120))
    with pytest.raises(ValueError, match="60 of the 120 rows repeat another's .* and seed"):
        numbers(twice)
    assert audit(twice, "--replicate=job")["rows"] == 120


@pytest.mark.parametrize(
    ("column", "usual", "odd"),
    [
        ("echo_status", "ok", "outlier"),
        ("status", "ok", "max_steps"),
        ("recorded_iterates", 99, 30),
    ],
)
def test_runs_that_went_differently_are_no_replicates(column, usual, odd):
    frame = grid(seeds=10)
    is_odd = random.random(len(frame)) < 0.4
    frame.loc[is_odd, ["gap", "echo"]] -= 2.5
    assert verdicts(audit(frame, "--measures=echo"), "adds") == {"echo": "yes"}
    marked = frame.assign(**{column: np.where(is_odd, odd, usual)})
    assert verdicts(audit(marked, "--measures=echo"), "adds") != {"echo": "yes"}


STOPS_EARLY = """
import numpy as np, phdim
run = phdim.Run()
random = np.random.default_rng([run.settings["seed"], run.settings["x"]])
steps = random.integers(60, 400)
recorder, weights = phdim.Recorder(400), np.zeros(50)
for _ in range(steps):
    weights = 0.98 * weights + random.normal(size=50)
    recorder.add(weights)
run.finish(steps / 1e4 + 0.002 * random.random(), recorder=recorder)
"""


def test_a_study_whose_runs_stop_early(tmp_path):
    (tmp_path / "train.py").write_text(STOPS_EARLY)
    spec = f'command = ["python", "train.py"]\n[grid]\nx = [1, 2, 3]\nseed = {list(range(8))}'
    (tmp_path / "spec.toml").write_text(spec)
    study = phdim.study("spec.toml", "out")
    assert stats.spearmanr(study.results.gap, study.results.ph_dimension_euclidean).pvalue < 0.01
    assert "yes" not in set(study.audit.verdicts.adds)


def test_what_follows_the_gap_by_construction_is_no_measure():
    frame = grid().assign(
        fit=random.random(60), run_id=random.permutation(60), elapsed=clock(grid())
    )
    leaks = dict.fromkeys(["val_loss", "eval/accuracy", "gen.val_acc", "final_acc"], frame.gap * 2)
    frame = frame.assign(**leaks, unseen=frame.fit + frame.gap, generalization_error=frame.gap)
    assert audit(frame)["measures"] == ["linked", "echo", "noise"]
    assert audit(frame, "--measures=val_loss")["measures"] == ["val_loss"]
    with pytest.raises(ValueError, match="only if named in measures: val_loss"):
        numbers(frame[[*HYPER, "gap", "val_loss"]])


def test_a_studys_own_table_has_no_held_out_measure():
    tiny_study()
    study = phdim.study("spec.toml", "out")
    again = phdim.audit("out/results.csv", "gap", "learning_rate", permutations=9)
    assert set(again.verdicts.measure) - {"train_loss", "steps"} == set(
        study.audit.verdicts.measure
    )


@pytest.mark.parametrize("blank", ["", "None", "NaN"])
def test_a_blank_that_recurs_is_a_level(blank):
    frame = grid().astype({"batch_size": object}).replace({"batch_size": {128: blank}})
    result = audit(frame)
    assert result["rows"] == 60 and result["verdicts"] == audit(grid())["verdicts"]


def test_slips_in_a_column_of_words():
    frame = grid().assign(optimizer=["sgd", "adam"] * 30, state="finished")
    slips = frame.assign(remark=["check this"] + [""] * 59)
    slips.loc[0, ["optimizer", "state"]] = ["SGD.", "Finished."]
    assert numbers(slips) == numbers(frame)
    slips.loc[0, "optimizer"] = "sdg"
    assert any("'sdg' in line 2 alone" in note for note in audit(slips)["notes"])


def test_a_lone_blank_is_a_lost_value():
    frame = grid()
    frame.loc[7, "lr"] = np.nan
    assert "Left out: 1 run without a value of lr." in audit(frame)["notes"]


def test_the_parts_of_the_gap_on_separate_rows():
    halves = [grid().assign(train_acc=0.99), grid().assign(val_acc=0.8)]
    pd.concat(halves).to_csv("table.csv")
    assert "no row holds both" in refusal(
        "audit", "table.csv", "--gap=train_acc,val_acc", "--hyper=lr"
    )


def test_a_fraction_less_a_percentage():
    test_acc = (0.9 - grid().gap.abs() / 100).round(4)
    frame = grid().drop(columns="gap").assign(train_acc=0.99, test_acc=test_acc)
    gap = ["train_acc", "test_acc"]
    assert numbers(frame.assign(test_acc=(100 * test_acc).round(2)), gap) == numbers(frame, gap)
    with pytest.raises(ValueError, match="mixes fractions and percentages"):
        numbers(frame.assign(test_acc=test_acc * np.where(frame.seed < 2, 1, 100)), gap)
    with pytest.raises(ValueError, match="different scores"):
        numbers(frame.assign(test_error=1 - test_acc), ["train_acc", "test_error"])


def test_a_control_changes_the_papers_test_alone():
    plain, controlled = audit(grid()), audit(grid(), "--control=noise")
    changed = {
        row["statistic"]
        for row, other in zip(plain["findings"], controlled["findings"], strict=True)
        if row != other
    }
    assert changed == {"linear_partial_spearman", "linear_partial_kendall"}


def test_holms_correction_runs_over_all_groups():
    result = audit(grid(), "--by=batch_size", "--measures=linked")
    assert {row["adjusted_p_value"] for row in result["verdicts"]} == {4 / 200}


def test_a_measure_without_a_test_needs_no_permutations():
    frame = grid()
    result = audit(frame.assign(ratio=frame.lr / frame.batch_size), permutations=19)
    assert verdicts(result)["ratio"] == "ranks"
    assert "at least 60 permutations" in verdicts(result, "reason")["linked"]
