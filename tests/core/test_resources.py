"""Limits on cores and memory."""

import os
import sys

import numpy as np
import pytest

import bcs
from bcs.core import cores, limits


@pytest.mark.parametrize(("text", "threads"), [("300000 100000", 3), ("max 100000", 64), ("-1", 64)])
def test_threads_keep_to_a_quota(tmp_path, monkeypatch, text, threads):
    (tmp_path / "quota").write_text(text)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.setattr(cores, "QUOTA_FILES", [tmp_path / "missing", tmp_path / "quota"])
    monkeypatch.setattr(cores, "_quota", cores._quota.__wrapped__)
    assert cores.all_threads() == threads


@pytest.fixture(params=[("0::/a/b", "a/memory.max"), ("4:memory:/a", "memory/memory.limit_in_bytes")])
def _container(request, tmp_path, monkeypatch):
    """With a limit of 1 GB, of which 0.5 is in use."""
    groups, limit = request.param
    files = {
        "proc/self/cgroup": f"1:cpu:/\n{groups}\n",
        "proc/self/status": "RssAnon:\t  500000 kB\n",
        f"sys/fs/cgroup/{limit}": "1000000000\n",
        "sys/fs/cgroup/a/b/memory.max": "max\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(limits, "SYSTEM", tmp_path)
    monkeypatch.setattr(limits, "_memory_limit", limits._memory_limit.__wrapped__)


@pytest.mark.usefixtures("_container")
def test_what_a_container_would_kill_is_refused(call):
    assert "20,400 x 24,000 (3.92 GB). The limit here is 1 GB" in call(
        "run problem.n=24000 problem.alpha=0.85", 2
    )
    with pytest.raises(bcs.InputError, match="QUBO of 9,000 unknowns"):
        bcs.solve(np.ones((1, 9000)), np.ones(1), "sa_numba")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_failed_allocation_is_a_refusal_that_names_the_size(cli):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)

    cli.environment |= {"OMP_NUM_THREADS": "1"}
    for command in "run", "export-qubo -o q.npz":
        output = cli(f"{command} problem.n=24000 problem.alpha=0.85", 2, preexec_fn=limit)
        assert "not enough memory" in output
        assert "20,400 x 24,000" in output
