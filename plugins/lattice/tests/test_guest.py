"""The lattice plugin inside someone else's process. Each host is a fresh interpreter."""

import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest

PRELUDE = """
import ctypes, faulthandler, os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import bcs

def recovers(seed=0):
    A = np.random.default_rng(seed).standard_normal((8, 80))
    x = np.arange(80) % 2
    return np.array_equal(bcs.solve(A, A @ x, solver="lattice", time_limit=200).x, x)

def in_thread(call):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()

def handlers():
    found = {}
    for number in signal.valid_signals():
        action = (ctypes.c_void_p * 32)()  # a struct sigaction, which begins with the handler
        ctypes.CDLL(None).sigaction(int(number), None, action)
        found[number] = (signal.getsignal(number), action[0])
    return found

def on_reduction(count, action):
    "Acts in the midst of a search."
    from bcs_lattice import basis
    reduce, calls = basis._reduce, []
    def counted(window, block):
        calls.append(None)
        if len(calls) == count:
            action()
        return reduce(window, block)
    basis._reduce = counted

def send(number):
    os.kill(os.getpid(), number)
"""


def host(script, **options):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, **options)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("call", ["recovers()", "in_thread(recovers)"])
def test_the_hosts_handlers_stay_and_fire(call):
    host(f"""
        fired = []
        for number in (signal.SIGINT, signal.SIGALRM):
            signal.signal(number, lambda number, frame: fired.append(number))
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        faulthandler.enable()
        before = handlers()
        assert {call} and handlers() == before
        on_reduction(2, lambda: [send(each) for each in (signal.SIGHUP, signal.SIGINT, signal.SIGALRM)])
        assert {call} and handlers() == before
        assert sorted(fired) == [signal.SIGINT, signal.SIGALRM]
    """)


def test_a_host_that_imported_cysignals_keeps_it():
    host("""
        import cysignals
        before = handlers()
        assert recovers() and handlers() == before and sys.modules["cysignals"] is cysignals
    """)


def test_a_host_can_import_cysignals_afterwards():
    host("""
        assert recovers()
        import cysignals.signals
        assert signal.getsignal(signal.SIGINT) is cysignals.signals.python_check_interrupt
        assert recovers()
    """)


def test_threads_solve_at_once_from_a_cold_start():
    host("""
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(recovers, range(8)))
    """)


def test_ctrl_c_leaves_a_solve_in_another_thread_alone():
    host("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        on_reduction(2, lambda: send(signal.SIGINT))
        with ThreadPoolExecutor(1) as pool:
            go = threading.Event()
            solving = pool.submit(lambda: go.wait() and recovers())
            try:
                go.set()
                solving.result()
                sys.exit("not interrupted")
            except KeyboardInterrupt:
                assert solving.result()
    """)


def test_ctrl_c_gives_the_best_answer_so_far():
    host("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        on_reduction(6, lambda: send(signal.SIGINT))
        A = np.random.default_rng(0).standard_normal((4, 100))
        y = A[:, ::2].sum(axis=1)
        result = bcs.solve(A, y, solver="lattice", time_limit=200)
        assert result.info["limit"] == "interrupted" and result.residual < np.linalg.norm(y)
    """)


def test_the_command_survives_hang_ups_under_nohup(tmp_path, planted):
    """One comes with every import, which is when a library takes signals over, and one in the search."""
    A, y, x = planted(100, 7, 0.5)
    np.savez(tmp_path / "system.npz", A=A, y=y)
    script = """
        sys.addaudithook(lambda event, _: event == "import" and send(signal.SIGHUP))
        on_reduction(2, lambda: send(signal.SIGHUP))
        from bcs.cli import main
        main("solve system.npz -o x.npy solver=lattice --time-limit 200".split())
    """
    host(script, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert np.array_equal(np.load(tmp_path / "x.npy").ravel(), x)
