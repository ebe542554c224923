"""How precise stored numbers are, told from their values, so that the file format makes no difference."""

from dataclasses import dataclass

import numpy as np

EPSILON = 2.0**-53
SINGLE = 2.0**-24
SAMPLE = 512
COARSE = 256  # values of fewer steps than this, such as 0.25 or 1.5, were chosen and not rounded


@dataclass(frozen=True)
class Precision:
    """A stored value v is within `absolute + relative * |v|` of the true one."""

    relative: float = EPSILON
    absolute: float = 0.0

    @property
    def is_full(self) -> bool:
        """Whether the values are exact, or as good as float64 allows."""
        return self.absolute == 0 and self.relative <= EPSILON


def infer_precision(values: np.ndarray) -> Precision:
    """Recognise a fixed number of decimals or of significant digits, and float32."""
    flat = values.ravel(order="K")
    sample = flat[:: flat.size // SAMPLE | 1]
    if np.count_nonzero(sample) < SAMPLE // 8:
        sample = flat[flat != 0][:SAMPLE]
    sample = np.abs(sample[(sample != 0) & (np.abs(sample) < 1e30)])
    if not sample.size or sample.min() < 1e-30 or np.all(sample == np.rint(sample)):
        return Precision()

    decades = 10.0 ** np.floor(np.log10(sample))
    digits = _decimals(sample / decades) + 1
    if digits <= 13:
        steps = 10.0 ** _decimals(sample / decades.max())
        if digits <= 2 or sample.max() / decades.max() * steps <= COARSE:
            return Precision()
        if steps < 10.0**digits:
            return Precision(SINGLE if digits in (8, 9) else EPSILON, 0.5 * decades.max() / steps)
        return Precision(max(5 * 10.0**-digits, SINGLE if digits <= 9 else 0))
    return Precision(SINGLE) if np.all(sample.astype(np.float32) == sample) else Precision()


def _decimals(values: np.ndarray) -> int:
    """The fewest decimals that write all of `values`, which are below 10; 13 if more are needed."""
    shifted = np.multiply.outer(10.0 ** np.arange(13), values)
    whole = np.all(np.abs(shifted - np.rint(shifted)) <= 8 * EPSILON * shifted, axis=1)
    return int(whole.argmax()) if whole.any() else 13


def grid_steps(rows: np.ndarray) -> np.ndarray:
    """For each row, the spacing of the grid that its entries lie on, or 0 if there is none.

    This is Euclid's algorithm on a whole row at once: the gaps between sorted values keep their divisor.
    """
    tie = 256 * EPSILON * np.abs(rows).max(axis=1, initial=0, keepdims=True)
    gaps = rows[:, :: rows.shape[1] // 128 | 1]
    for _ in range(4):
        smallest = np.where(gaps > tie, gaps, np.inf).min(axis=1, initial=np.inf)
        gaps = np.diff(np.sort(gaps, axis=1), axis=1, prepend=0 if _ else gaps.min(axis=1, keepdims=True))
    on_grid = np.mean(gaps <= tie, axis=1) > 0.5
    return np.where(on_grid & np.isfinite(smallest) & (smallest > 1e4 * tie[:, 0]), smallest, 0.0)
