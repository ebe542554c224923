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
MOST_THOROUGH = 12  # attempts
CLEAR_GAIN = 0.03  # in the cost for each ray, below which a change is not followed up
LEAP, STEP, BEND = 1.25, 1.025, 1.1  # factors on the gain


class Calibration:
    """A descent. Refitting alone drifts when the picture is poorly determined, so each change must pay.

    A `known` response keeps its shape, and only its scale is adjusted.
    """

    def __init__(self, level: Level, known: Response | None) -> None:
        self.level, self.known = level, known
        self.attempts: list[Attempt] = []  # the best first
        self.recipe, self.left = QUICK, 4 * MOST_THOROUGH

    def run(self, outline: np.ndarray) -> list[Attempt]:
        """`outline` holds the paths through the sample if it had no holes."""
        envelope = Response.envelope(outline, self.level.absorption, 0.99)
        self._pays(self.known or envelope)
        self._follow(self._refitted)
        if not self.known:
            self._pays(Response(envelope.gain))
            self._follow(lambda best: best.response.scaled(LEAP))
            self._follow(self._refitted)
        self.recipe, self.left = THOROUGH, MOST_THOROUGH
        self._pays(self.attempts[0].response)
        self._follow(self._refitted)
        moves: list[Callable[[Attempt], Response]] = [
            lambda best: best.response.bent(1 / BEND, np.quantile(best.paths, 0.6)),
            lambda best: best.response.scaled(STEP),
            lambda best: best.response.scaled(1 / STEP),
        ]
        for move in moves[1 if self.known else 0 :]:
            if not self.level.is_explained(self.attempts[0]) and self._follow(move):
                self._follow(self._refitted)
        return self.attempts

    def _refitted(self, best: Attempt) -> Response:
        return (self.known.scaled_to if self.known else Response.fitted)(best.paths, self.level.absorption)

    def _follow(self, move: Callable[[Attempt], Response]) -> bool:
        """Repeat a move for as long as it pays, and say whether it ever did."""
        count = 0
        while self._pays(move(self.attempts[0])):
            count += 1
        return count > 0

    def _pays(self, response: Response) -> bool:
        if not self.attempts:
            self.attempts.append(self.level.attempt(response, self.recipe))
            return True
        if self.level.clock.is_over or not self.left:
            return False
        self.left -= 1
        new, best = self.level.attempt(response, self.recipe), self.attempts[0]
        # With very few rays, a few dense blobs that explain nothing would cost least.
        if new.residual < 1.15 * min(each.residual for each in self.attempts):
            self.attempts = sorted([*self.attempts, new], key=lambda each: each.cost)
        return self.attempts[0].cost < best.cost - CLEAR_GAIN * best.paths.size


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
