"""Finds the response under which a picture of two levels explains the scan best."""

from collections.abc import Callable

import numpy as np

import bcs
from bcs_tomography.level import Attempt, Level
from bcs_tomography.outline import fit_circle
from bcs_tomography.placing import place
from bcs_tomography.response import Response
from bcs_tomography.scan import Scan

QUICK, THOROUGH = (1, 1.0, 100), (2, 1.2, 400)  # recipes, as `Level.attempt` takes them
MOST_QUICK = 30  # attempts
THOROUGH_VIEWS = 500  # thorough attempts times their views, for 7 to 30 attempts
CLEAR_GAIN = 0.03  # in the cost for each ray, below which a change is not followed up
OVERSHOOT = 3.5
FAINT_FACTORS = np.geomspace(0.7, 0.05, 9)  # on the first gain
LEAP, STEP, BEND = 1.25, 1.025, 1.1  # factors on the gain


class Calibration:
    """A descent. Refitting alone drifts when the picture is poorly determined, so each change must pay.

    A `known` response keeps its shape, and only its scale is adjusted.
    """

    def __init__(self, level: Level, outline: np.ndarray, known: Response | None) -> None:
        """`outline` holds the paths through the sample if it had no holes."""
        self.level, self.known, self.recipe, self.left = level, known, QUICK, MOST_QUICK
        self.first = level.attempt(known or Response.envelope(outline, level.absorption, 0.99), QUICK)
        self.attempts = [self.first]  # the best first

    def run(self) -> list[Attempt]:
        if (
            self.level.is_faint and not self.known
        ):  # the outline is then too small, and the first gain too high
            for factor in FAINT_FACTORS:
                self._try(Response(float(factor * self.first.response.gain)))
        self._follow(self._refitted)
        if not self.known:
            self._try(Response(self.first.response.gain))
            self._follow(lambda best: best.response.scaled(LEAP))
            self._follow(self._refitted)
        self.recipe, self.left = THOROUGH, min(max(THOROUGH_VIEWS // len(self.level.absorption), 7), 30)
        self._try(self.attempts[0].response)
        self._follow(self._refitted)
        self._follow(self._overshot)
        moves: list[Callable[[Attempt], Response]] = [
            lambda best: best.response.bent(1 / BEND, np.quantile(best.paths, 0.6)),
            lambda best: best.response.scaled(STEP),
            lambda best: best.response.scaled(1 / STEP),
        ]
        for move in moves[1 if self.known else 0 :]:
            if not self.level.is_explained(self.attempts[0]) and (moved := self._try(move(self.attempts[0]))):
                self._follow(self._overshot, self._follow(self._refitted, moved))
        return self.attempts

    def _refitted(self, best: Attempt) -> Response:
        return (self.known.scaled_to if self.known else Response.fitted)(best.paths, self.level.absorption)

    def _overshot(self, best: Attempt) -> Response:
        """Refitting creeps along a valley, because each picture takes up most of the response's error."""
        old, new = best.response, self._refitted(best)
        gain = max(old.gain + OVERSHOOT * (new.gain - old.gain), new.gain / 2)
        return Response(gain, min(old.hardening + OVERSHOOT * (new.hardening - old.hardening), 0))

    def _follow(self, move: Callable[[Attempt], Response], start: Attempt | None = None) -> Attempt:
        """Repeat a move for as long as it pays, by default from the best attempt."""
        last = start or self.attempts[0]
        while (new := self._try(move(last))) and new.cost < last.cost - CLEAR_GAIN * last.paths.size:
            last = new
        return new if new and new.cost < last.cost else last

    def _try(self, response: Response) -> Attempt | None:
        if self.level.clock.is_over or not self.left:
            return None
        self.left -= 1
        new = self.level.attempt(response, self.recipe)
        # With very few rays, a few dense blobs that explain nothing would cost least.
        if new.residual > 1.5 * min(each.residual for each in self.attempts):
            return None
        self.attempts = sorted([*self.attempts, new], key=lambda each: each.cost)
        return new


def reference_response(solid: Scan, bin_width: float) -> Response:
    """The response in a scan of a solid round piece, for paths in bins of this width."""
    geometry = place(solid)
    try:
        chords = fit_circle(solid, geometry).chords(geometry) * solid.bin_width / bin_width
    except bcs.InputError as error:
        raise bcs.InputError(f"the reference: {error}") from error
    response = Response.fitted(chords, solid.absorption)
    if (
        np.std(response.absorption(chords) - solid.absorption)
        > 2 * solid.noise + 0.02 * solid.absorption.max()
    ):
        raise bcs.InputError(
            "the reference is not solid: its absorption does not follow the chords of its outline"
        )
    return response
