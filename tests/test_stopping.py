"""Deadlines and Ctrl-C. Time is simulated, by a context that expires after some looks at it."""

import math
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import dimod
import numpy as np
import psutil
import pytest
from dwave.samplers import SimulatedAnnealingSampler

import bcs
from bcs.builtin.selectors import Bayes
from bcs.core import qubo, stopping
from bcs.registry import build
from bcs.solving.method import Method

SOLVERS = ["sa_numba", "sa_openjij", "dwave_hybrid", "dimod", "cvxpy_bp", "mem_admm"]


@dataclass
class Fuse(bcs.Context):
    looks: int = 0

    @property
    def remaining(self):
        self.looks -= 1
        return math.inf if self.looks >= 0 else 0


def far(function, *args, ctx=None):
    return bcs.stoppable(function, *args, seconds=1, ctx=ctx or bcs.Context())


def solve(name, problem, ctx):
    return Method(build("solver", name), Bayes, None).solver.solve(problem, ctx)


def test_blocks_cover_everything_and_only_long_work_is_cut():
    assert list(bcs.blocks(5, 0.04, bcs.Context())) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert list(bcs.blocks(5, 0.001, Fuse())) == [slice(0, 5)]
    with pytest.raises(bcs.OutOfTime):
        list(bcs.blocks(5, 0.04, Fuse(looks=2)))


def test_only_a_long_call_goes_to_a_child_which_is_kept():
    assert bcs.stoppable(os.getpid, seconds=0.01, ctx=Fuse()) == os.getpid()
    child = far(os.getpid)
    with pytest.raises(ValueError, match="literal"):
        far(int, "x")
    far(print, "a back end's chatter")
    assert far(os.getpid) == child != os.getpid()


def test_the_deadline_and_ctrl_c_kill_the_child():
    class Pressed(Fuse):
        @property
        def remaining(self):
            if not super().remaining:
                raise KeyboardInterrupt
            return math.inf

    for ctx, error in (Fuse(looks=4), bcs.OutOfTime), (Pressed(looks=4), KeyboardInterrupt):
        child, _ = far(os.getpid), far(time.sleep, 0)
        with pytest.raises(error):
            far(time.sleep, 1000, ctx=ctx)
        assert not psutil.pid_exists(child)


def test_a_child_that_dies_is_explained_and_replaced():
    with pytest.raises(bcs.SolverError, match="exit code 3"):
        far(os._exit, 3)
    with pytest.raises(MemoryError):
        far(signal.raise_signal, signal.SIGKILL)
    assert far(abs, -1) == 1


def test_a_qubo_is_the_same_in_tiles(planted, monkeypatch):
    problem = bcs.Problem(*planted()[:2])
    whole = bcs.Qubo.of(problem, 0.1).matrix
    monkeypatch.setattr(qubo, "BAND", 1)
    tiled = bcs.Qubo.of(problem, 0.1).matrix
    assert np.allclose(tiled, whole, rtol=0, atol=1e-14)
    assert np.array_equal(tiled, tiled.T)


@pytest.mark.parametrize("name", SOLVERS)
def test_a_large_problem_without_time_gets_the_density(planted, name):
    solution = solve(name, bcs.Problem(*planted(3000, 1500)[:2], 0.3), Fuse())
    assert solution.info["limit"] == "time"
    assert np.all(solution.estimate == 0.3)


@pytest.mark.parametrize("name", ["sa_numba", "mem_admm"])
@pytest.mark.parametrize("noise_std", [0, 0.05])
def test_the_deadline_may_fall_between_any_two_blocks(planted, monkeypatch, name, noise_std):
    monkeypatch.setattr(stopping, "BLOCK_SECONDS", 1e-6)
    A, y, _ = planted(20, 8, noise_std=0.05)
    for looks in range(60):
        estimate = solve(name, bcs.Problem(A, y, 0.3, noise_std), Fuse(looks=looks)).estimate
        assert np.all(np.abs(estimate - 0.5) <= 0.5)


@pytest.mark.parametrize("name", SOLVERS[1:])
def test_a_child_gives_the_same_answer(planted, monkeypatch, name):
    A, y, _ = planted(40, 12)
    here = solve(name, bcs.Problem(A, y, 0.3), bcs.Context())
    monkeypatch.setattr(stopping, "LONGEST_CALL", -1)
    monkeypatch.setattr("bcs.builtin.any_dimod.LONGEST_CALL", -1)
    assert solve(name, bcs.Problem(A, y, 0.3), bcs.Context()).estimate == pytest.approx(here.estimate)


def test_a_sampler_with_a_hook_stops_between_reads(planted):
    A, y, _ = planted()
    result = bcs.solve(A, y, SimulatedAnnealingSampler(), num_reads=10_000, time_limit=0)
    assert result.info["limit"] == "time"


@pytest.mark.parametrize("wrap", [lambda sampler: sampler, dimod.TrackingComposite])
def test_options_are_known_from_parameters_and_signatures(planted, wrap):
    import openjij

    A, y, x = planted(30, 25)
    assert np.array_equal(bcs.solve(A, y, wrap(openjij.SASampler()), num_reads=20).x, x)
    with pytest.raises(bcs.InputError, match=r"no option 'num_read'.*num_reads"):
        bcs.solve(A, y, wrap(openjij.SASampler()), num_read=20)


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
