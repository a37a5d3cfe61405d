"""Finding, fetching and reading data sets."""

import functools
import gzip
import http.server
import io
import json
import shutil
import tarfile
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import run

FASHION = Path("/usr/share/datasets/fashion-mnist")


def check(*options, **settings):
    Path("settings.json").write_text(json.dumps(settings))
    run("phdim-train", "--check", "settings.json", "facts.json", *options)
    return json.loads(Path("facts.json").read_text())


def cifar_records(count):
    return np.random.default_rng(count).integers(10, size=(count, 3073), dtype="u1").tobytes()


def write_archive(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))


@pytest.mark.parametrize(
    ("dataset", "train", "test", "classes"),
    [
        ("california", 16512, 4128, 0),
        ("mnist", 60000, 10000, 10),
        ("cifar10", 10000, 2000, 10),
        ("cifar100", 10000, 2000, 100),
    ],
)
def test_the_real_data_sets(shared, dataset, train, test, classes):
    facts = check("--data-dir", shared / "data", dataset=dataset)
    assert [facts["shape"][key] for key in ("train", "test", "classes")] == [train, test, classes]


def test_zipped_or_not_is_the_same_data():
    Path("plain").mkdir()
    for packed in FASHION.glob("*.gz"):
        Path("plain", packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    settings = {"dataset": "mnist", "train_samples": 100}
    shutil.copytree(FASHION, "zipped/mnist")
    facts = check("--data-dir=plain", **settings)
    assert facts["shape"]["train"] == 100 and facts == check("--data-dir=zipped", **settings)


def test_an_archive_is_read_and_writes_nothing(tmp_path):
    files = {"data_batch_1.bin": cifar_records(30), "test_batch.bin": cifar_records(7)}
    for folder in ("plain", "packed"):
        Path(folder).mkdir()
    for name, contents in files.items():
        Path("plain", name).write_bytes(contents)
    escapes = {"../escaped": b"x", str(tmp_path / "escaped"): b"x"}
    write_archive(
        "packed/cifar-10-binary.tar.gz",
        escapes | {f"cifar-10-batches-bin/{name}": data for name, data in files.items()},
    )
    facts = check("--data-dir=packed", dataset="cifar10")
    assert facts["shape"]["train"] == 30 and facts == check("--data-dir=plain", dataset="cifar10")
    assert not list(tmp_path.rglob("escaped"))
    Path("plain/test_batch.bin").write_bytes(files["test_batch.bin"][:-1])
    assert "cut short" in check("--data-dir=plain", dataset="cifar10")["error"]


def test_offline_the_message_says_what_to_put_where(tmp_path):
    message = check(dataset="cifar100")["error"]
    assert (
        "cifar-100-binary.tar.gz" in message and str(tmp_path / "cache/phdim/cifar100") in message
    )


def test_a_download_with_the_wrong_checksum_leaves_nothing(monkeypatch):
    shutil.copytree(FASHION, "served/mnist")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("PHDIM_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        facts = check(dataset="mnist")
        server.shutdown()
    assert "SHA-256" in facts["error"] and not list(Path("cache").rglob("*"))


def test_a_table_of_ones_own():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": random.random(100),
            "colour": random.choice(["red", "green", "blue"], 100),
            "price": random.random(100),
        }
    ).round(4)
    frame.loc[3, "size"] = np.nan
    frame.to_csv("own.csv")
    facts = check(dataset="own.csv", target="price")
    assert [facts["shape"][key] for key in ("channels", "classes", "train")] == [4, 0, 80]
    assert "1 row with an empty cell left out" in facts["notes"]
    frame.to_csv("own.csv", sep=";", decimal=",", index=False)
    assert check(dataset="own.csv", target="Price") == facts
    assert check(dataset="own.csv", target="colour")["shape"]["classes"] == 3
    assert "nearest is 'price'" in check(dataset="own.csv", target="prize")["error"]
