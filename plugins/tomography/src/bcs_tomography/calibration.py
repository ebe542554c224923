"""Finds the response under which a picture of two levels explains the scan best."""

import numpy as np

import bcs
from bcs_tomography.level import Attempt, Level
from bcs_tomography.outline import fit_circle
from bcs_tomography.placing import place
from bcs_tomography.response import Response
from bcs_tomography.scan import Scan

ROUNDS = 10
CLEAR_GAIN = 0.03  # in the cost for each ray, below which a change is not followed up
STEPS = (0.25, 0.06, 0.02)  # of the gain, in turn


def calibrate(level: Level, outline: np.ndarray, known: Response | None) -> list[Attempt]:
    """All attempts, the best first. `outline` holds the paths through the sample if it had no holes.

    A known response keeps its shape, and only its scale is adjusted. Refitting alone drifts when the picture
    is poorly determined, so a response is kept only if its picture costs less.
    """
    attempts: list[Attempt] = []

    def improves(response: Response) -> bool:
        if attempts and level.clock.is_over:
            return False
        before = attempts[0].cost if attempts else np.inf
        attempts.append(level.attempt(response, level.noise_weight(response)))
        attempts.sort(key=lambda each: each.cost)
        return attempts[0].cost < before - CLEAR_GAIN * outline.size

    def refit() -> None:
        for _ in range(ROUNDS):
            paths = attempts[0].paths
            fit = (
                known.scaled_to(paths, level.absorption)
                if known
                else Response.fitted(paths, level.absorption)
            )
            if not improves(fit):
                return

    envelope = Response.envelope(outline, level.absorption, 0.99)
    improves(known or envelope)
    if not known:
        improves(Response(envelope.gain))
    refit()
    for step in STEPS[2 if known else 0 :]:
        if level.is_explained(attempts[0]):
            break
        for factor in (1 + step, 1 / (1 + step)):
            count = 0
            while count < ROUNDS and improves(attempts[0].response.scaled(factor)):
                count += 1
            if count:
                refit()
                break
    return attempts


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
