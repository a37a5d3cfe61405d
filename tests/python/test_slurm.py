"""`--slurm` on a real Slurm, which these tests start on 127.0.0.1."""

import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import answer, results, run, script_study, study, tiny_study, wait_until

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
MaxArraySize=3
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES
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


def wait_for_the_queue():
    wait_until(lambda: not says("squeue", "-h"), 300)


def test_the_results_equal_the_local_ones():
    tiny_study()
    jobs = study("--slurm", "--set=slurm.time=17", "--set=slurm.partition=main")["jobs"]
    assert len(jobs) == 3  # four runs in arrays of at most three, and the report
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
