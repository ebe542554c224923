"""Parallel tempering of the posterior, in independent ladders of chains.

A chain at temperature t takes each row's noise to be at least t times the row's squared norm. So hot chains
see whitened rows, on which single flips are cheap whatever A is, and the chain at t = 0 sees the posterior.
"""

from functools import cache

import numpy as np

import bcs
from bcs_sa_numba import heat_bath
from bcs_sa_numba.lanes import WIDTH
from bcs_sa_numba.likelihood import Likelihood
from bcs_sa_numba.moves import Moves

RUNGS = 8
LADDERS = WIDTH // RUNGS
HOT, COLD = 0.12, 0.02  # temperatures, as shares of a whitened column's squared norm
SWEEPS = 3  # in a round


class Ladders:
    """Chain c stands on rung c // LADDERS of ladder c % LADDERS. Rung 0 has the temperature 0."""

    def __init__(self, likelihood: Likelihood, rng: np.random.Generator) -> None:
        self.likelihood, self.rng = likelihood, rng
        self.densities, self.noises = likelihood.forecast.draw(WIDTH, rng)
        chances = self.densities if likelihood.chances is None else likelihood.chances[:, None]
        self.states = (rng.random((likelihood.n, WIDTH)) < chances).astype(np.float32)

        strengths = likelihood.equations.strengths
        whitening = 1 / (strengths + 4 * np.median(self.noises))
        column = min(strengths @ whitening / likelihood.n, 1)
        self.moves = Moves.of(likelihood.equations, whitening)
        self.temperatures = column * np.append(0, np.geomspace(COLD, HOT, RUNGS - 1)).repeat(LADDERS)
        sweep = 4e-9 * len(self.moves.values) + 2e-7 * len(self.moves.bits)
        self.effort = 5e-5 + 1e-6 * len(strengths) + SWEEPS * sweep  # of a round

        self._weights, self._residuals = (_aligned((len(strengths), WIDTH)) for _ in range(2))
        self._odds = np.empty((len(self.moves.bits), WIDTH), np.float32)
        gains, losses = likelihood.fields[self.moves.bits.T]
        is_swap = np.arange(len(gains)) >= likelihood.n
        self._fields = (gains - is_swap * losses).astype(np.float32)[:, None]  # of each move
        self._squares = likelihood.residuals(self.states) ** 2
        self._parity = 0

    def advance(self, warmth: float = 0.0) -> np.ndarray:
        """One round, in which no chain is colder than this share of the hottest.

        It returns the probability of each bit, given all the others in its chain, by bit, rung and ladder.
        """
        temperatures = np.maximum(self.temperatures, warmth * self.temperatures[-1])
        floors = np.multiply.outer(self.likelihood.equations.strengths, temperatures)
        if not self.likelihood.is_noise_known:
            self._draw_noises(floors)
        self._exchange(floors)
        if self.likelihood.density is None:
            ones = self.states.sum(axis=0)
            self.densities = self.rng.beta(1 + ones, 1 + self.likelihood.n - ones)
        self._draw_bits(floors)
        return (0.5 + 0.5 * np.tanh(0.5 * self._odds[: self.likelihood.n])).reshape(-1, RUNGS, LADDERS)

    def restart_from(self, x: np.ndarray) -> None:
        self.states[:] = x[:, None]
        self._squares = self.likelihood.residuals(self.states) ** 2
        noises = self.likelihood.noises
        misfit = self._squares[:, 0].sum() + self.likelihood.spare_misfit
        self.noises = np.full(WIDTH, np.clip(misfit / self.likelihood.m, noises[0], noises[-1]))

    @property
    def coldest(self) -> np.ndarray:
        """The states on rung 0, in columns."""
        return self.states[:, :LADDERS].astype(float)

    @property
    def typical_density_and_noise(self) -> tuple[float, float]:
        return float(self.densities[:LADDERS].mean()), float(np.median(self.noises[:LADDERS]))

    def _log_density(self, floors: np.ndarray, noises: np.ndarray, chains: np.ndarray | slice) -> np.ndarray:
        return self.likelihood.log_density(self._squares[:, chains], np.maximum(floors, noises), noises)

    def _draw_noises(self, floors: np.ndarray) -> None:
        """A Metropolis step, whose size is anything from the width of a sharp posterior to a broad one's."""
        likelihood, everyone = self.likelihood, slice(None)
        sharp = 2 / likelihood.m**0.5
        offers = self.noises * np.exp(
            sharp * (2 / sharp) ** self.rng.random(WIDTH) * self.rng.normal(size=WIDTH)
        )
        gains = self._log_density(floors, offers, everyone) - self._log_density(floors, self.noises, everyone)
        allowed = (likelihood.noises[0] <= offers) & (offers <= likelihood.noises[-1])
        self.noises = np.where(allowed & (gains > -self.rng.exponential(size=WIDTH)), offers, self.noises)

    def _exchange(self, floors: np.ndarray) -> None:
        """Offer every other pair of neighbouring rungs to trade their chains."""
        self._parity ^= 1
        chains = np.arange(WIDTH)
        lower = chains.reshape(RUNGS, LADDERS)[self._parity : -1 : 2].ravel()
        upper, partners = lower + LADDERS, chains.copy()
        partners[lower], partners[upper] = upper, lower
        gains = self._log_density(floors, self.noises[partners], partners)
        gains -= self._log_density(floors, self.noises, slice(None))
        refused = gains[lower] + gains[upper] < -self.rng.exponential(size=len(lower))
        partners[lower[refused]], partners[upper[refused]] = lower[refused], upper[refused]
        self.states = self.states.take(partners, axis=1)
        self.densities, self.noises = self.densities[partners], self.noises[partners]
        self._squares = self._squares[:, partners]

    def _draw_bits(self, floors: np.ndarray) -> None:
        moves = self.moves
        self._weights[:] = 1 / np.maximum(floors, self.noises)
        self._residuals[:] = self.likelihood.residuals(self.states)
        uniform = np.maximum(self.rng.random((SWEEPS, *self._odds.shape), np.float32), 2.0**-25)
        heat_bath.sweep(
            *(moves.starts, moves.rows, moves.values, moves.bits),
            self._weights,
            (np.log(self.densities) - np.log1p(-self.densities)).astype(np.float32),
            np.log(uniform / (1 - uniform)) - self._fields,
            *(self.states, self._residuals, self._odds),
        )
        self._odds += self._fields
        self._squares = np.square(self._residuals, dtype=float)


@cache
def compile_kernel() -> None:
    Ladders(Likelihood(bcs.Problem(np.ones((1, 1)), np.ones(1))), np.random.default_rng(0)).advance()


def _aligned(shape: tuple[int, int]) -> np.ndarray:
    """An empty float32 array that starts on a cache line, which makes a sweep a third faster."""
    spare = np.empty(shape[0] * shape[1] + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: shape[0] * shape[1]].reshape(shape)
