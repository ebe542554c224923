"""Sources of instances: random ensembles, images and files."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from bcs.builtin.paths import file_digest, path_field
from bcs.core.channels import GaussianNoise
from bcs.core.components import options, with_options
from bcs.core.contract import Channel, Prior, Source
from bcs.core.errors import InputError, require_range
from bcs.core.limits import MAX_SIDE, require_size
from bcs.core.priors import has_side_information
from bcs.core.problem import Instance, Problem
from bcs.core.sensing import Matrix
from bcs.registry import registry


def draw_default_model(prior: Prior, signal: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """A default model that goes with the signal, or None if the prior has no side information."""
    if not has_side_information(prior):
        return None
    table, default = prior.table(), np.empty(len(signal))
    for bit in (0, 1):
        values, weights = np.array(
            [outcome[1:] for outcome in table if outcome[0] == bit] or [(bit, 1)], float
        ).T
        weights += not weights.any()
        default[signal == bit] = rng.choice(
            values, np.count_nonzero(signal == bit), p=weights / weights.sum()
        )
    return default


@dataclass
class Ensemble(Source):
    """A random signal under a random matrix, which a subclass draws in `matrix(m, n, rng)`."""

    is_operator: ClassVar[bool] = False
    pinned = ("n", "alpha", "noise_std")
    n: int = 100
    alpha: float = 0.5
    noise_std: float = 0.0

    def __post_init__(self) -> None:
        require_range("problem.n", self.n, 1, MAX_SIDE)
        require_range("problem.alpha", self.alpha, 0)
        require_range("problem.noise_std", self.noise_std, 0)
        require_size("A", self.m, self.n, stored=0 if self.is_operator else None)

    @property
    def m(self) -> int:
        return math.floor(self.alpha * self.n + 1e-9)

    def declines(self, channel: Channel) -> str | None:
        if self.alpha > 1 and isinstance(channel, GaussianNoise):
            return f"problem.alpha must be between 0 and 1, not {self.alpha}, unless there is another channel"
        return None

    def matrix(self, m: int, n: int, rng: np.random.Generator) -> Matrix:
        raise NotImplementedError

    def generate(self, prior: Prior, rng: np.random.Generator) -> Instance:
        return self.measure(prior.draw(self.n, rng), prior, rng)

    def measure(self, signal: np.ndarray, prior: Prior, rng: np.random.Generator) -> Instance:
        A, channel = self.matrix(self.m, self.n, rng), GaussianNoise(self.noise_std)
        y = channel.draw(A @ signal, rng)
        default_model = draw_default_model(prior, signal, rng)
        return Instance(Problem(A, y, default_model=default_model, prior=prior, channel=channel), signal)


def find_ensemble(name: str, option: str) -> type[Ensemble]:
    entries = registry().entries("problem").items()
    ensembles = {each: entry.cls for each, entry in entries if issubclass(entry.cls, Ensemble)}
    if name not in ensembles:
        raise InputError(f"unknown {option} '{name}'. Choose from: {', '.join(ensembles)}")
    return ensembles[name]


@dataclass
class Gaussian(Ensemble):
    """The papers' ensemble: entries N(0, 1/n)."""

    name = "gaussian"

    def matrix(self, m: int, n: int, rng: np.random.Generator) -> Matrix:
        A = rng.standard_normal((m, n))
        A *= n**-0.5
        return A


@dataclass
class Bernoulli01(Ensemble):
    """Entries 0 or 1 with equal chance, as in pooling and single-pixel cameras."""

    name = "bernoulli01"

    def matrix(self, m: int, n: int, rng: np.random.Generator) -> Matrix:
        return rng.integers(2, size=(m, n), dtype=np.uint8).astype(float)


@dataclass
class Hadamard(Ensemble):
    """Random rows of a fast transform with random signs. A is never stored."""

    name = "hadamard"
    is_operator = True

    def matrix(self, m: int, n: int, rng: np.random.Generator) -> Matrix:
        from bcs.builtin.hadamard import subsampled_hadamard

        return subsampled_hadamard(m, n, rng)


@dataclass
class Image(Source):
    """A two-level image, or a built-in face, under the matrix of another problem."""

    name = "image"
    pinned = ("size", "alpha", "noise_std", "matrix")
    path: str | None = path_field()
    size: int | None = None  # the side of the reduced image; by default, 32 unless the matrix is an operator
    alpha: float = 0.5
    noise_std: float = 0.0
    matrix: str = "gaussian"

    def __post_init__(self) -> None:
        self._kind = find_ensemble(self.matrix, "problem.matrix")
        if self.size is not None:
            require_range("problem.size", self.size, 1, math.isqrt(MAX_SIDE))
        self.n = self.pixels.size
        self.ensemble = self._kind(self.n, self.alpha, self.noise_std)

    @cached_property
    def pixels(self) -> np.ndarray:
        from bcs.files import read_image

        if self.path is None:
            return face(self.size or 32)
        whole = read_image(self.path, self.size)
        fits = self.size or whole.size <= 32 * 32 or self._kind.is_operator
        return whole if fits else read_image(self.path, 32)

    def fingerprint(self) -> dict[str, str]:
        return {
            "pixels": hashlib.sha256(np.packbits(self.pixels > 0).tobytes()).hexdigest(),
            "shape": str(self.pixels.shape),
        }

    def generate(self, prior: Prior, rng: np.random.Generator) -> Instance:
        signal = self.pixels.ravel().astype(float)
        known = {"density": float(signal.mean()), "shape": list(self.pixels.shape)}
        prior = with_options(
            prior, **{name: value for name, value in known.items() if name in options(prior)}
        )
        return replace(self.ensemble.measure(signal, prior, rng), shape=self.pixels.shape)

    def declines(self, channel: Channel) -> str | None:
        return self.ensemble.declines(channel)


def face(size: int) -> np.ndarray:
    across, down = np.meshgrid(*[np.linspace(-1, 1, size)] * 2)
    eyes = np.hypot(np.abs(across) - 0.45, down + 0.45) < 0.24
    mouth = (np.abs(np.hypot(across, down) - 0.72) < 0.12) & (down > 0.1)
    return (eyes | mouth).astype(np.uint8)


@dataclass
class File(Source):
    """A and y from one file or two, as `bcs solve` reads them, and the true signal if there is one."""

    name = "file"
    pinned = ("density", "noise_std")
    path: str | None = path_field()
    y: str | None = path_field()
    signal: str | None = path_field()
    density: float | None = None
    noise_std: float | None = None

    def __post_init__(self) -> None:
        if self.path is None:
            raise InputError("problem=file needs problem.path, the file that holds A")

    @cached_property
    def n(self) -> int:  # type: ignore[override]
        return self.instance.problem.n

    def fingerprint(self) -> dict[str, str]:
        return {role: file_digest(path) for role in ("path", "y", "signal") if (path := vars(self)[role])}

    @cached_property
    def instance(self) -> Instance:
        from bcs.files import read_array, read_system
        from bcs.solving.inputs import as_problems

        system = read_system(str(self.path), self.y)
        problem, *more = as_problems(system.A, system.y, self.density, self.noise_std)
        if more:
            raise InputError("problem=file takes one right-hand side. Use `bcs solve` for several")
        signal = None if self.signal is None else np.ravel(read_array(self.signal)).astype(float)
        if signal is not None and (len(signal) != problem.n or not np.isin(signal, (0, 1)).all()):
            raise InputError(f"{self.signal} must hold {problem.n} values, each 0 or 1")
        return Instance(problem, signal, is_recorded=True)

    def generate(self, prior: Prior, rng: np.random.Generator) -> Instance:
        """It has a density of its own, so only a prior that says more than that is passed on."""
        if prior.is_independent:
            return self.instance
        old = self.instance.problem
        return replace(
            self.instance, problem=Problem(old.sensing, old.y, self.density, self.noise_std, prior=prior)
        )
