"""Runs of different code or data are never audited together unasked."""

import fcntl
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import phdim
from support import ROOT, answer, refusal, results, run, script_study, study, tiny_study, wait_until
from test_faults import start, starts

STUDY = ["study", "spec.toml", "--out=out"]
MORE = "--set=grid.seed=0,1,2"


@pytest.fixture(autouse=True)
def without_bytecode(monkeypatch):
    """Python would miss an edit of the same length within a second."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def edit(name):
    write(name, Path(name).read_text() + "\n")


def add_to_spec(line):
    write("spec.toml", f"{line}\n{Path('spec.toml').read_text()}")


def signed_study(more=""):
    write("model.py", "SIGN = 1")
    script_study(f"from model import SIGN\nresult['sign'] = SIGN\n{more}")


def known_files():
    return {
        file["name"] for file in json.loads(Path("out/study.json").read_text())["inputs"]["files"]
    }


@pytest.mark.parametrize("name", ["train.py", "model.py", "data.txt", "listed/new.txt"])
def test_an_edit_stops_the_study_and_offers_two_ways_on(name):
    for file in ("data.txt", "listed/old.txt"):
        write(file)
    signed_study("open('data.txt').read()")
    add_to_spec('depends = ["listed"]')
    study()
    write(name, Path(name).read_text() + "\n" if Path(name).exists() else "")
    message = refusal(*STUDY, MORE)
    assert f"{name.split('/')[0]} changed since 4 runs" in message
    assert "--retrain" in message and "--keep-old-runs" in message
    assert len(starts()) == answer("report", "out")["done"] == 4


def test_the_files_that_a_script_uses_are_found():
    used = "a.py pkg/__init__.py pkg/b.py pkg/c.py pkg/sub/d.py lib/e.py f.py g.py x.yaml y.csv"
    used += " best.pt"  # It is written too, but no run changes it.
    for name in [*used.split(), "pkg/other.py", "test.py", "log.txt", "noted.py"]:
        write(name)
    write("pkg/b.py", "from . import c\ndef f():\n    from .sub.d import *")
    write("run.sh", f'{sys.executable} -S train.py "$@"')
    script_study(
        "if 0:\n"
        "    import a as test, numpy; sys.path.append('lib')  # import noted\n"
        "    from pkg import (\n        b as other,\n    )\n"
        "    import e, \\\n        f\n"
        "    '''\n    import noted\n    '''\n"
        "    importlib.import_module('g'), load(split='test'), read_csv('y.csv')\n"
        "    open('log.txt', mode='a'), torch.save(0, 'best.pt'), torch.load('best.pt')",
        grid="x = ['x.yaml']",
    )
    study('--set=command=["sh", "run.sh"]')
    assert known_files() == {"run.sh", "train.py", *used.split()}
    study(f"--set=command={json.dumps([sys.executable, '-S', '-m', 'train'])}")
    assert known_files() == {"train.py", *used.split()}


def test_a_file_that_the_trainer_writes_is_no_change():
    script_study("name = 'log.txt'\nprint(x, file=open(name, 'a'))")
    study()
    assert [study(seeds)["trained"] for seeds in (MORE, f"{MORE},3", MORE)] == [2, 2, 0]


def test_an_ignored_file_is_no_change():
    signed_study()
    study()
    edit("model.py")
    assert study("--set=ignore=model.py")["trained"] == 0


def test_retraining_loses_no_old_result():
    signed_study()
    study()
    before = results()
    write("model.py", "SIGN = -1")
    assert study("--retrain")["trained"] == 4 and set(results().sign) == {-1}
    run("phdim", "report", "out/earlier-runs/1")
    assert results("out/earlier-runs/1").equals(before)
    assert study("--retrain")["trained"] == 0


def test_old_runs_are_kept_for_one_change_and_the_report_says_so():
    signed_study()
    study()
    write("model.py", "SIGN = -1")
    with pytest.raises(ValueError, match=r"model\.py changed"):
        phdim.study("spec.toml", "out")
    more = {"grid.seed": [0, 1, 2]}
    kept = phdim.study("spec.toml", "out", overrides=more, keep_old_runs=True)
    assert list(kept.results.sign) == [1] * 4 + [-1] * 2
    assert study(MORE)["trained"] == 0
    assert (
        "4 of 6 runs came from another version of model.py" in Path("out/report.html").read_text()
    )
    write("model.py", "SIGN = 2")
    assert phdim.study("spec.toml", "out", retrain=True).summary["trained"] == 4


def test_a_result_from_work_keeps_its_stamp():
    signed_study()
    study()
    edit("train.py")
    shutil.rmtree("out/runs")
    assert "train.py changed since 4 runs" in refusal(*STUDY)
    assert study("--retrain")["trained"] == 4


def test_a_stamp_does_not_depend_on_where_the_folder_lies(monkeypatch):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    signed_study()
    study()
    shutil.copytree(".", "../there", copy_function=shutil.copy)
    monkeypatch.chdir("../there")
    assert study()["trained"] == 0
    edit("model.py")
    assert "model.py changed" in refusal(*STUDY)


@pytest.mark.parametrize(("name", "started"), [("model.py", 2), ("data.txt", 4)])
def test_an_edit_while_the_study_runs_mixes_nothing(name, started):
    write("data.txt")
    signed_study("open('data.txt')\nwhile x == 2 and not os.path.exists('go'): time.sleep(0.01)")
    process = start("--jobs=1")
    wait_until(lambda: len(starts()) == 2)
    edit(name)
    write("go")
    assert process.wait() == 2 and len(starts()) == started
    assert not Path("out/audit.json").exists()
    assert f"since {name} changed" in refusal("report", "out")
    assert answer("report", "out", "--keep-old-runs")["done"] == started
    assert study("--retrain")["done"] == 4


@pytest.mark.parametrize(("options", "sign"), [([], -1), (["--keep-old-runs"], 1)])
def test_a_checkpoint_of_other_code_is_not_resumed_unasked(options, sign):
    signed_study(
        "checkpoint = os.path.dirname(sys.argv[2]) + '/checkpoint'\n"
        "if not os.path.exists(checkpoint): print(SIGN, file=open(checkpoint, 'w'), flush=True)\n"
        "result['sign'] = int(open(checkpoint).read())\n"
        "assert SIGN < 0"
    )
    run("phdim", *STUDY, status=1)
    write("model.py", "SIGN = -1")
    study(*options)
    assert set(results().sign) == {sign}
    assert len(list(Path("out").glob("earlier-runs/1/work/*/checkpoint"))) == (0 if options else 4)


def test_a_worker_refuses_data_that_changed_after_the_study_began():
    tiny_study()
    one_run = ["--set=grid.seed=0", "--set=grid.learning_rate=0.1"]
    study(*one_run, out="calm")
    lock = Path(f"out/work/{results('calm').run_id[0]}/lock")
    write("out/.phdim-study")
    write(lock)
    with lock.open("w") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)
        process = start(*one_run)
        wait_until(Path("out/study.json").exists)
        np.save("data/x.npy", -np.load("data/x.npy"))
    assert process.wait() == 1 and "the data changed" in results().reason[0]
    np.save("data/x.npy", -np.load("data/x.npy"))
    study(*one_run)
    assert results().equals(results("calm"))


class TestAFolderOfVersion01:
    """phdim 0.1.0 made it, with a third seed whose runs failed."""

    @pytest.fixture(autouse=True)
    def copy(self, in_scratch_folder):
        shutil.copytree(ROOT / "tests/format-1-own-trainer", ".", dirs_exist_ok=True)

    def test_it_opens_and_trains_nothing(self):
        before = results().drop(columns="reason")
        assert answer("report", "out", status=1)["done"] == 4
        assert results().drop(columns="reason").equals(before)
        assert study()["trained"] == 0 and (results() == before.head(4)).all(axis=None)

    def test_its_failures_no_longer_quote_the_trainer(self):
        assert "hunter2" in Path("out/results.csv").read_text()
        assert "hunter2" in run("phdim", "status", "out").stdout
        run("phdim", "report", "out", status=1)
        for name in ("results.csv", "report.html", "audit.json"):
            assert "hunter2" not in Path("out", name).read_text()

    @pytest.mark.parametrize("without_runs", [False, True])
    def test_an_edit_of_its_script_is_seen(self, without_runs):
        edit("train.py")
        if without_runs:
            shutil.rmtree("out/runs")
        assert "changed since 4 runs" in refusal(*STUDY)
        assert study("--keep-old-runs")["trained"] == study()["trained"] == 0

    def test_an_edit_of_a_module_is_seen_once_it_has_been_opened(self):
        study()
        edit("model.py")
        assert "model.py changed since 4 runs" in refusal(*STUDY)

    @pytest.mark.parametrize("lost", ["runs", "work"])
    def test_it_loses_no_run_with_its_plan_damaged(self, lost):
        write("out/study.json", '{"form')
        shutil.rmtree(f"out/{lost}")
        assert study()["trained"] == 0 and len(results()) == 4


def test_a_kept_run_that_is_trained_for_a_new_measure_is_not_lost():
    signed_study()
    study()
    write("model.py", "SIGN = -1")
    assert study("--keep-old-runs", "--set=run.measures=magnitude")["trained"] == 4
    old = [json.loads(path.read_text()) for path in Path("out").glob("earlier-runs/*/runs/*.json")]
    assert [record["sign"] for record in old] == [1] * 4 and set(results().sign) == {-1}


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("k.json", "k = json.load(open('k.json')); open(folder / 'k.json', 'w')"),
        (
            "k.json",
            "os.path.exists('k.json') or open('k.json', 'w'); k = json.load(open('k.json'))",
        ),
        ("sub/k.json", "k = json.load(open(os.path.join('sub', 'k.json')))"),
        ("sub/k.json", "k = json.loads((Path('sub') / 'k.json').read_text())"),
    ],
)
def test_a_config_that_is_also_copied_cached_or_joined(name, body):
    script_study(f"from pathlib import Path; folder = Path(sys.argv[2]).parent\n{body}")
    Path("sub").mkdir()
    Path(name).write_text("1")
    study()
    assert study("--set=grid.seed=0,1,2")["trained"] == 2
    Path(name).write_text("-5")
    assert name in refusal("study", "spec.toml", "--out=out")


def test_a_cache_and_a_checkpoint_that_the_trainer_makes_stop_nothing():
    script_study(
        "if not os.path.exists('cache.txt'): open('cache.txt', 'w').write('1')\n"
        "open('cache.txt').read(); open('best.txt', 'w').write(str(time.time())); open('best.txt')"
    )
    for seeds, trained in [("0,1", 4), ("0,1,2", 2), ("0,1,2,3", 2), ("0,1,2,3", 0)]:
        assert study("--jobs=1", f"--set=grid.seed={seeds}")["trained"] == trained
