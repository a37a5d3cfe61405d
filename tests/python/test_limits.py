"""Input past a limit of docs/limits.md is refused at once, in little memory."""

import resource
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import limited, refusal

pytestmark = pytest.mark.large


def capped_refusal(*arguments, memory=500e6):
    def caps():
        limited(resource.RLIMIT_DATA, int(memory))()
        limited(resource.RLIMIT_CPU, 10)()

    return refusal(*arguments, preexec_fn=caps)


def test_points():
    np.save("many.npy", np.zeros((200_001, 2), "f4"))
    assert "at most 200000" in capped_refusal("measure", "many.npy")
    np.save("large.npy", np.zeros((100_000, 2), "f4"))
    cap = limited(resource.RLIMIT_AS, 2 << 30)
    assert "needs 20 GB of memory" in refusal("measure", "large.npy", preexec_fn=cap)


@pytest.mark.parametrize(("header", "row"), [("gap,lr,m\n", "1,2,3\n"), ("", '{"gap":1,"lr":2}\n')])
def test_rows(header, row):
    Path("table").write_text(header + row * 2_000_000)
    assert "100000 rows" in capped_refusal("audit", "table", "--gap=gap", "--hyper=lr")


def test_rows_that_are_keys_of_json_objects():
    pd.DataFrame(1, range(200_000), ["gap", "lr"]).to_json("table")
    assert "100000 rows" in capped_refusal("audit", "table", "--gap=gap", "--hyper=lr")


def test_runs_in_a_grid():
    lists = "".join(f"{key} = {list(range(1, 1001))}\n" for key in ("seed", "width", "batch_size"))
    Path("spec.toml").write_text("[grid]\n" + lists)
    assert "at most 100000" in capped_refusal("study", "spec.toml", "--dry-run")


def test_unpacked_size():
    with (
        zipfile.ZipFile("cifar10.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("data_batch_1.bin", "w") as member,
    ):
        for _ in range(65):
            member.write(bytes(1 << 24))
    Path("spec.toml").write_text('[run]\ndataset = "cifar10"\n')
    command = ["study", "spec.toml", "--out=out", "--data-dir=."]
    assert "more than the limit" in capped_refusal(*command, memory=900e6)
