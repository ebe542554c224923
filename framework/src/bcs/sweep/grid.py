"""A lazily expanded grid of cells."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from bcs.core.errors import InputError, require_range
from bcs.core.limits import MAX_SOLVES
from bcs.solving.cell import Cell, Spec, component
from bcs.solving.method import channel_objection, refusal, size_objection, takes_selector

Config = dict[str, Any]


@dataclass
class Block:
    """One choice of components, and the axes over their options. With `role` "theory", a prediction."""

    config: Config
    axes: dict[str, list[Any]] = field(default_factory=dict)
    role: str = "solver"
    resolve: Callable[[Config], Config] | None = None  # for a config whose values refer to each other

    def __post_init__(self) -> None:
        self._cached = lru_cache(maxsize=100_000)(self._build)
        node = (self.resolve or dict)(self.config)[self.role]
        # The fields of a cell that the config has no say in.
        self._fixed: Config = {"seed": 0, "time_limit": None} if self.role == "theory" else {}
        if self.role == "theory" or not takes_selector(component(Spec.of(self.role, node))):
            self._fixed |= {"selector": None, "paired": True}
        self._keys = [self.role if name == "solver" else name for name in Cell._fields]
        unused = {"solver", "theory", *self._fixed} - {self.role}
        self.axes = {
            key: values
            for key, values in self.axes.items()
            if key.split(".")[0] not in unused and (self.role, key) != ("theory", "problem.n")
        }
        self._deciding = {
            key: [axis for axis, name in enumerate(self.axes) if self.resolve or name.split(".")[0] == key]
            for key in self.config
        }
        self.trials: int = self.config["trials"] if self.role == "solver" else 1
        require_range("trials", self.trials, 1)
        self.solves = self.trials * math.prod(map(len, self.axes.values()))

    def cell(self, picks: Sequence[int]) -> Cell:
        """The cell at one position along each axis."""
        return Cell(
            *[self._cached(key, *[picks[axis] for axis in self._deciding[key]]) for key in self._keys]
        )

    def _build(self, key: str, *picks: int) -> Any:
        """One top-level value of the config, from positions along the axes that decide it."""
        if key in self._fixed:
            return self._fixed[key]
        config, axes = self.config, list(self.axes.items())
        for axis, pick in zip(self._deciding[key], picks, strict=True):
            config = _with(config, axes[axis][0].split("."), axes[axis][1][pick])
        value = (self.resolve or dict)(config)[key]
        return Spec.of(key, value) if isinstance(value, dict) else value

    @property
    def first(self) -> Cell:
        return self.cell([0] * len(self.axes))

    def check(self) -> None:
        """Refuse bad values before any work, trying each against the first of the other axes."""
        self._check(self.first)
        for axis, values in enumerate(self.axes.values()):
            for pick in range(1, len(values)):
                self._check(self.cell([pick * (other == axis) for other in range(len(self.axes))]))

    def _check(self, cell: Cell) -> None:
        source, solver, channel = cell.source, component(cell.solver), cell.stated_channel
        require_range("seed", cell.seed, 0, 2**63 - 1)
        require_range("time_limit", cell.time_limit or 0, 0)
        if cell.is_theory and source.alpha is None:
            raise InputError(f"a theory needs problem.alpha, which problem={source.name} does not have")
        if reason := source.declines(channel):
            raise InputError(reason)
        if cell.is_theory:
            return cell.forecast(solver).require()
        n = source.n or 0
        if reason := size_objection(solver, n) or channel_objection(solver, channel):
            raise refusal(solver, reason, n, channel)


def _with(config: Config, path: list[str], value: Any) -> Config:
    return {**config, path[0]: _with(config[path[0]], path[1:], value) if path[1:] else value}


class Grid:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = [
            block for k, block in enumerate(blocks) if not any(_same(block, other) for other in blocks[:k])
        ]
        self.config = blocks[0].config  # for what holds for a whole command
        self.solves = sum(block.solves for block in self.blocks)
        if self.solves > MAX_SOLVES:
            raise InputError(
                f"this sweep has {self.solves:,} solves, and the limit is {MAX_SOLVES:,}. Split it up"
            )
        for block in self.blocks:
            block.check()

    def __iter__(self) -> Iterator[tuple[Cell, np.ndarray]]:
        """Each cell with its trials."""
        for block in self.blocks:
            trials = np.arange(block.trials)
            for picks in itertools.product(*(range(len(values)) for values in block.axes.values())):
                yield block.cell(picks), trials

    @property
    def record(self) -> list[dict[str, Any]]:
        """Its blocks, for a store's manifest."""
        return [{"config": block.config, "axes": block.axes, "role": block.role} for block in self.blocks]

    def keys(self) -> np.ndarray:
        """The keys of all its rows, sorted."""
        keys, filled = np.empty(self.solves, np.int64), 0
        for cell, trials in self:
            keys[filled : filled + len(trials)] = cell.keys(trials)
            filled += len(trials)
        keys.sort()
        return keys

    def sample(self, rng: np.random.Generator) -> Cell:
        """The cell of a random solve."""
        weights = np.array([block.solves for block in self.blocks])
        block = self.blocks[rng.choice(len(weights), p=weights / weights.sum())]
        return block.cell([int(rng.integers(len(values))) for values in block.axes.values()])


def _same(one: Block, other: Block) -> bool:
    """Blocks coincide when they differ only in what they do not use, such as a selector."""
    return one.axes == other.axes and one.trials == other.trials and one.first == other.first
