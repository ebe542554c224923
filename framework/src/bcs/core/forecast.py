"""What a theory may be asked about a setting."""

from dataclasses import dataclass

from bcs.core.channels import GaussianNoise
from bcs.core.contract import Channel, Prior, Theory, implements
from bcs.core.errors import InputError


@dataclass(frozen=True)
class Forecast:
    """A theory applied to the problem of this name, with this prior and channel."""

    theory: Theory
    problem: str
    prior: Prior
    channel: Channel

    @property
    def is_exact(self) -> bool:
        return isinstance(self.channel, GaussianNoise) and not self.channel.noise_std

    @property
    def has_mse(self) -> bool:
        return implements(self.theory, Theory.mse if self.is_exact else Theory.noisy_mse)

    @property
    def objection(self) -> str | None:
        """Why the theory says nothing here."""
        holds, problems = f"the theory {self.theory.name} holds for", self.theory.problems
        if problems and self.problem not in problems:
            return f"{holds} problem={' or '.join(problems)}, and not for {self.problem}"
        if not self.prior.is_independent:
            return f"{holds} independent bits, and not for prior={self.prior.name}"
        if not (self.is_exact or self.has_mse):
            return f"{holds} exact data, and not under noise or through a channel"
        return None

    def require(self) -> None:
        if reason := self.objection:
            raise InputError(reason)

    def critical_alpha(self) -> float | None:
        """None unless the data are exact, as noise leaves some error at every alpha."""
        self.require()
        return float(self.theory.critical_alpha(self.prior)) if self.is_exact else None

    def mse(self, alpha: float) -> float | None:
        """None if the theory gives only a threshold."""
        self.require()
        theory, prior = self.theory, self.prior
        mse = theory.mse(prior, alpha) if self.is_exact else theory.noisy_mse(prior, self.channel, alpha)
        return None if mse is None else float(mse)
