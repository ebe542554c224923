"""The convex solvers at N = 1,000 on one thread: against Clarabel, and against their replica theories."""

from functools import partial

import cvxpy as cp
import numpy as np
from threadpoolctl import threadpool_limits

import bcs
from benchmarks.harness import fresh_rng, report, timed

N = 1000
DEVIATION = bcs.get_prior("deviation", density=0.2, epsilon=0.2)
FLIPPING = bcs.get_prior("flipping", density=0.2, eta=0.05)
RACES = [(DEVIATION, 0.3), (DEVIATION, 0.6), (FLIPPING, 0.1), (FLIPPING, 0.3), (FLIPPING, 0.6)]
# solver, theory, prior, alpha, trials
PREDICTIONS = [
    ("mem_admm", "mem", DEVIATION, 0.3, 40),
    ("mem_admm", "mem", bcs.get_prior("deviation", density=0.8, epsilon=0.6), 0.2, 40),
    ("mem_admm", "mem", FLIPPING, 0.1, 40),
    ("mem_admm", "mem", bcs.get_prior("flipping", density=0.8, eta=0.2), 0.3, 40),
    ("mem_admm", "mem", DEVIATION, 0.6, 10),
    ("cvxpy_bp", "box_l1", bcs.get_prior("bernoulli", density=0.2), 0.2, 20),
    ("cvxpy_bp", "box_l1", bcs.get_prior("bernoulli", density=0.8), 0.2, 20),
    ("cvxpy_bp", "box_l1", bcs.get_prior("bernoulli", density=0.1), 0.35, 10),
]


def draw(rng: np.random.Generator, prior: bcs.Prior, alpha: float) -> tuple[np.ndarray, ...]:
    """A, y, x and the default model, with each row of the prior's table in its exact share."""
    table = np.array(prior.table())
    x, default, _ = rng.permutation(np.repeat(table, np.rint(N * table[:, 2]).astype(int), axis=0)).T
    A = rng.standard_normal((round(alpha * N), N)) / np.sqrt(N)
    return A, A @ x, x, default


def clarabel(A: np.ndarray, y: np.ndarray, default: np.ndarray, factoriser: str) -> np.ndarray:
    x = cp.Variable(A.shape[1])
    objective = cp.Maximize(cp.sum(cp.entr(x)) + (np.log(default) + 1) @ x)
    cp.Problem(objective, [A @ x == y, x <= 1]).solve(
        cp.CLARABEL, direct_solve_method=factoriser, max_threads=1
    )
    return np.asarray(x.value)


def race(rng: np.random.Generator, prior: bcs.Prior, alpha: float) -> None:
    A, y, _, default = draw(rng, prior, alpha)
    ours, seconds = timed(partial(bcs.solve, A, y, solver="mem_admm", default_model=default, threads=1))
    for factoriser, target in (("auto", "1e-4, 25x"), ("qdldl", "")):
        theirs, peer_seconds = timed(partial(clarabel, A, y, default, factoriser))
        report(
            f"mem_admm against Clarabel ({factoriser}): {prior}, alpha {alpha}",
            f"differ by {np.abs(ours.estimate - theirs).max():.0e}; "
            f"{1e3 * seconds:.0f} ms against {peer_seconds:.2f} s, {peer_seconds / seconds:.0f}x",
            target,
        )


def predict(
    rng: np.random.Generator, solver: str, theory: str, prior: bcs.Prior, alpha: float, trials: int
) -> None:
    errors = []
    for _ in range(trials):
        A, y, x, default = draw(rng, prior, alpha)
        errors.append(np.mean((bcs.solve(A, y, solver=solver, default_model=default).estimate - x) ** 2))
    report(
        f"MSE of {solver}: {prior}, alpha {alpha}",
        f"{np.mean(errors):.4g} +- {np.std(errors, ddof=1) / np.sqrt(trials):.2g}",
        f"{bcs.get_theory(theory).mse(prior, alpha):.4g}",
    )


def main() -> None:
    rng = fresh_rng()
    A, y, _, default = draw(rng, DEVIATION, 0.01)
    bcs.solve(A, y, solver="mem_admm")
    clarabel(A, y, default, "auto")
    with threadpool_limits(1):
        for prior, alpha in RACES:
            race(rng, prior, alpha)
        for prediction in PREDICTIONS:
            predict(rng, *prediction)


if __name__ == "__main__":
    main()
