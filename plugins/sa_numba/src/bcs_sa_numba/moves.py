"""The moves of the posterior sampler: set one bit, or pass a one between two columns that are alike."""

from dataclasses import dataclass

import numpy as np

from bcs_sa_numba.likelihood import NEGLIGIBLE, Equations

ALIKE = 0.45  # the correlation from which two columns are worth a move


@dataclass(frozen=True)
class Moves:
    """The arrays that `heat_bath.sweep` takes. The first n moves set one bit each."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    bits: np.ndarray

    @classmethod
    def of(cls, equations: Equations, weights: np.ndarray) -> "Moves":
        """Columns are compared with these weights on the rows."""
        B, n = equations.B, equations.B.shape[1]
        pairs = _pairs(B * np.sqrt(weights)[:, None])
        bits = np.vstack([np.arange(n).repeat(2).reshape(n, 2), pairs]).astype(np.uint32)
        swaps = B[:, pairs[:, 0]] - B[:, pairs[:, 1]]
        if isinstance(B, np.ndarray):
            values = np.vstack([B.T, swaps.T]).ravel()
            starts, rows = np.arange(len(bits) + 1) * len(B), np.tile(np.arange(len(B)), len(bits))
        else:
            from scipy import sparse

            effects = sparse.hstack([B, swaps], format="csc")
            starts, rows, values = effects.indptr, effects.indices, effects.data
        values = np.where(np.abs(values) > NEGLIGIBLE, values, 0)  # products that underflow are slow
        return cls(starts.astype(np.int32), rows.astype(np.int32), values.astype(np.float32), bits)


def _pairs(B: np.ndarray) -> np.ndarray:
    """Each column with the one most like it, and with the next most like it, if they are alike."""
    n = B.shape[1]
    B = B * (1 / np.sqrt((B * B).sum(axis=0) + 1e-300))
    columns = B.T if isinstance(B, np.ndarray) else B.T.tocsr()
    pairs = []
    for first in range(0, n, 256):
        block = columns[first : first + 256] @ B
        block = block if isinstance(block, np.ndarray) else block.toarray()
        own = np.arange(len(block))
        block[own, first + own] = 0
        for _ in range(2):
            partners = block.argmax(axis=1)
            pairs.append(np.column_stack([first + own, partners])[block[own, partners] > ALIKE])
            block[own, partners] = 0
    return np.unique(np.sort(np.vstack(pairs), axis=1), axis=0)
