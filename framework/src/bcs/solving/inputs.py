"""Checks a user's A and y, and restates them as real problems over {0, 1}."""

from collections.abc import Collection, Sequence

import numpy as np

from bcs.core.channels import GaussianNoise, stated_channel
from bcs.core.contract import Channel, Prior
from bcs.core.equations import precision_of_sums
from bcs.core.errors import InputError
from bcs.core.limits import require_size
from bcs.core.precision import Precision
from bcs.core.priors import stated_prior
from bcs.core.problem import Problem
from bcs.core.sensing import Matrix, Sensing, is_operator, is_sparse
from bcs.solving.integers import (
    Given,
    LongSystem,
    is_pandas,
    is_typed_whole,
    long_decimals,
    long_whole_numbers,
    stored,
)

LARGEST = 1e152
MOST_LISTED = 4_000_000  # entries of an operator


def as_problems(
    A: Given,
    y: Given,
    density: float | None = None,
    noise_std: float | None = None,
    levels: Sequence[float] = (0, 1),
    default_model: Given | None = None,
    exact: bool = False,
    prior: Prior | None = None,
    channel: Channel | None = None,
) -> list[Problem]:
    """One problem for each column of y. They share one `Sensing`."""
    law, channel = stated_prior(prior, density, None), stated_channel(channel, noise_std)
    noise_std = channel.noise_std if isinstance(channel, GaussianNoise) else None
    is_linear = isinstance(channel, GaussianNoise)
    if noise_std and not 1 / LARGEST < noise_std < LARGEST:
        raise InputError(f"noise_std must be 0, or between {1 / LARGEST:g} and {LARGEST:g}")
    if exact and (noise_std or not is_linear):
        raise InputError("exact data have no noise. Give either exact, or noise_std or a channel")
    low, high = as_levels(levels)
    if is_pandas(A) and A.ndim == 2:
        y, default_model = _in_order_of(A.index, y), _in_order_of(A.columns, default_model)
    A = _within_limits(A, exact)

    def of_long(long: LongSystem) -> list[Problem]:
        sensing, sides = Sensing(long.rounded(long.A)), _by_column(long.y, *long.A.shape)
        defaults = _default_models(default_model, sensing.n, len(sides))
        return [
            Problem.of_long_integers(
                sensing, long.rounded(side), (long.A, side), long.unit, stated_prior(law, None, w)
            )
            for side, w in zip(sides, defaults, strict=True)
        ]

    if is_linear and not noise_std and (long := long_whole_numbers(A, y, levels)):
        return of_long(long)
    matrix = _matrix(A)
    columns = _by_column(_numbers("y", y), *matrix.shape)
    if matrix.dtype.kind == "c" or np.iscomplexobj(columns):
        if not is_linear:
            raise InputError(f"the channel {channel.name} takes only real A and y")
        matrix, columns = _real_parts(matrix, columns)
    defaults = _default_models(default_model, matrix.shape[1], len(columns))
    sensing = _in_range(Sensing(matrix), columns)
    precision = Precision() if is_typed_whole(y) else precision_of_sums(sensing, columns)
    problems = [
        Problem(sensing, side, None, None, w, precision, exact=exact, prior=law, channel=channel)
        for side, w in zip(columns, defaults, strict=True)
    ]
    if (low, high) != (0, 1):
        problems = [problem.in_bits(low, high) for problem in problems]
    # Exact decimals may have more digits than floats keep.
    if exact and (
        any(each.step is None for each in problems) or object in (stored(A).dtype, stored(y).dtype)
    ):
        return of_long(long) if (long := long_decimals(A, y, levels)) else problems
    return problems


def _within_limits(A: Given, exact: bool) -> Given:
    """A, if it is not too large. A small operator whose entries are exact gives them up."""
    if isinstance(A, Sequence) or len(shape := np.shape(A)) != 2:
        return A
    m, n = shape
    require_size("A", m, n, 0 if is_operator(A) else A.nnz if is_sparse(A) else None)
    if is_operator(A) and (exact or A.dtype.kind in "iu") and 0 < n * max(m, n) <= MOST_LISTED and m:
        return A @ np.eye(n, dtype=A.dtype)
    return A


def _in_range(sensing: Sensing, columns: np.ndarray) -> Sensing:
    """Refuse data whose squares a float cannot hold."""
    with np.errstate(all="ignore"):
        largest = sensing.row_norms.max(initial=0)
    is_tiny = largest < 1 / LARGEST and sensing.entries is not None and sensing.entries.any()
    if is_tiny or not max(largest, np.abs(columns).max(initial=0)) < LARGEST:
        raise InputError(
            f"A and y must lie between {1 / LARGEST:g} and {LARGEST:g} in size. Change their unit"
        )
    return sensing


def as_levels(levels: Sequence[float]) -> tuple[float, float]:
    values = np.asarray(levels)
    if (
        values.shape != (2,)
        or values.dtype.kind not in "biuf"
        or not np.isfinite(values).all()
        or values[0] == values[1]
    ):
        raise InputError(f"levels must be two different real numbers, each a float or an int64, not {levels}")
    return float(values[0]), float(values[1])


def _in_order_of(labels: Collection[object], values: Given) -> Given:
    """Match pandas rows by their labels when they carry these."""
    if is_pandas(values) and values.index.is_unique and set(labels) == set(values.index):
        return values.loc[labels] if len(labels) == len(values) else values
    return values


def _numbers(name: str, values: Given) -> np.ndarray:
    try:
        if is_pandas(values) and values.isna().any(axis=None):
            values = values.to_numpy(na_value=np.nan)
        array = np.asarray(values)
        array = array.astype(complex if np.iscomplexobj(array) else float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}") from None
    if np.ma.is_masked(values):
        array = np.where(np.ma.getmask(values), np.nan, array)
    with np.errstate(all="ignore"):
        is_plainly_finite = np.isfinite(np.vdot(array, array)) if array.flags.c_contiguous else False
    if not (is_plainly_finite or np.isfinite(array).all()):
        place = tuple(np.argwhere(~np.isfinite(array))[0])
        raise _not_finite(name, array[place], place)
    return array


def _not_finite(name: str, value: complex, place: tuple[int, ...]) -> InputError:
    where = ", ".join(f"{axis} {index + 1}" for axis, index in zip(("row", "column"), place, strict=False))
    return InputError(f"{name} holds {'NaN' if np.isnan(value) else 'infinity'} at {where} (counting from 1)")


def _matrix(A: Given) -> Matrix:
    if is_sparse(A):
        from scipy import sparse

        A = sparse.csr_array(A, dtype=complex if A.dtype.kind == "c" else float, copy=True)
        A.sum_duplicates()
        if bad := np.flatnonzero(~np.isfinite(A.data))[:1].tolist():
            raise _not_finite("A", A.data[bad[0]], (A.tocoo().row[bad[0]], A.indices[bad[0]]))
    elif not is_operator(A):
        A = _numbers("A", A)
        A = np.ascontiguousarray(A) if A.ndim else A
    if len(A.shape) != 2 or not A.shape[1]:
        raise InputError(f"A must be a matrix with at least one column, but its shape is {A.shape}")
    if is_operator(A):
        try:
            probe = A.T @ (A @ np.ones(A.shape[1]))
        except NotImplementedError:
            raise InputError("the operator A needs rmatvec as well as matvec") from None
        if not np.isfinite(probe).all():
            raise InputError("the operator A returns NaN or infinity")
    return A


def _by_column(y: np.ndarray, m: int, n: int) -> np.ndarray:
    """The vectors y, one in each row."""
    y = np.atleast_1d(y)
    if y.shape in ((m,), (1, m)):
        return y.reshape(1, m)
    if y.ndim == 2 and len(y) == m and y.shape[1]:
        return np.ascontiguousarray(y.T)
    hint = ". If A's rows are the unknowns, transpose it" if len(y) == n else ""
    raise InputError(
        f"A has {m} rows, so y must have shape ({m},) or ({m}, K), but its shape is {y.shape}{hint}"
    )


def _real_parts(A: Matrix, columns: np.ndarray) -> tuple[Matrix, np.ndarray]:
    """Each complex equation becomes two real ones."""
    m, n = A.shape
    columns = np.hstack([columns.real, columns.imag])
    if is_operator(A):
        from scipy.sparse.linalg import LinearOperator

        def forward(x: np.ndarray) -> np.ndarray:
            product = A @ x
            return np.concatenate([product.real, product.imag])

        return LinearOperator(
            (2 * m, n), forward, lambda v: (A.H @ (v[:m] + 1j * v[m:])).real, dtype=float
        ), columns
    if is_sparse(A):
        from scipy import sparse

        return sparse.vstack([A.real, A.imag], format="csr"), columns
    # A part that is only rounding error, such as sin(pi), must not count as an equation of its own.
    dust = 1e-13 * n * np.tile(np.abs(A).max(axis=1), 2)
    parts = np.vstack([A.real, A.imag])
    empty = np.abs(parts).max(axis=1) <= dust
    parts[empty] = 0
    return parts, np.where(empty & (np.abs(columns) <= n * dust), 0, columns)


def _default_models(default_model: Given | None, n: int, count: int) -> list[np.ndarray | None]:
    if default_model is None:
        return [None] * count
    w = _numbers("the default model", default_model)
    if w.shape not in ((n,), (n, 1), (1, n), (n, count)):
        raise InputError(
            f"the default model needs a value for each of A's {n} columns, but has shape {w.shape}"
        )
    if np.iscomplexobj(w) or w.min() < 0 or w.max() > 1:
        raise InputError(
            "the default model's values must be between 0 and 1: each is the chance of the second level"
        )
    return list(np.broadcast_to(w.reshape(n, -1), (n, count)).T.copy())
