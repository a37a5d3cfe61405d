"""`--slurm` on a real Slurm, which these tests start on 127.0.0.1."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import answer, refusal, results, run, script_study, study, tiny_study, wait_until

pytestmark = pytest.mark.heavy

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=8
JobSubmitPlugins=lua
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES
PartitionName=gpu Nodes=ALL
PartitionName=limited Nodes=ALL
"""

# Slurm keeps MaxSubmitJobs in a database. This stands in for a limit of 4, with the same error.
SUBMIT_RULES = """
function slurm_job_submit(job)
  if job.partition == "gpu" and not job.tres_per_node then return slurm.ERROR end
  if job.partition ~= "limited" then return slurm.SUCCESS end
  local jobs = 1 + tonumber(string.match(job.array_inx or "0-0", "-(%d+)"))
  for _, other in pairs(slurm.jobs) do
    local has_ended = other.job_state % 256 > 2
    if not has_ended then jobs = jobs + math.max(1, other.array_task_cnt or 1) end
  end
  return jobs > 4 and slurm.ESLURM_ACCOUNTING_POLICY or slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def says(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        host = socket.gethostname().split(".")[0]
        ports = [free_port(), free_port()]
        Path(folder, "slurm.conf").write_text(
            CONFIGURATION.format(host=host, ports=ports, user=getpass.getuser(), folder=folder)
        )
        Path(folder, "job_submit.lua").write_text(SUBMIT_RULES)
        Path(folder, "gres.conf").write_text("Name=gpu File=/dev/null\n")
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        Path(folder, "key-file").write_bytes(os.urandom(64))
        files = [f"--{name}={folder}/{name}" for name in ("key-file", "pid-file", "seed-file")]
        daemons = [
            subprocess.Popen(
                ["/usr/sbin/munged", "-F", "--force", f"--socket={folder}/munge", *files]
            )
        ]
        try:
            wait_until(Path(folder, "munge").exists)
            daemons += [
                subprocess.Popen([f"/usr/sbin/{name}", "-D"]) for name in ("slurmctld", "slurmd")
            ]
            wait_until(lambda: says("sinfo", "-h", "-o%T") == "idle", 60)
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.fixture(autouse=True)
def leaving_no_job(cluster):
    """A failed test's held jobs would keep the next one waiting."""
    yield
    for job in set(says("squeue", "-h", "-o%F").split()):
        run("scancel", job)


def wait_for_the_queue():
    wait_until(lambda: not says("squeue", "-h"), 300)


def test_the_results_equal_the_local_ones():
    tiny_study()
    jobs = study("--slurm", "--set=slurm.time=17", "--set=slurm.partition=main")["jobs"]
    assert len(jobs) == 2  # the array and the report
    assert "TimeLimit=00:17:00" in says("scontrol", "show", "job", jobs[0])
    wait_for_the_queue()
    study(out="local")
    assert results().equals(results("local")) and Path("out/report.html").exists()
    assert len(study("--slurm")["jobs"]) == 1
    wait_for_the_queue()


def test_a_run_survives_being_requeued():
    script_study("if len(open('starts.txt').readlines()) == 1: time.sleep(600)", grid="x = [1]")
    array = study("--slurm")["jobs"][0]
    wait_until(Path("starts.txt").exists)
    run("scontrol", "requeue", f"{array}_0")
    wait_until(lambda: says("squeue", "-h", "-o%T", f"-j{array}") == "PENDING")
    run("scontrol", "update", f"JobId={array}_0", "StartTime=now+7")
    wait_for_the_queue()
    assert answer("status", "out")["done"] == 1 and list(results().status) == ["ok"]


def test_a_refused_job_leaves_the_folder_as_it_was():
    tiny_study()
    study()
    before = answer("status", "out")
    refused = ["--slurm", "--set=slurm.partition=absent", "--set=grid.seed=7"]
    assert "partition" in run("phdim", "study", "spec.toml", "--out=out", *refused, status=1).stderr
    assert answer("status", "out") == before


def queue():
    return says("squeue", "-h", "--array", "-o%i").split()


def test_a_refused_first_submission_leaves_the_folder_usable():
    script_study("")
    run(
        "phdim",
        "study",
        "spec.toml",
        "--out=out",
        "--slurm",
        "--set=slurm.partition=absent",
        status=1,
    )
    assert study()["done"] == 4


@pytest.mark.parametrize("seeds", ["0,1,2,3,4,5", "0,1,2"])
def test_tasks_take_several_runs_to_keep_within_a_submit_limit(seeds):
    """Half of the largest array leaves no room for the report; half of six runs does."""
    script_study("")
    limited = ["--set=slurm.partition=limited", "--set=slurm.options=[--hold]"]
    submitted = study("--slurm", f"--set=grid.seed={seeds}", *limited)
    assert len(queue()) == 4
    run("scontrol", "release", ",".join(submitted["jobs"]))
    wait_for_the_queue()
    starts = Path("starts.txt").read_text().splitlines()
    assert len(starts) == len(set(starts)) == len(results()) == submitted["runs"]


def test_a_task_that_is_short_of_time_goes_back_into_the_queue():
    script_study(
        "if seed == 0 and x == 1: time.sleep(1)", grid="x = [1]\nseed = [0, 1, 2, 3, 4, 5, 6, 7, 8]"
    )
    # Slurm counts time in minutes, so a stand-in tells the tasks that a second is left.
    Path("squeue").write_text(
        f'#!/bin/sh\ncase "$*" in *%L) echo 0:01;; *) {shutil.which("squeue")} "$@";; esac'
    )
    Path("squeue").chmod(0o755)
    array = study("--slurm", env=os.environ | {"PATH": f"{Path.cwd()}:{os.environ['PATH']}"})[
        "jobs"
    ][0]
    wait_until(lambda: "Restarts=1" in says("scontrol", "show", "job", f"{array}_0"))
    wait_until(lambda: says("squeue", "-h", "-o%T", f"-j{array}_0") == "PENDING")
    run("scontrol", "update", f"JobId={array}_0", "StartTime=now+7")
    wait_for_the_queue()
    assert len(Path("starts.txt").read_text().splitlines()) == len(results()) == 9


def test_queued_runs_are_not_submitted_again():
    script_study("")
    held = ["--slurm", "--set=slurm.options=[--hold]"]
    first = study(*held)["jobs"]
    assert study(*held)["jobs"] == first and len(queue()) == 5
    jobs = study(*held, "--set=grid.seed=0,1,2")["jobs"]
    assert len(queue()) == 7 and f"afterany:{jobs[1]}" in says("scontrol", "show", "job", jobs[2])
    run("scontrol", "release", ",".join(jobs))
    wait_for_the_queue()
    assert len(results()) == 6


def test_the_report_is_accepted_by_a_partition_that_wants_gpus():
    script_study("result['gpu'] = os.environ['SLURM_JOB_GPUS']", grid="x = [1]")
    run(
        "phdim", "study", "spec.toml", "--out=out", "--slurm", "--set=slurm.partition=gpu", status=1
    )
    study("--slurm", "--set=slurm.partition=gpu", "--set=gpus=1")
    wait_for_the_queue()
    assert list(results().gpu) == [0]


def test_a_queued_task_does_not_run_edited_code():
    script_study("", grid="x = [1]\nseed = [0]")
    study()
    jobs = study("--slurm", "--set=slurm.options=[--hold]", "--set=grid.seed=0,1")["jobs"]
    Path("train.py").write_text(Path("train.py").read_text() + "\n")
    assert "train.py changed" in refusal("study", "spec.toml", "--out=out", "--slurm")
    run("scontrol", "release", ",".join(jobs))
    wait_for_the_queue()
    assert "train.py changed" in Path(f"out/slurm/{jobs[0]}_0.log").read_text()
    assert list(results().seed) == [0]
