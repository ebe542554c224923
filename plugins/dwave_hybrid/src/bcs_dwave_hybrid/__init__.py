"""D-Wave's hybrid solver: on Leap where there are credentials, and on this machine otherwise."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

import bcs

if TYPE_CHECKING:
    import dimod

BACKENDS = ("auto", "leap", "local")
SHORTEST_JOBS = {1024: 3.0, 4096: 10.0}  # Leap's minimum seconds by number of variables, linear in between


@dataclass
class DWaveHybrid:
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

    @property
    def note(self) -> str:
        return "on Leap" if self._backend == "leap" else "local, no quantum hardware"

    def fingerprint(self) -> dict[str, str]:
        return {"backend": self._backend}

    def charge(self, n: int) -> float:
        if self._backend == "local":
            return 0.0
        return self.seconds or float(np.interp(n, list(SHORTEST_JOBS), list(SHORTEST_JOBS.values())))

    def warm_up(self) -> None:
        # Most of D-Wave's import time is scikit-learn, for an optional feature that no sampler uses.
        sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]
        try:
            import_module(f"{__name__}.{self._backend}")
        finally:
            if sys.modules["sklearn"] is None:
                del sys.modules["sklearn"]

    def sample(self, bqm: "dimod.BinaryQuadraticModel", ctx: bcs.Context) -> "dimod.SampleSet":
        if self._backend == "leap":
            from bcs_dwave_hybrid.leap import Job

            samples = Job(bqm, ctx, self.seconds, self.charge(len(bqm)), self.timeout).answer()
        else:
            from bcs_dwave_hybrid.local import sample

            samples = sample(bqm, ctx, self.rounds)
        samples.info["backend"] = self._backend
        return samples


@bcs.hookimpl
def bcs_samplers() -> list[type]:
    return [DWaveHybrid]
