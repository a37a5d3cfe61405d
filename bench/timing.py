"""Clocks, phdim's programs, and the rows of the result."""

import functools
import json
import subprocess
import time
from pathlib import Path


def timed(work, *arguments, repeats=1, **options):
    """The shortest of the times, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times), result


def command(*words):
    """The JSON that a program prints, if any, and its peak memory in bytes."""
    done = subprocess.run(["time", "-f%M", *map(str, words)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout or "null"), 1024 * int(done.stderr.split()[-1])


def stages(*arguments):
    """The seconds and the value of each benchmark of stages.cpp."""
    report, _ = command("phdim-stages", "--benchmark_format=json", *arguments)
    return {
        entry["name"]: (entry["real_time"] / 1e9, entry["value"]) for entry in report["benchmarks"]
    }


@functools.cache
def peak():
    """Of all cores, in float32 operations a second."""
    return stages()["peak/real_time"][1]


def share_of_peak(operations, seconds):
    return f"{operations / seconds / peak():.0%} of the peak"


def phdim_train(*options, **settings):
    """A run that takes exactly `max_steps` steps, since no check can stop it."""
    Path("settings.json").write_text(json.dumps(settings | {"check_every": 10**9, "device": "cpu"}))
    _, memory = command("phdim-train", "settings.json", "result.json", *options)
    return json.loads(Path("result.json").read_text()) | {"memory": memory}


def require_agreement(what, ours, theirs, tolerance):
    if not abs(ours - theirs) <= tolerance * abs(theirs):
        raise AssertionError(f"{what}: phdim gives {ours}, and the peer {theirs}")


def row(work, peer, theirs, ours, note=""):
    against = (
        f"{peer} | {theirs:.3g} | {ours:.3g} | {theirs / ours:.3g}×"
        if peer
        else f"| | {ours:.3g} |"
    )
    print(f"| {work} | {against} | {note} |", flush=True)
