"""fpylll, imported so that the process keeps its signal handlers.

fpylll links to the extension `cysignals.signals`, which does nothing until the package's `__init__` installs
its handlers. They jump out of whichever call is running, even another thread's. Our calls last milliseconds
and need no interrupting, so the extension is loaded without that `__init__`.
"""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _inert_cysignals() -> Iterator[None]:
    """Leaves no trace in `sys.modules`, so a host that imports cysignals later gets the real thing."""
    if "cysignals" in sys.modules or (spec := importlib.util.find_spec("cysignals")) is None:
        yield
        return
    sys.modules["cysignals"] = importlib.util.module_from_spec(spec)
    try:
        yield
    finally:
        del sys.modules["cysignals"]
        sys.modules.pop("cysignals.signals", None)


with _inert_cysignals():
    from fpylll import BKZ, GSO, LLL, IntegerMatrix
    from fpylll.fplll.bkz_param import Strategy
    from fpylll.fplll.pruner import PruningParams

__all__ = ["BKZ", "GSO", "LLL", "IntegerMatrix", "PruningParams", "Strategy"]
