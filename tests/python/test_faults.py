"""Nothing is lost to a crash, a kill, a full disk or a second process."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import (
    answer,
    limited,
    refusal,
    results,
    run,
    script_study,
    study,
    tiny_study,
    wait_until,
)

COMMAND = ["phdim", "study", "spec.toml", "--out=out"]


def start(*options):
    quiet = subprocess.DEVNULL
    return subprocess.Popen([*COMMAND, *options], stdout=quiet, stderr=quiet)


def starts():
    return Path("starts.txt").read_text().splitlines() if Path("starts.txt").exists() else []


def workers():
    """The processes whose arguments name this test's folder."""
    listing = subprocess.run(["pgrep", "-f", f"{Path.cwd()}/out/work"], capture_output=True)
    return listing.stdout.split()


@pytest.mark.large
@pytest.mark.parametrize(
    "settings", [[], ["optimizer=adamw", "weight_decay=0.1", "dropout=0.1"], ["momentum=0.5"]]
)
def test_kills_at_random_moments_change_no_bit(monkeypatch, settings):
    """PHDIM_TEST_KILLS sets their number."""
    tiny_study()
    kills = int(os.environ.get("PHDIM_TEST_KILLS", 6))
    seeds = ",".join(map(str, range(1 + kills // 6)))
    options = [
        f"--set=grid.seed={seeds}",
        "--set=run.check_every=8000",
        "--set=run.max_steps=8000",
        "--set=run.iterates=1000",
        "--set=run.measures=path_length,training_loss_sum",
        *[f"--set=run.{setting}" for setting in settings],
    ]
    began = time.monotonic()
    study(*options, out="calm")
    share = (time.monotonic() - began) / kills
    monkeypatch.setenv("PHDIM_CHECKPOINT_SECONDS", "0.02")
    chance = random.Random(0)
    for kill in range(kills):
        process = start(*options)
        if kill % 5 < 4:  # the others may strike while the study is planned
            wait_until(lambda process=process: workers() or process.poll() is not None)
        time.sleep(chance.uniform(0, 0.5 + share))
        process.send_signal([signal.SIGKILL, signal.SIGINT, signal.SIGTERM][kill % 3])
        process.wait()
        wait_until(lambda: not workers(), 5)
    study(*options)
    assert results().equals(results("calm"))
    assert any("going on from step" in log.read_text() for log in Path("out/runs").glob("*.log"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit('no luck')", "exit status 1: no luck"),
        ("os.kill(os.getpid(), 9)", "lack of memory"),
        ("sys.exit(0)", "wrote no result"),
        ("result = [1]", "the result is [1]"),
    ],
)
def test_a_worker_fails_its_own_run_alone(fault, message):
    script_study(f"if (x, seed) == (2, 0) and not os.path.exists('mended'): {fault}")
    assert message in run(*COMMAND, status=1).stderr
    assert list(results().status) == ["ok", "failed", "ok", "ok"]
    assert "1 of 4 runs failed: x=2 seed=0" in Path("out/report.html").read_text()
    (failed,) = [row for row in answer("status", "out")["details"] if row["state"] == "failed"]
    assert Path(failed["log"]).exists()
    Path("mended").touch()
    assert study()["trained"] == 1


def test_a_damaged_result_file_loses_no_run():
    script_study("")
    study()
    before = results()
    Path(f"out/runs/{before.run_id[0]}.json").write_text('{"form')
    Path("out/study.json").write_text("")
    assert study()["trained"] == 0 and results().equals(before)


def test_a_full_disk_loses_no_run():
    tiny_study()
    study()
    before = results()
    more = [*COMMAND, "--set=grid.seed=0,1,2"]
    run(*more, status=1, preexec_fn=limited(resource.RLIMIT_FSIZE, 1000))
    assert results().equals(before)
    assert study(more[-1])["trained"] == 2 and results().head(4).equals(before)


def test_two_processes_share_the_work_and_status_shows_it():
    script_study(
        "while not os.path.exists('go'): time.sleep(0.01)", grid="x = [1, 2, 3]\nseed = [0, 1]"
    )
    processes = [start("--jobs=1"), start("--jobs=1")]
    wait_until(lambda: len(starts()) == 2)
    assert [answer("status", "out")[key] for key in ("done", "running", "missing")] == [0, 2, 4]
    run("phdim", "report", "out")
    assert "4 of 6 runs missing" in Path("out/report.html").read_text()
    Path("go").touch()
    assert [process.wait() for process in processes] == [0, 0]
    assert len(starts()) == len(set(starts())) == len(results()) == 6


def test_runs_that_would_not_fit_together_go_one_by_one():
    script_study("os.mkdir('busy'); time.sleep(0.1); os.rmdir('busy')")
    assert study("--jobs=4", "--set=memory=1000TB")["failed"] == 0


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL, None])
def test_children_that_detach_end_with_the_study(how):
    """One is the trainer's child, as torchrun's are. The other is an orphan."""
    script_study(
        "for orphan in (False, True):\n"
        "    if os.fork() > 0: continue\n"
        "    os.setsid()\n"
        "    if orphan and os.fork() > 0: os._exit(0)\n"
        "    print('child', file=open('starts.txt', 'a'), flush=True)\n"
        "    time.sleep(60); os._exit(0)\n"
        "while not os.path.exists('go'): time.sleep(0.01)",
        grid="x = [1]",
    )
    process = start()
    wait_until(lambda: starts().count("child") == 2)
    assert len(workers()) >= 3
    if how:
        process.send_signal(how)
    else:
        Path("go").touch()
    process.wait()
    wait_until(lambda: answer("status", "out")["running"] == 0)
    assert not workers()


def test_a_trainer_that_cannot_start_says_why():
    script_study("")
    Path("broken").write_text("#!/no/such/interpreter")
    Path("broken").chmod(0o755)
    assert "cannot start ./broken" in run(*COMMAND, "--set=command=[./broken]", status=1).stderr


def test_a_trainers_output_stays_out_of_what_people_share():
    script_study("if (x, seed) == (2, 0): sys.exit('the token is hunter2')")
    assert "hunter2" in run(*COMMAND, status=1).stderr
    failed = results().iloc[1]
    assert failed.reason == f"the trainer ended with exit status 1; see runs/{failed.run_id}.log"
    telling = [path for path in Path("out").rglob("*.*") if b"hunter2" in path.read_bytes()]
    assert telling == [Path(f"out/runs/{failed.run_id}.log")]


# What Lustre answers if it is mounted with noflock.
NO_LOCKS = """
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
extern "C" int without_locks(int file, int command, long argument) asm("fcntl");
int without_locks(int file, int command, long argument) {
  if (command < F_OFD_GETLK || command > F_OFD_SETLKW) {
    return syscall(SYS_fcntl, file, command, argument);
  }
  errno = ENOSYS;
  return -1;
}
"""


def test_without_locks_one_process_works_and_two_are_refused(monkeypatch):
    run("c++", "-shared", "-fPIC", "-xc++", "-", "-ono-locks.so", input=NO_LOCKS)
    monkeypatch.setenv("LD_PRELOAD", str(Path("no-locks.so").absolute()))
    monkeypatch.setenv("ASAN_OPTIONS", "verify_asan_link_order=0", prepend=":")
    script_study("while not os.path.exists('go'): time.sleep(0.01)")
    process = start("--jobs=1")
    wait_until(starts)
    assert answer("status", "out")["running"] == 1
    assert "has no locks" in refusal(*COMMAND[1:]) and "has no locks" in refusal("report", "out")
    process.kill()
    process.wait()
    Path("go").touch()
    assert study()["done"] == answer("report", "out")["done"] == 4

    elsewhere = Path("out/work/claims/0-77@another-node")
    elsewhere.touch()
    assert "process 77 on another-node" in refusal(*COMMAND[1:])
    os.utime(elsewhere, (0, 0))
    assert study()["done"] == 4
