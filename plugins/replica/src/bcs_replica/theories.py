"""The theories, for Gaussian A and, except for `amp`, exact y."""

from dataclasses import dataclass

import numpy as np

import bcs
from bcs_replica.cones import threshold
from bcs_replica.table import Table

NEGLIGIBLE = 1e-6  # a default value up to this stands for 0


class Gaussian(bcs.Theory):
    problems = ("gaussian",)


@dataclass
class L1(Gaussian):
    """Basis pursuit over all real x."""

    name = "l1"

    def critical_alpha(self, prior: bcs.Prior) -> float:
        density = Table.of(prior).density
        return threshold([density, 2 - density], [-1, 1])


@dataclass
class NonnegativeL1(Gaussian):
    """Basis pursuit over x >= 0."""

    name = "nonnegative_l1"

    def critical_alpha(self, prior: bcs.Prior) -> float:
        return threshold([Table.of(prior).density, 1], [-1, 1])


@dataclass
class BoxL1(Gaussian):
    """Basis pursuit over 0 <= x <= 1."""

    name = "box_l1"
    is_baseline = True

    def critical_alpha(self, prior: bcs.Prior) -> float:
        density = Table.of(prior).density
        return threshold([density, 1 - density], [-1, 1])

    def mse(self, prior: bcs.Prior, alpha: float) -> float:
        from bcs_replica.channels import box_channel
        from bcs_replica.saddle import typical_mse

        density = Table.of(prior).density
        return typical_mse(box_channel(density), alpha, self.critical_alpha(prior), blind_mse=density)


@dataclass
class MaximumEntropy(Gaussian):
    """Maximum entropy over 0 <= x <= 1, with `floor` in place of default values of exactly 0."""

    name = "mem"
    floor: float = 1e-8

    def __post_init__(self) -> None:
        bcs.require_range("floor", self.floor, 1e-100, 1)

    def critical_alpha(self, prior: bcs.Prior) -> float:
        """Where the error vanishes, in the limit in which the negligible default values go to 0."""
        table = self._table(prior)
        floored = table.default <= NEGLIGIBLE
        if np.all(np.where(table.value, table.default >= 1, floored)):
            return 0.0  # the default model is the signal
        if floored.any() and not floored.all():
            return threshold(table.probability, floored * (1 - 2 * table.value))
        return self._exact_alpha(table)

    def mse(self, prior: bcs.Prior, alpha: float) -> float:
        from bcs_replica.channels import entropy_channel
        from bcs_replica.saddle import typical_mse

        table = self._table(prior)
        blind_mse = float(table.probability @ (np.minimum(table.default, 1) - table.value) ** 2)
        return typical_mse(entropy_channel(table), alpha, self._exact_alpha(table), blind_mse)

    def _table(self, prior: bcs.Prior) -> Table:
        table = Table.of(prior)
        return table._replace(default=np.where(table.default > 0, table.default, self.floor))

    @staticmethod
    def _exact_alpha(table: Table) -> float:
        """Entropy is infinitely steep at 0, so a signal with zeros must be the sole feasible point."""
        if not table.value.all():
            return 0.5
        return threshold(table.probability, np.log(table.default)) if table.default.min() < 1 else 0.0


@dataclass
class Amp(Gaussian):
    """Bayes-optimal message passing that knows the prior, with its default model, and the channel."""

    name = "amp"
    revision = 2

    def critical_alpha(self, prior: bcs.Prior) -> float:
        from bcs_replica.state_evolution import Bits, spinodal

        return spinodal(Bits.of(prior)).alpha

    def mse(self, prior: bcs.Prior, alpha: float, noise_std: float = 0.0) -> float:
        from bcs_replica.state_evolution import Bits, final_mse

        bcs.require_range("alpha", alpha, 0)
        bcs.require_range("noise_std", noise_std, 0)
        return final_mse(Bits.of(prior), alpha, min(noise_std, 1e100) ** 2)

    def noisy_mse(self, prior: bcs.Prior, channel: bcs.Channel, alpha: float) -> float:
        from bcs_replica.state_evolution import Bits, mse_through

        if isinstance(channel, bcs.GaussianNoise):
            return self.mse(prior, alpha, channel.noise_std or 0)
        bcs.require_range("alpha", alpha, 0)
        return mse_through(channel, Bits.of(prior), alpha)
