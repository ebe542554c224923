"""Laws of the signal, each with the default model that maximum entropy is given."""

from dataclasses import dataclass

from bcs.core.errors import require_range
from bcs.protocols import Outcome


@dataclass
class Bernoulli:
    """Independent bits, with no side information."""

    name = "bernoulli"
    density: float = 0.2

    def __post_init__(self) -> None:
        require_range("density", self.density, 0, 1)

    def table(self) -> list[Outcome]:
        return [Outcome(0, self.density, 1 - self.density), Outcome(1, self.density, self.density)]


@dataclass
class Deviation(Bernoulli):
    """Side information: the default model is right on the ones, and epsilon on the zeros."""

    name = "deviation"
    epsilon: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("epsilon", self.epsilon, 0, 1)

    def table(self) -> list[Outcome]:
        return [Outcome(0, self.epsilon, 1 - self.density), Outcome(1, 1, self.density)]


@dataclass
class Flipping(Bernoulli):
    """Side information: the default model is the signal with a share eta flipped, and `floor` for 0."""

    name = "flipping"
    eta: float = 0.05
    floor: float = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("eta", self.eta, 0, 1)
        require_range("floor", self.floor, 1e-100, 1)

    def table(self) -> list[Outcome]:
        ones, zeros, eta = self.density, 1 - self.density, self.eta
        return [
            Outcome(0, self.floor, zeros * (1 - eta)),
            Outcome(0, 1, zeros * eta),
            Outcome(1, self.floor, ones * eta),
            Outcome(1, 1, ones * (1 - eta)),
        ]
