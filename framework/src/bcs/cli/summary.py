"""What `bcs solve` prints of a result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import bcs
from bcs import files
from bcs.files.table import listed

MEANINGS = {
    "recovered": "x reproduces y, and no other binary vector plausibly does",
    "fits": "x reproduces y, but others may too",
    "no_fit": "x is the best attempt, and does not reproduce y",
    "infeasible": "no binary vector reproduces y; x is the best attempt",
}
MOST_NAMED = 100
MOST_UNASKED = 200  # values of failed attempts and of other solutions
MOST_FAILURES = 20  # columns of a batch

Line = tuple[str, str]


@dataclass
class Summary:
    """The lines to print. An x that fits is among them, unless it went to the file `output`."""

    result: bcs.Result
    system: files.System
    high: float
    output: str | None
    find_all: bool

    def __iter__(self) -> Iterator[Line]:
        result, is_batch = self.result, self.system.y.ndim == 2
        if is_batch:
            yield "status", ", ".join(f"{count} {status}" for status, count in Counter(result.status).items())
        else:
            yield "status", f"{result.status} ({MEANINGS[result.status]})"
        member = f" ({result.info['member']})" if "member" in result.info else ""
        limit = f", stopped by its limit ({result.info['limit']})" if "limit" in result.info else ""
        yield "solver", f"{result.solver}{member}, {result.seconds:.2g} s{limit}"
        if "gain" in result.info:
            yield "gain", f"{result.info['gain']:.6g}, with the offset {result.info['offset']:.6g}"
        yield "residual", f"{'at most ' * is_batch}{np.max(result.residual):.2g}"
        yield from self._columns() if is_batch else self._answer()
        if self.output:
            yield "written", self.output

    def _answer(self) -> Iterator[Line]:
        result, n = self.result, len(self.result.x)
        if 0 < len(remainder := result.info.get("remainder", [])) <= MOST_FAILURES:
            yield (
                "remainder",
                " ".join(f"{left:.15g}" if abs(left) < 1e15 else str(left) for left in remainder),
            )
        yield "ones" if self.high == 1 else f"at {self.high}", self._ones(result.x)
        if result.status.is_fit and (result.alternatives or "complete" in result.info):
            yield (
                "solutions",
                f"{'' if 'complete' in result.info else 'at least '}{len(result.alternatives) + 1}",
            )
        if self.output or not (result.status.is_fit or n <= MOST_UNASKED):
            return
        others = result.alternatives if self.find_all else result.alternatives[: MOST_UNASKED // n]
        yield from (("x", _spelled(x)) for x in [result.x, *(others if result.status.is_fit else [])])

    def _columns(self) -> Iterator[Line]:
        failures, names = 0, self.system.y_names
        for at, (status, x) in enumerate(zip(self.result.status, self.result.x.T, strict=True)):
            failures += not status.is_fit
            if (self.output and status == bcs.Status.RECOVERED) or (
                not status.is_fit and failures > MOST_FAILURES
            ):
                continue
            is_spelled = status.is_fit and not (self.output or self.system.names)
            yield (
                names[at] if names else f"y{at + 1}",
                f"{status}, {_spelled(x) if is_spelled else self._ones(x)}",
            )
        if failures > MOST_FAILURES:
            yield "...", f"and {failures - MOST_FAILURES:,} more columns that do not fit"

    def _ones(self, x: np.ndarray) -> str:
        chosen, names = np.flatnonzero(x == self.high), self.system.names
        named = f": {listed([names[at] for at in chosen], MOST_NAMED)}" if names and chosen.size else ""
        return f"{len(chosen)} of {len(x)}{named}"


def _spelled(x: np.ndarray) -> str:
    return " ".join(map(str, x.tolist()))
