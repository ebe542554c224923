"""Sweeps: the same table whoever computes it, and whatever happens on the way."""

import json
import os
import resource
import shutil
import signal
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import bcs

GRID = "sweep --no-plot solver=troubled problem.n=10 problem.alpha=0.3:0.8:6 trials=2 workers=1"


@pytest.fixture
def cli(cli):
    shutil.copy(Path(__file__).with_name("troubled_plugin.py"), cli.folder / "site")
    cli.install("troubled", "troubled_plugin")
    cause(cli, "")
    return cli


@pytest.fixture
def calm(cli, tmp_path_factory):
    """The folder of an undisturbed sweep, which the first test to ask computes."""
    folder = tmp_path_factory.getbasetemp() / "calm"
    if not folder.exists():
        cli(f"{GRID} out={folder}")
    return folder


def cause(cli, trouble):
    (cli.folder / "trouble").write_text(trouble)


def table(folder):
    rows = bcs.load(folder)
    assert len(pd.read_parquet(folder / "rows")) == rows.key.nunique() == len(rows)
    return rows.drop(columns="seconds")


def assert_same(one, other):
    pd.testing.assert_frame_equal(table(one), table(other))


def wait_for(condition):
    for _ in range(10_000):  # only so that a broken sweep cannot hang the tests
        if found := condition():
            return found
        time.sleep(0.02)
    pytest.fail("it never happened")


def test_rows_are_the_same_on_one_worker_and_on_dask(cli):
    grid = "sweep --no-plot solver=auto,sa_numba problem.n=30 problem.alpha=0.3,0.7 trials=3"
    cli(f"{grid} workers=1 out=one")
    cli(f"{grid} workers=2 executor=dask out=dask")
    assert_same(cli.folder / "one", cli.folder / "dask")
    assert (table(cli.folder / "one").groupby(["alpha", "trial"]).scale.nunique() == 1).all()  # paired


def test_a_real_dask_scheduler_and_worker(cli, calm):
    quiet = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file cluster.json"
    started = [
        cli.start(f"scheduler --port 0 {quiet}", "dask"),
        cli.start(f"worker --nthreads 1 --no-nanny {quiet}", "dask"),
    ]
    try:
        file = cli.folder / "cluster.json"
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        cli(f"{GRID} executor=dask executor.address={address} out=r")
    finally:
        for process in reversed(started):
            process.kill()
            process.communicate()
    assert_same(calm, cli.folder / "r")


@pytest.mark.parametrize(("trouble", "words"), [("raise", "unlucky"), ("crash", "worker crashed")])
def test_a_failing_cell_is_stored_and_alone_retried(cli, calm, trouble, words):
    cause(cli, trouble)
    assert words in cli(f"{GRID} trials=1 out=r", 1)
    rows = table(cli.folder / "r")
    assert rows.error.notna().tolist() == (rows.alpha == 0.8).tolist()
    cause(cli, "")
    assert "5 reused" in cli(f"{GRID} out=r")
    assert_same(calm, cli.folder / "r")


@pytest.mark.parametrize(("blow", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_sweep_ends_its_workers_and_resumes(cli, calm, blow, code):
    cause(cli, "wait")
    process = cli.start(f"{GRID} out=r", start_new_session=True)
    wait_for(lambda: list(cli.folder.glob("waiting-*")) and list(cli.folder.glob("r/rows/rows-*")))
    family = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if blow == signal.SIGINT else os.kill)(process.pid, blow)
    assert "Traceback" not in process.communicate(timeout=200)[1]
    assert process.returncode == code
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in family))
    cause(cli, "")
    assert ", 0 reused" not in cli(f"{GRID} out=r")
    assert_same(calm, cli.folder / "r")


def test_a_killed_worker_loses_no_row(cli, calm):
    cause(cli, "wait")
    process = cli.start(f"{GRID} workers=2 out=r")
    worker = wait_for(lambda: next(cli.folder.glob("waiting-*"), None))
    os.kill(int(worker.name.removeprefix("waiting-")), signal.SIGKILL)
    cause(cli, "")
    assert "Traceback" not in process.communicate(timeout=200)[1]
    assert process.returncode == 0
    assert_same(calm, cli.folder / "r")


def test_two_commands_share_a_folder(cli, calm):
    cause(cli, "wait")
    both = [cli.start(f"{GRID} out=r") for _ in range(2)]
    wait_for(lambda: len(list(cli.folder.glob("waiting-*"))) == 2)
    cause(cli, "")
    assert [process.wait(200) for process in both] == [0, 0]
    assert_same(calm, cli.folder / "r")


def test_a_full_disk_and_a_damaged_shard_lose_nothing_else(cli, calm):
    folder = shutil.copytree(calm, cli.folder / "r")
    limit = (5_000, 5_000)  # room for a manifest of one run, and for no shard
    (folder / "manifest.json").unlink()
    output = cli(
        f"{GRID} trials=3 out=r", 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "cannot write" in output
    assert ".parquet" in output
    assert_same(calm, folder)

    shard = next(folder.glob("rows/*"))
    data = bytearray(shard.read_bytes())
    data[200] ^= 1
    shard.write_bytes(data)
    assert f"{shard.name} is damaged" in cli(f"{GRID} out=r")
    assert_same(calm, folder)
