"""Every solver under a deadline, in a child process and in another thread."""

import subprocess
import sys

import numpy as np
import pytest

import bcs
from bcs.builtin.selectors import Bayes
from bcs.core import stopping
from bcs.registry import build
from bcs.solving.method import Method

SOLVERS = ["sa_numba", "sa_openjij", "dwave_hybrid", "dimod", "cvxpy_bp", "mem_admm"]


def solve(name, problem, ctx):
    return Method(build("solver", name), Bayes, None).solver.solve(problem, ctx)


@pytest.mark.parametrize("name", SOLVERS)
def test_a_large_problem_without_time_gets_the_density(planted, name, fuse):
    solution = solve(name, bcs.Problem(*planted(3000, 1500)[:2], 0.3), fuse())
    assert solution.info["limit"] == "time"
    assert np.all(solution.estimate == 0.3)


@pytest.mark.parametrize("name", ["sa_numba", "mem_admm"])
@pytest.mark.parametrize("noise_std", [0, 0.05])
def test_the_deadline_may_fall_between_any_two_blocks(planted, monkeypatch, name, noise_std, fuse):
    monkeypatch.setattr(stopping, "BLOCK_SECONDS", 1e-6)
    A, y, _ = planted(20, 8, noise_std=0.05)
    found = [solve(name, bcs.Problem(A, y, 0.3, noise_std), fuse(looks=looks)) for looks in range(60)]
    assert all(np.all(np.abs(solution.estimate - 0.5) <= 0.5) for solution in found)
    assert found[0].info["limit"] == "time"
    first, last = (np.linalg.norm(A @ found[k].estimate - y) for k in (0, -1))
    assert last < first


@pytest.mark.parametrize("name", SOLVERS[1:])
def test_a_child_gives_the_same_answer(planted, monkeypatch, name):
    A, y, _ = planted(40, 12)
    calls, call = [], stopping._Child.call
    monkeypatch.setattr(stopping._Child, "call", lambda *args: calls.append(1) or call(*args))
    here = bcs.solve(A, y, name, density=0.3)
    assert not calls
    monkeypatch.setattr(stopping, "LONGEST_CALL", -1)
    monkeypatch.setattr("bcs.builtin.any_dimod.LONGEST_CALL", -1)
    assert bcs.solve(A, y, name, density=0.3).estimate == pytest.approx(here.estimate)
    assert calls


GUEST = """
import signal, sys, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy as np, bcs

def solve(name):
    rng = np.random.default_rng(0)
    for scale, noise_std in (1, None), (1e-30, None), (1e30, 1e29):
        A = scale * rng.normal(size=(12, 20))
        bcs.solve(A, A @ (rng.random(20) < 0.3), name, noise_std=noise_std)

numbers = signal.SIGINT, signal.SIGHUP, signal.SIGALRM, signal.SIGTERM
seen = []
for number in numbers:
    signal.signal(number, lambda number, frame: seen.append(number))
warnings.simplefilter("error", RuntimeWarning)
with ThreadPoolExecutor(1) as pool:
    list(pool.map(solve, sys.argv[1:]))
for number in numbers:
    signal.raise_signal(number)
assert seen == list(numbers) and None not in sys.modules.values()
"""


def test_solvers_work_in_a_thread_and_leave_the_host_as_it_was():
    done = subprocess.run([sys.executable, "-c", GUEST, *SOLVERS], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("solver", ["sa_numba", "sa_openjij"])
def test_a_time_limit_is_kept_and_reported(planted, clock, solver):
    A, y, _ = planted(200, 40)
    clock.tick = 0.1
    result = bcs.solve(A, y, solver, reads=100_000, time_limit=1.2, threads=1)
    assert result.info["limit"] == "time"
    assert 1.2 < result.seconds < 3
    assert result.residual < np.linalg.norm(y) / 2
