"""What a theory may be asked about a setting."""

import inspect
from dataclasses import dataclass
from typing import Any

from bcs.core.errors import InputError


@dataclass(frozen=True)
class Forecast:
    """A theory applied to the problem of this name, with this much noise."""

    theory: Any
    problem: str
    noise_std: float = 0.0

    @classmethod
    def of(cls, theory: Any, source: Any) -> "Forecast":
        return cls(theory, source.name, getattr(source, "noise_std", None) or 0.0)

    @property
    def objection(self) -> str | None:
        """Why the theory says nothing here."""
        name, problems = self.theory.name, getattr(self.theory, "problems", (self.problem,))
        if self.problem not in problems:
            return f"the theory {name} holds for problem={' or '.join(problems)}, and not for {self.problem}"
        mse = getattr(self.theory, "mse", None)
        if self.noise_std and not (mse and "noise_std" in inspect.signature(mse).parameters):
            return f"the theory {name} holds for exact data, and not under noise. theory=amp covers noise"
        return None

    def require(self) -> None:
        if reason := self.objection:
            raise InputError(reason)

    def critical_alpha(self, prior: Any) -> float | None:
        """None under noise, which leaves some error at every alpha."""
        self.require()
        return None if self.noise_std else float(self.theory.critical_alpha(prior))

    def mse(self, prior: Any, alpha: float) -> float | None:
        """None if the theory gives only a threshold."""
        self.require()
        noise = {"noise_std": self.noise_std} if self.noise_std else {}
        return float(self.theory.mse(prior, alpha, **noise)) if hasattr(self.theory, "mse") else None
