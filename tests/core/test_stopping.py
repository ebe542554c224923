"""Deadlines and Ctrl-C, for work in blocks and for calls in a child process."""

import math
import os
import signal
import time

import psutil
import pytest

import bcs


def far(function, *args, ctx=None):
    return bcs.stoppable(function, *args, seconds=1, ctx=ctx or bcs.Context())


def test_blocks_cover_everything_and_only_long_work_is_cut(fuse):
    assert list(bcs.blocks(5, 0.04, bcs.Context())) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert list(bcs.blocks(5, 0.001, fuse())) == [slice(0, 5)]
    with pytest.raises(bcs.OutOfTime):
        list(bcs.blocks(5, 0.04, fuse(looks=2)))


def test_only_a_long_call_goes_to_a_child_which_is_kept(fuse):
    assert bcs.stoppable(os.getpid, seconds=0.01, ctx=fuse()) == os.getpid()
    child = far(os.getpid)
    with pytest.raises(ValueError, match="literal"):
        far(int, "x")
    far(print, "a back end's chatter")
    assert far(os.getpid) == child != os.getpid()


def test_the_deadline_and_ctrl_c_kill_the_child(fuse):
    class Pressed(fuse):
        @property
        def remaining(self):
            if not super().remaining:
                raise KeyboardInterrupt
            return math.inf

    for ctx, error in (fuse(looks=4), bcs.OutOfTime), (Pressed(looks=4), KeyboardInterrupt):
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
