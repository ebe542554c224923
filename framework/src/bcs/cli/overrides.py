"""Reads the words of a command line: Hydra's override grammar, unquoted paths, and `low:high:count`."""

import dataclasses
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString
from hydra.errors import HydraException

from bcs.core.errors import InputError, require_range
from bcs.registry import registry

MOST_VALUES = 100_000  # on one axis
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
SPAN = re.compile(rf"({NUMBER}):({NUMBER}):(\d+)")


class Word(NamedTuple):
    """A key and its values, of which an axis has several."""

    key: str
    values: list[Any]
    text: str = ""  # the whole override as Hydra reads it, if it comes from a command line

    @property
    def group(self) -> str:
        return self.key.partition(".")[0]


def parse(text: str) -> Word:
    left, equals, right = text.partition("=")
    key = left.lstrip("+~")
    if left.startswith("~"):
        return Word(left, [None], text)
    if not equals:
        raise InputError(f"'{text}' is not of the form key=value, as in problem.n=200")
    try:
        values, texts = _read(key, right)
    except HydraException:
        raise InputError(f"cannot read '{text}'. Put quotes around a value with unusual characters") from None
    # Our groups are all in the defaults list, so `+experiment=x` means `experiment=x`.
    return Word(key, values, f"{left if '.' in key or '/' in key else key}={','.join(map(str, texts))}")


def _read(key: str, text: str) -> tuple[list[Any], Sequence[object]]:
    """The values after the equals sign, and how to write each for Hydra."""
    if ends := SPAN.fullmatch(text):
        numbers = span(key, float(ends[1]), float(ends[2]), int(ends[3]))
        return numbers, numbers
    if _is_location(key) and not re.search(r"""^['"]|\$\{|^null$""", text):
        paths = [text] if key == "out" else text.split(",")
        return paths, [QuotedString(path, Quote.single).with_quotes() for path in paths]

    parser = OverridesParser.create()
    (override,) = parser.parse_overrides([f"{key}={text}"])
    if isinstance(pattern := override.value(), Glob):
        if not (names := pattern.filter(list(registry().entries(key)))):
            raise InputError(f"'{key}={text}' matches nothing")
        return names, names
    if not override.is_discrete_sweep():
        return [override.value()], [text]
    texts = list(islice(override.sweep_string_iterator(), MOST_VALUES + 1))
    require_range(f"the number of values of {key}", len(texts), 1, MOST_VALUES)
    if override.is_range_sweep():
        numbers = _rounded(list(map(float, texts)))
        return numbers, numbers
    texts = list(dict.fromkeys(texts))
    return [parser.parse_override(f"key={each}").value() for each in texts], texts


def _is_location(key: str) -> bool:
    """A path or an address is taken as typed, since Hydra's grammar refuses many."""
    group, _, option = key.partition(".")
    return key in ("out", "executor.address") or any(
        field.name == option and field.metadata.get("path")
        for entry in registry().entries(group).values()
        for field in dataclasses.fields(entry.cls)
    )


def span(key: str, low: float, high: float, count: int) -> list[float]:
    require_range(f"the number of values of {key}", count, 1, MOST_VALUES)
    return _rounded(np.linspace(low, high, count).tolist())


def _rounded(values: list[float]) -> list[float]:
    """So that grids of different sizes share their common points exactly."""
    tiny = 1e-14 * max(map(abs, values))
    rounded = dict.fromkeys(float(f"{value:.12g}") if abs(value) > tiny else 0.0 for value in values)
    return [int(value) if value.is_integer() else value for value in rounded]
