"""Any dimod sampler, without a plugin."""

import inspect
import numbers
import pkgutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from bcs.core.contract import Sampler, implements
from bcs.core.errors import InputError
from bcs.core.qubo import Qubo
from bcs.core.solution import Context
from bcs.core.stopping import BLOCK_SECONDS, LONGEST_CALL, stoppable

BILLED = ("dwave.system", "hybrid.")  # these can reach Leap, where no budget would guard them
HOOK = "interrupt_function"  # which a sampler calls between its reads


@dataclass
class AnyDimod(Sampler):
    """The dimod sampler at the import path `sampler`, called with `options`."""

    name = "dimod"
    max_n = 5_000
    revision = 1
    sampler: Any = "dwave.samplers.SimulatedAnnealingSampler"
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def instance(self) -> Any:
        if not isinstance(self.sampler, str):
            return self.sampler
        try:
            cls = pkgutil.resolve_name(self.sampler)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"solver.sampler={self.sampler} cannot be imported: {error}") from None
        if not (isinstance(cls, type) and implements(cls, Sampler.sample)):
            raise InputError(f"solver.sampler={self.sampler} is not a sampler's class")
        if any(base.__module__.startswith(BILLED) for base in cls.__mro__):
            raise InputError(f"{self.sampler} can spend Leap time. Use a plugin that keeps a budget for it")
        return cls()

    @cached_property
    def accepted(self) -> list[str]:
        return _options_of(self.instance)

    def __post_init__(self) -> None:
        if unknown := set(self.options) - set(self.accepted):
            valid = ", ".join(self.accepted) or "none"
            raise InputError(f"the sampler has no option '{min(unknown)}'. Its options: {valid}")

    def sample_dense(self, qubo: Qubo, ctx: Context) -> tuple[np.ndarray, dict[str, object]]:
        options = ({"seed": ctx.seed} if "seed" in self.accepted else {}) | self.options
        # An outside sampler's cost is unknown, so it is taken to be a plain annealer's.
        n, reads = len(qubo.matrix), self._count("num_reads", 1)
        setup, read = 1e-6 * n * n, self._count("num_sweeps", 1000) * (1e-8 * n + 4e-11 * n * n)
        hooked = HOOK in self.accepted and HOOK not in options and reads > 1 and reads * read > BLOCK_SECONDS
        last_start = ctx.deadline - read if hooked else None
        seconds = setup + read * (1 if hooked else reads)
        is_local = not isinstance(self.sampler, str) or self.sampler.startswith("__main__")
        if is_local or seconds <= LONGEST_CALL or any(map(callable, options.values())):
            return _sample(self.instance, qubo, options, last_start)
        return stoppable(_sample_anew, self.sampler, qubo, options, last_start, seconds=seconds, ctx=ctx)

    def _count(self, option: str, default: int) -> int:
        value = self.options.get(option)
        return int(value) if isinstance(value, numbers.Integral) else default


def _options_of(sampler: Any) -> list[str]:
    """What it lists in `parameters`, what its `sample` names, and what a composite hands on."""
    names, is_open = _arguments(getattr(sampler.sample, "__func__", sampler.sample))
    if is_open:
        names += tuple(name for child in getattr(sampler, "children", ()) for name in _options_of(child))
    return list(dict.fromkeys([*getattr(sampler, "parameters", ()), *names]))


@lru_cache(maxsize=64)
def _arguments(method: Callable[..., Any]) -> tuple[tuple[str, ...], bool]:
    """The names that a method takes after its model, and whether it takes any others."""
    found = inspect.getfullargspec(inspect.unwrap(method))
    return (*found.args[2:], *found.kwonlyargs), found.varkw is not None


def _sample_anew(path: str, *job: Any) -> tuple[np.ndarray, dict[str, object]]:
    return _sample(AnyDimod(path).instance, *job)


def _sample(
    sampler: Any, qubo: Qubo, options: dict[str, Any], last_start: float | None
) -> tuple[np.ndarray, dict[str, object]]:
    """With `last_start`, no read begins after that time, or after Ctrl-C."""
    if last_start is None:
        samples = sampler.sample(qubo.to_bqm(), **options)
        return qubo.states(samples), dict(samples.info)
    stopped = threading.Event()

    def should_stop() -> bool:
        if time.monotonic() > last_start:
            stopped.set()
        return stopped.is_set()

    # In another thread, because the sampler would swallow a KeyboardInterrupt that arose in its hook.
    pool = ThreadPoolExecutor(1)
    try:
        states, info = pool.submit(_sample, sampler, qubo, options | {HOOK: should_stop}, None).result()
        return states, info | ({"limit": "time"} if stopped.is_set() else {})
    finally:
        stopped.set()
        pool.shutdown(wait=False)
