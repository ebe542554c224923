"""Sweeps: the same table whoever computes it, and whatever happens on the way."""

import json
import os
import resource
import signal
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import bcs
from bcs.cli.overrides import parse

GRID = "sweep --no-plot solver=moody problem.n=10 problem.alpha=0.3:0.8:6 trials=3"
SLOW = "sweep --no-plot solver=moody solver.mood=slow problem.n=10 trials=300 workers=2"


def table(folder):
    rows = bcs.load(folder)
    assert len(pd.read_parquet(folder / "rows")) == rows.key.nunique() == len(rows)
    return rows.drop(columns="seconds")


def assert_same(cli, *folders):
    for other in folders[1:]:
        pd.testing.assert_frame_equal(table(cli.folder / folders[0]), table(cli.folder / other))


def wait_for(condition):
    end = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.05)
    return found


def test_rows_are_the_same_on_one_worker_two_and_dask(cli):
    grid = "sweep --no-plot solver=auto,sa_numba,moody problem.n=30 problem.alpha=0.3,0.7 trials=3"
    cli(f"{grid} workers=1 out=one")
    cli(f"{grid} workers=2 out=two")
    cli(f"{grid} workers=2 executor=dask out=dask")
    assert_same(cli, "one", "two", "dask")
    assert (
        table(cli.folder / "one").groupby(["alpha", "trial"]).scale.nunique() == 1
    ).all()  # paired instances


def test_a_real_dask_scheduler_and_worker(cli):
    quiet = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file cluster.json"
    started = [
        cli.start(f"scheduler --port 0 {quiet}", "dask"),
        cli.start(f"worker --nthreads 1 {quiet}", "dask"),
    ]
    try:
        text = wait_for(
            lambda: (cli.folder / "cluster.json").exists() and (cli.folder / "cluster.json").read_text()
        )
        cli(f"{GRID} executor=dask executor.address={json.loads(text)['address']} out=cluster")
    finally:
        for process in reversed(started):
            process.terminate()
            process.communicate()
    cli(f"{GRID} out=here")
    assert_same(cli, "here", "cluster")


def test_resuming_goes_by_content(call, tmp_path):
    grid = "sweep --no-plot workers=1 solver=ep problem.n=20 out=r problem.alpha="
    assert "6 solved" in call(grid + "0.1:0.5:3 trials=2")
    assert "9 solves, of which 6 are stored" in call(grid + "0.1:0.5:3 trials=3 --dry-run")
    assert "6 reused" in call(grid + "range(0.1,0.55,0.1) trials=3")
    assert "0 reused" in call(grid + "0.1:0.5:3 problem.noise_std=0.1")
    assert len(table(tmp_path / "r")) == 18


def test_options_apply_to_the_solvers_that_have_them(call):
    output = call(
        "sweep solver=sa_numba,ep selector=fixed,bayes solver.reads=1,2 selector.value=0,1,2 --dry-run"
    )
    assert output.startswith("9 solves")


def test_unpaired_lambdas_get_fresh_instances_and_links_follow_their_axis(call):
    grid = "sweep --no-plot solver=sa_numba selector=fixed selector.value=0,1 problem.n=10 workers=1"
    call(grid + " paired=false prior.density=${problem.alpha} problem.alpha=0.5,0.7 out=r")
    rows = bcs.load("r")
    assert rows.scale.nunique() == 4
    assert rows.density.equals(rows.alpha)


@pytest.mark.parametrize(("mood", "words"), [("raise", "unlucky"), ("crash", "worker crashed")])
def test_a_failing_cell_is_stored_and_alone_retried(cli, mood, words):
    grid = f"{GRID} solver.mood={mood}"
    cli(f"{grid} out=calm")
    (cli.folder / "trouble").touch()
    assert words in cli(f"{grid} out=r", 1)
    rows = table(cli.folder / "r")
    assert rows.error.notna().tolist() == (rows.alpha == 0.5).tolist()
    (cli.folder / "trouble").unlink()
    assert "3 solved" in cli(f"{grid} out=r")
    assert_same(cli, "calm", "r")


@pytest.mark.parametrize("blow", ["ctrl-c", "kill", "kill a worker"])
def test_a_disturbed_sweep_ends_with_the_same_table(cli, blow):
    cli(f"{SLOW} out=calm")
    (cli.folder / "trouble").touch()
    process = cli.start(f"{SLOW} out=r", start_new_session=True)
    wait_for(lambda: list(cli.folder.glob("r/rows/rows-*")))
    family = psutil.Process(process.pid).children(recursive=True)
    if blow == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        os.kill(
            process.pid if blow == "kill" else int(next(cli.folder.glob("pid-*")).name[4:]), signal.SIGKILL
        )
    (cli.folder / "trouble").unlink()
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == {"ctrl-c": 130, "kill": -9, "kill a worker": 0}[blow]
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in family))
    assert ", 0 reused" not in cli(f"{SLOW} out=r")
    assert_same(cli, "calm", "r")


def test_two_commands_share_a_folder(cli):
    both = [cli.start(f"{SLOW} out=r") for _ in range(2)]
    assert [process.wait(60) for process in both] == [0, 0]
    assert table(cli.folder / "r").trial.tolist() == list(range(300))


def test_a_full_disk_and_a_damaged_shard_lose_nothing_else(cli):
    cli(f"{GRID} out=r")
    before = table(cli.folder / "r")
    limit = (20_000, 20_000)
    output = cli(
        f"{GRID} trials=400 out=r", 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "cannot write" in output
    pd.testing.assert_frame_equal(table(cli.folder / "r"), before)

    shard = next(cli.folder.glob("r/rows/*"))
    data = bytearray(shard.read_bytes())
    data[200] ^= 1
    shard.write_bytes(data)
    assert f"{shard.name} is damaged" in cli(f"{GRID} out=r")
    pd.testing.assert_frame_equal(table(cli.folder / "r"), before)


@pytest.mark.parametrize(
    ("text", "words"), [('{"name": "my app"}', "not from bcs"), ('{"bcs_format": 99, "runs": []}', "Upgrade")]
)
def test_a_foreign_manifest_is_left_alone(call, tmp_path, text, words):
    (tmp_path / "manifest.json").write_text(text)
    assert words in call("run out=.", 2)
    assert (tmp_path / "manifest.json").read_text() == text


def test_spans_are_exact():
    assert parse("problem.alpha=0.1:0.4:4").values == [0.1, 0.2, 0.3, 0.4]
    assert parse("problem.n=10:30:3").texts == ["10", "20", "30"]
    assert parse("solver.beta_range=[1,2],[3,4]").values == [[1, 2], [3, 4]]


def test_results_of_format_1_open_whole():
    rows = bcs.load(Path(__file__).parent / "stored" / "format1")
    assert rows[["solver", "alpha", "status", "exact", "solver.reads"]].to_numpy().tolist() == [
        ["sa_numba", 0.1, "no_fit", False, 5],
        ["sa_numba", 0.9, "recovered", True, 5],
    ]
