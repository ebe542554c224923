"""Any dimod sampler, without a plugin."""

import pkgutil
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bcs.core.errors import InputError
from bcs.core.solution import Context

if TYPE_CHECKING:
    import dimod

BILLED = ("dwave.system", "hybrid.")  # these can reach Leap, where no budget would guard them


@dataclass
class AnyDimod:
    """The dimod sampler at the import path `sampler`, called with `options`."""

    name = "dimod"
    max_n = 5_000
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
        if not (isinstance(cls, type) and hasattr(cls, "sample")):
            raise InputError(f"solver.sampler={self.sampler} is not a sampler's class")
        if any(base.__module__.startswith(BILLED) for base in cls.__mro__):
            raise InputError(
                f"{self.sampler} can spend Leap time. Use solver=dwave_hybrid, which keeps a budget"
            )
        return cls()

    def __post_init__(self) -> None:
        if unknown := set(self.options) - set(self.instance.parameters):
            valid = ", ".join(self.instance.parameters) or "none"
            raise InputError(f"the sampler has no option '{min(unknown)}'. Its options: {valid}")

    def sample(self, bqm: "dimod.BinaryQuadraticModel", ctx: Context) -> "dimod.SampleSet":
        seed = {"seed": ctx.seed} if "seed" in self.instance.parameters else {}
        return self.instance.sample(bqm, **{**seed, **self.options})
