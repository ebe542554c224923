"""Laws of a signal together with a default model that is made from it."""

from dataclasses import dataclass

from bcs.core.contract import Outcome
from bcs.core.errors import require_range
from bcs.core.priors import Bernoulli


@dataclass
class Deviation(Bernoulli):
    """Side information: the default model is right on the ones, and epsilon on the zeros."""

    name = "deviation"
    pinned = ("density", "epsilon")
    epsilon: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("epsilon", self.epsilon, 0, 1)

    def table(self) -> list[Outcome]:
        zeros, ones = (row.probability for row in super().table())
        return [Outcome(0, self.epsilon, zeros), Outcome(1, 1, ones)]


@dataclass
class Flipping(Bernoulli):
    """Side information: the default model is the signal with a share eta flipped, and `floor` for 0."""

    name = "flipping"
    pinned = ("density", "eta", "floor")
    eta: float = 0.05
    floor: float = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("eta", self.eta, 0, 1)
        require_range("floor", self.floor, 1e-100, 1)

    def table(self) -> list[Outcome]:
        zeros, ones = (row.probability for row in super().table())
        eta = self.eta
        return [
            Outcome(0, self.floor, zeros * (1 - eta)),
            Outcome(0, 1, zeros * eta),
            Outcome(1, self.floor, ones * eta),
            Outcome(1, 1, ones * (1 - eta)),
        ]
