"""The `grid` of an experiment file: its schema, and how a command line changes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from bcs.cli.overrides import Word, span
from bcs.core.errors import InputError
from bcs.registry import GROUPS


@dataclass
class Part:
    """Each mapping goes from keys of the config to a value, a list of values, or {low, high, count}."""

    settings: dict[str, Any] = field(default_factory=dict)
    full: dict[str, Any] = field(default_factory=dict)  # on top of the settings, with --full
    baseline: bool = False  # whether it keeps its solver and selector, whatever the command line says


@dataclass
class Experiment:
    settings: dict[str, Any] = field(default_factory=dict)  # shared by all parts, as is `full`
    full: dict[str, Any] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)

    def words(self, given: Sequence[Word], full: bool) -> Iterator[list[Word]]:
        """For each part, its own words and then the given ones that apply to it."""
        for part in self.parts or [Part()]:
            settings = self.settings | part.settings | (self.full | part.full if full else {})
            own = {key: Word(key, _values(key, value)) for key, value in settings.items()}
            kept = {"solver", "selector"} if part.baseline else set()
            kept |= {"solver"} if "theory" in own and "solver" not in own else set()
            changes = [word for word in given if word.group not in kept]
            # Another component replaces the part's along with its options.
            chosen = (word for word in changes if word.key in GROUPS)
            replaced = {key for key, values, _ in chosen if key not in own or values != own[key].values}
            yield [word for word in own.values() if word.group not in replaced] + changes


def _values(key: str, value: object) -> list[Any]:
    match value:
        case {
            "low": int() | float() as low,
            "high": int() | float() as high,
            "count": int(count),
            **rest,
        } if not rest:
            return span(key, low, high, count)
        case {} | []:
            raise InputError(f"{key} takes a value, a list or {{low, high, count}} as numbers, not {value}")
    return value if isinstance(value, list) else [value]
