"""How many threads or workers to run."""

import os
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

QUOTA_FILES = ("/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us")


def all_threads() -> int:
    """OMP_NUM_THREADS, or else the cores that this process may use, within its container's quota."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdigit():
        return max(int(wanted), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _quota() or cores)


def blas_threads(threads: int | None = None) -> AbstractContextManager[object]:
    """Hold BLAS to `threads`, or else to the quota, of which it knows nothing."""
    return threadpool_limits(threads or all_threads()) if threads or _quota() else nullcontext()


def keep_to_quota() -> None:
    """For a process of our own: hold every library to the quota, those that load later too."""
    if _quota():
        os.environ["OMP_NUM_THREADS"] = str(all_threads())
        threadpool_limits(all_threads())


@cache
def _quota() -> int | None:
    """joblib is slow to import, so it is asked only where a quota is set."""
    for path in QUOTA_FILES:
        with suppress(OSError):
            if Path(path).read_text()[:1].isdigit():
                import joblib

                return joblib.cpu_count()
    return None
