"""The loops over pixels. A picture always has three axes here, of which the first ones may have length 1."""

import numpy as np

import bcs

FAST = {"nogil": True, "fastmath": True, "error_model": "numpy"}
ONE, HALF, ZERO = np.float32(1), np.float32(0.5), np.float32(0)


@bcs.compiled(**FAST)
def raise_slopes(ahead: np.ndarray, slopes: np.ndarray, rates: np.ndarray, first: int, last: int) -> None:
    """The dual step of total variation, on some lines: add the differences, and keep within the unit ball."""
    depth, height, width = ahead.shape
    for line in range(first, last):
        z, y = divmod(line, height)
        here, behind, below = ahead[z, y], ahead[min(z + 1, depth - 1), y], ahead[z, min(y + 1, height - 1)]
        deep, down, across = slopes[0, z, y], slopes[1, z, y], slopes[2, z, y]
        for x in range(width - 1):
            across[x] += rates[2] * (here[x + 1] - here[x])
        for x in range(width):
            a, b = deep[x] + rates[0] * (behind[x] - here[x]), down[x] + rates[1] * (below[x] - here[x])
            shrink = ONE / np.sqrt(max(a * a + b * b + across[x] * across[x], ONE))
            deep[x], down[x], across[x] = a * shrink, b * shrink, across[x] * shrink


@bcs.compiled(**FAST)
def lower_pixels(
    pixels: np.ndarray,
    ahead: np.ndarray,
    slopes: np.ndarray,
    pull: np.ndarray,
    weights: np.ndarray,
    step: float,
    push: float,
    first: int,
    last: int,
) -> None:
    """The primal step, on some lines. `pull` is the data's gradient, and is used up."""
    _, height, width = pixels.shape
    rate, gain = np.float32(step), np.float32(1 / (1 - step * push))
    for line in range(first, last):
        z, y = divmod(line, height)
        force, here, next_ = pull[z, y], pixels[z, y], ahead[z, y]
        deep, down, across = slopes[0, z, y], slopes[1, z, y], slopes[2, z, y]
        before, above = slopes[0, max(z - 1, 0), y], slopes[1, z, max(y - 1, 0)]
        of_before, of_above = weights[0] * np.float32(z > 0), weights[1] * np.float32(y > 0)
        for x in range(width - 1):
            force[x + 1] += weights[2] * across[x]
        for x in range(width):
            total = force[x] + of_before * before[x] + of_above * above[x]
            total -= weights[0] * deep[x] + weights[1] * down[x] + weights[2] * across[x]
            value = min(max(HALF + gain * (here[x] - HALF - rate * total), ZERO), ONE)
            here[x], next_[x] = value, value + value - here[x]


@bcs.compiled(**FAST)
def ring_sums(
    spins: np.ndarray, places: np.ndarray, offsets: np.ndarray, rings: np.ndarray, sums: np.ndarray
) -> None:
    """Add each neighbour's spin to its ring's entry in `sums`, which has a row for each ring."""
    for k in range(len(offsets)):
        row, offset = sums[rings[k]], offsets[k]
        for pixel in range(len(places)):
            row[pixel] += spins[places[pixel] + offset]


@bcs.compiled(**FAST)
def on_outlines(spins: np.ndarray, places: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """The pixels that have an unequal neighbour."""
    found, count = np.empty(len(places), np.int64), 0
    for pixel in range(len(places)):
        differs = False
        for offset in nearest:
            differs |= spins[places[pixel]] * spins[places[pixel] + offset] < 0
        found[count] = pixel
        count += differs
    return found[:count]


@bcs.compiled(**FAST)
def sample(
    columns: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    neighbours: tuple[np.ndarray, np.ndarray, np.ndarray],
    state: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    visited: np.ndarray,
    precision: float,
    thresholds: np.ndarray,
) -> None:
    """A Gibbs sweep of the `visited` pixels for each row of logistic thresholds. It leaves their `odds`."""
    starts, rows, values, energies = columns
    places, offsets, couplings = neighbours
    spins, fields, residual, odds = state
    for turn in range(len(thresholds)):
        for k, pixel in enumerate(visited):
            column, place = values[starts[pixel] : starts[pixel + 1]], places[pixel]
            own, overlap = rows[starts[pixel] : starts[pixel + 1]], ZERO
            if len(rows):
                for i in range(len(column)):
                    overlap += column[i] * residual[np.uint32(own[i])]
            else:
                for i in range(len(column)):
                    overlap += column[i] * residual[i]
            odds[k] = fields[place] + precision * (overlap + HALF * spins[place] * energies[pixel])
            if (odds[k] > thresholds[turn, k]) == (spins[place] > 0):
                continue
            spins[place] = change = -spins[place]
            if len(rows):
                for i in range(len(column)):
                    residual[np.uint32(own[i])] -= change * column[i]
            else:
                for i in range(len(column)):
                    residual[i] -= change * column[i]
            for i in range(len(offsets)):
                fields[place + offsets[i]] += (change + change) * couplings[i]
