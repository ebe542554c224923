"""Reads the words of a command line: Hydra's override grammar, and `low:high:count`."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Quote, QuotedString
from hydra.errors import HydraException

from bcs.core.errors import InputError, require_range
from bcs.registry import GROUPS, registry

MOST_VALUES = 100_000  # on one axis
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
SPAN = re.compile(rf"({NUMBER}):({NUMBER}):(\d+)")
TEXT_KEYS = ("out", "problem.path", "problem.y", "problem.signal", "selector.model", "executor.address")


@dataclass
class Word:
    """`key=value`, with several values if it is an axis. `prefix` is Hydra's +, ++ or ~."""

    prefix: str
    key: str
    values: list[Any]
    texts: list[str]  # the same values, as Hydra reads them

    def text(self, choice: int | None = None) -> str:
        chosen = self.texts if choice is None else self.texts[choice : choice + 1]
        return (
            f"{self.prefix}{self.key}={','.join(chosen)}"
            if chosen != [""] or self.prefix != "~"
            else f"~{self.key}"
        )


def parse(text: str) -> Word:
    left, equals, value = text.partition("=")
    key = left.lstrip("+~")
    prefix = left.removesuffix(key)
    if prefix == "~":
        return Word(prefix, key, [None], [value])
    if not equals:
        raise InputError(f"'{text}' is not of the form key=value, as in problem.n=200")
    if span := SPAN.fullmatch(value):
        require_range(f"the count in {text}", int(span[3]), 1, MOST_VALUES)
        return _numbers(prefix, key, np.linspace(float(span[1]), float(span[2]), int(span[3])).tolist())
    if key in TEXT_KEYS and not re.search(r"""^['"]|\$\{|^null$""", value):
        paths = [value] if key == "out" else value.split(",")
        return Word(prefix, key, paths, [QuotedString(path, Quote.single).with_quotes() for path in paths])

    try:
        override = OverridesParser.create().parse_overrides([text])[0]
    except HydraException:
        raise InputError(f"cannot read '{text}'. Put quotes around a value with unusual characters") from None
    if not override.is_sweep_override() or override.is_interval_sweep():
        return Word(prefix, key, [override.value()], [value])
    if isinstance(pattern := override.value(), Glob):
        names = pattern.filter(list(registry().entries(key))) if key in GROUPS else []
        if not names:
            raise InputError(f"'{text}' matches nothing")
        return Word(prefix, key, names, names)
    values: list[Any] = list(islice(override.sweep_iterator(), MOST_VALUES + 1))
    require_range(f"the number of values in {text}", len(values), 1, MOST_VALUES)
    if override.is_range_sweep():
        return _numbers(prefix, key, values)
    texts = list(dict.fromkeys(override.sweep_string_iterator()))
    parser = OverridesParser.create()
    return Word(prefix, key, [parser.parse_override(f"key={each}").value() for each in texts], texts)


def _numbers(prefix: str, key: str, values: list[float]) -> Word:
    """Rounded, so that grids of different sizes share their common points exactly."""
    tiny = 1e-14 * max(map(abs, values))
    rounded = dict.fromkeys(float(f"{value:.12g}") if abs(value) > tiny else 0.0 for value in values)
    tidy = [int(value) if value.is_integer() else value for value in rounded]
    return Word(prefix, key, tidy, list(map(str, tidy)))
