"""A resumable search of the lattice points that lie in a ball and may be binary."""

from collections.abc import Callable
from functools import cache

import numpy as np

import bcs
from bcs_lattice.basis import Basis, free_levels, size_reduction
from bcs_lattice.embedding import Embedding, discount_mean
from bcs_lattice.pruning import Plan, unpruned

LANES = 16  # fixed, so that the number of threads does not change the result
LEAVES = 256  # that a lane stores in one stretch
MARGIN = 1e-3  # of the squared radius, against rounding


class Tree:
    """The points within a squared radius whose residuals, once weighted, are at most `slack` each."""

    def __init__(
        self, basis: Basis, weights: np.ndarray, radius2: float, slack: np.ndarray, mean_weight: float = 1
    ) -> None:
        n = basis.n
        rows = basis.embedding.embed(basis.vectors, weights, mean_weight)
        frame, upper = np.linalg.qr(np.vstack([rows.T, np.zeros(n + 1)]))
        transform = size_reduction(upper.T)
        lower = transform @ upper.T
        self.margin = MARGIN * radius2
        self.radius2 = radius2 + self.margin
        self.rank = rank = max(free_levels(lower, self.radius2), 1)
        self.vectors = (transform @ basis.vectors)[[*range(rank), n]]

        diagonal = np.diag(lower)[:rank]
        edges = np.hstack([discount_mean(frame[:n].T, mean_weight), (frame[n:-1].T * slack)[:, slack > 0]])
        self.steps = lower[[*range(rank), n], :rank] / diagonal
        self.squares = diagonal**2
        self.axes = np.vstack([edges[:rank] * diagonal[:, None], lower[n, rank:] @ edges[rank:]])
        self.floor = float(lower[n, rank:] @ lower[n, rank:])  # the squared distance that no step changes
        self.room = max(self.radius2 - self.floor, self.margin)
        self.lengths = np.sqrt(self.squares / self.room)
        self.whole = unpruned(self.lengths)

    def settled(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns of `vectors` by the lowest level that moves them, and where each level starts."""
        moves = self.vectors[:, :-1] != 0
        moves[-2] = True
        levels = moves.argmax(axis=0)
        starts = np.searchsorted(np.sort(levels), np.arange(self.rank + 1))
        return np.ascontiguousarray(self.vectors.T[levels.argsort(kind="stable")]), starts


class Enumeration:
    """The walk over a tree, dealt out to lanes that threads can advance side by side."""

    def __init__(self, tree: Tree, plan: Plan, dtype: type) -> None:
        from bcs_lattice.kernel import COEFFICIENT, DISTANCE, STRIDE

        self.tree, self.plan, self.nodes = tree, plan, 0
        rank = tree.rank
        steps, axes = _padded(tree.steps, dtype), _padded(tree.axes, dtype)
        bounds = (tree.floor + plan.bounds * tree.room).astype(dtype)
        crowded = np.flatnonzero(plan.nodes > 32 * LANES)
        lanes = LANES if plan.nodes.sum() > 2e5 and crowded.size else 1
        split = int(crowded.max(initial=0))
        self._fixed = (
            steps,
            tree.squares.astype(dtype),
            axes,
            *tree.settled(),
            bounds,
            tree.margin,
            split,
            lanes,
        )

        path: np.ndarray = np.zeros((3, rank + 1), dtype)
        path[DISTANCE, rank] = tree.floor
        path[COEFFICIENT, rank - 1] = nearest = np.rint(-steps[rank, rank - 1])
        path[STRIDE, rank - 1] = 1 if -steps[rank, rank - 1] >= nearest else -1
        self._walkers = [
            (np.array([rank - 1, lane]), path.copy(), _padded(steps, dtype), _padded(axes, dtype))
            for lane in range(lanes)
        ]
        self._node_effort = 5e-9 + 2e-11 * (steps[0].nbytes + axes[0].nbytes)

    @property
    def done(self) -> bool:
        return not self._walkers

    def advance(self, effort: float, run: Callable = map) -> tuple[np.ndarray, float]:
        """Walk on for about this effort. Returns the points met, and the effort taken."""
        from bcs_lattice.kernel import LEVEL, walk

        quota = int(effort / self._node_effort / len(self._walkers)) + 1

        def resume(walker: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]) -> tuple[int, np.ndarray]:
            leaves = np.ones((LEAVES, self.tree.rank + 1))
            nodes, found = walk(*self._fixed, *walker, leaves, quota)
            return nodes, leaves[:found]

        counts, leaves = zip(*run(resume, self._walkers), strict=True)
        self._walkers = [walker for walker in self._walkers if walker[0][LEVEL] < self.tree.rank]
        self.nodes += sum(counts)
        points = np.vstack(leaves) @ self.tree.vectors
        return points, 2e-4 + sum(counts) * self._node_effort + 1e-8 * points.size


@cache
def compile_kernel() -> None:
    """Walk a tiny tree in both precisions."""
    embedding = Embedding(bcs.Problem(np.ones((1, 2)), np.ones(1)))
    tree = Tree(Basis(embedding, np.random.default_rng(0)), np.ones(1), 2, np.zeros(1))
    for dtype in (np.float32, np.float64):
        Enumeration(tree, tree.whole, dtype).advance(1)


def _padded(rows: np.ndarray, dtype: type) -> np.ndarray:
    """A copy whose rows are whole, aligned cache lines, so that vector loops have no remainder."""
    line = 64 // np.dtype(dtype).itemsize
    width = -(-rows.shape[1] // line) * line
    memory = np.zeros(len(rows) * width + line, dtype)
    start = -memory.ctypes.data % 64 // memory.itemsize
    padded = memory[start : start + len(rows) * width].reshape(-1, width)
    padded[:, : rows.shape[1]] = rows
    return padded
