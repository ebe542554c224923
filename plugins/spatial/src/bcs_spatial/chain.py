"""One Markov chain of pictures. It mostly visits the outlines, where nearly all that is unsure lies."""

from collections.abc import Iterator

import numpy as np

import bcs
from bcs_spatial import kernels
from bcs_spatial.neighbourhood import MOST_EXAMPLES, Neighbourhood, learned
from bcs_spatial.system import Stored

LOOKS, SWEEPS = 4, 10  # at the outlines in a stage, and of them after each look


class Chain:
    """A noise is a standard deviation, in units of a typical column's norm."""

    def __init__(
        self,
        problem: bcs.Problem,
        shape: tuple[int, int, int],
        start: np.ndarray,
        coupling: float | None,
        own_fields: np.ndarray | None,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.rng, self.own_fields = problem, rng, own_fields
        self.stored, self.near = Stored.of(problem.sensing), Neighbourhood.of(shape)
        self.spins = np.zeros(self.near.size, np.float32)
        self.spins[self.near.places] = np.where(start > 0.5, 1, -1)
        self.fields = np.zeros_like(self.spins)
        self.couplings, self.learns = self.near.first_couplings(coupling), coupling is None
        self.total, self.count = np.zeros(problem.n), 0  # of the probabilities seen
        self.effort = 0.0  # nominal seconds so far
        self._visit_effort = 1e-8 + len(self.stored.columns.values) / problem.n * (
            6e-10 if problem.sensing.is_sparse else 1e-10
        )
        self.refresh(learn=False)

    @property
    def x(self) -> np.ndarray:
        return (self.spins[self.near.places] > 0).astype(float)

    @property
    def misfit(self) -> float:
        """The residual's root mean square."""
        return float(np.sqrt(self.residual.dot(self.residual) / len(self.residual)))

    @property
    def is_exact(self) -> bool:
        return bool(self.residual.dot(self.residual) < 1e-3)

    def refresh(self, learn: bool = True) -> None:
        """Learn from the picture, and work out anew what single precision has been adding up."""
        near, x = self.near, self.x
        sums = np.zeros((len(self.couplings), len(x)), np.float32)
        sums[-1] = 1
        kernels.ring_sums(self.spins, near.places, near.offsets, near.rings, sums)
        if learn and self.learns:
            some = slice(self.rng.integers(stride := len(x) // MOST_EXAMPLES | 1), None, stride)
            self.couplings = learned(
                self.couplings, self.near.first_couplings(None), sums[:, some].T.astype(float), x[some]
            )
        self.fields[near.places] = self.couplings.astype(np.float32) @ sums
        if self.own_fields is not None:
            self.fields[near.places] += self.own_fields
        self.residual = self.stored.residual(self.problem, x)
        self.effort += 2e-4 + 1.5e-9 * len(x) * (len(near.offsets) + 40) + self.problem.sensing.product_cost

    def stage(self, noise: float) -> Iterator[None]:
        """Many sweeps of the outlines, then one of all pixels, in which new regions can arise."""
        near = self.near
        for _ in range(LOOKS):
            self._sweep(
                kernels.on_outlines(self.spins, near.places, near.offsets[near.rings == 0]), SWEEPS, noise
            )
            yield
        self._sweep(np.arange(self.problem.n), 1, noise)
        self.refresh()

    def record(self) -> None:
        """After a stage, add each pixel's probability, given all the others, to the total."""
        self.total += 0.5 + 0.5 * np.tanh(self._odds / 2)
        self.count += 1

    def _sweep(self, visited: np.ndarray, times: int, noise: float) -> None:
        near, uniform = self.near, np.maximum(self.rng.random((times, len(visited)), np.float32), 2.0**-25)
        self._odds = np.empty(len(visited), np.float32)
        kernels.sample(
            self.stored.columns,
            (near.places, near.offsets, self.couplings[near.rings].astype(np.float32)),
            (self.spins, self.fields, self.residual, self._odds),
            visited,
            noise**-2.0,
            np.log(uniform / (1 - uniform)),
        )
        self.effort += 3e-5 + 3e-9 * self.problem.n + uniform.size * self._visit_effort
