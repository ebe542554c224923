"""D-Wave's hybrid solver: on Leap where there are credentials, and on this machine otherwise."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

import numpy as np

import bcs

BACKENDS = ("auto", "leap", "local")
SHORTEST_JOBS = {1024: 3.0, 4096: 10.0}  # Leap's minimum seconds by number of variables, linear in between


@dataclass
class DWaveHybrid(bcs.Sampler):
    """D-Wave's hybrid solver on Leap, or a classical dwave-hybrid workflow when there are no credentials."""

    name = "dwave_hybrid"
    theory = "box_l1"
    max_n = max(SHORTEST_JOBS)

    backend: str = field(default="auto", metadata={"identity": False})  # `fingerprint` has what it means
    rounds: int = 8
    seconds: float | None = None
    budget: float = field(default=60.0, metadata={"identity": False})
    timeout: float = field(default=600.0, metadata={"identity": False})

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise bcs.InputError(f"backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        bcs.require_range("rounds", self.rounds, 1, 10_000)
        bcs.require_range("budget", self.budget, 0)
        bcs.require_range("timeout", self.timeout, 0, 1_000_000)
        if self.seconds is not None:
            bcs.require_range("seconds", self.seconds, min(SHORTEST_JOBS.values()))

    @cached_property
    def _backend(self) -> str:
        if self.backend != "auto":
            return self.backend
        from bcs_dwave_hybrid.account import settings

        return "leap" if settings().get("token") else "local"

    @cached_property
    def note(self) -> str:  # type: ignore[override]
        return "on Leap" if self._backend == "leap" else "local, no quantum hardware"

    def fingerprint(self) -> dict[str, str]:
        return {"backend": self._backend}

    def charge(self, n: int) -> float:
        if self._backend == "local":
            return 0.0
        return self.seconds or float(np.interp(n, list(SHORTEST_JOBS), list(SHORTEST_JOBS.values())))

    def warm_up(self) -> None:
        # Most of D-Wave's import time is scikit-learn, for a feature that no sampler uses. Hiding it would
        # harm a host program, so only our own command line does.
        hide = "bcs.cli" in sys.modules and "sklearn" not in sys.modules
        if hide:
            sys.modules["sklearn"] = None  # type: ignore[assignment]
        try:
            import_module(f"{__name__}.{self._backend}")
        finally:
            if hide:
                del sys.modules["sklearn"]

    def sample_dense(self, qubo: bcs.Qubo, ctx: bcs.Context) -> tuple[np.ndarray, dict[str, object]]:
        if self._backend == "leap":
            from bcs_dwave_hybrid.leap import answer

            samples = answer(qubo, ctx, self.seconds, self.charge(len(qubo.matrix)), self.timeout)
            states, info = qubo.states(samples), samples.info
        else:
            from bcs_dwave_hybrid.local import sample

            states, info = sample(qubo, ctx, self.rounds)
        return states, {**info, "backend": self._backend}


@bcs.hookimpl
def bcs_samplers() -> list[type]:
    return [DWaveHybrid]
