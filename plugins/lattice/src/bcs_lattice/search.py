"""The schedule: feed the data's bits into the basis, then alternate stronger reduction with enumeration."""

import math
from collections.abc import Callable, Iterator

import numpy as np

import bcs
from bcs_lattice.basis import Basis
from bcs_lattice.beam import closest
from bcs_lattice.embedding import Embedding
from bcs_lattice.enumeration import Enumeration, Tree
from bcs_lattice.findings import Findings
from bcs_lattice.outlook import MEAN_WEIGHT, ample_gain, calls_for_matching, spread
from bcs_lattice.pruning import pruned
from bcs_lattice.sparse import few_ones

FEED_BITS = 50  # added in one sweep over all rows together
FEED_ROW_BITS = 10  # and in any one row
FEED_BLOCK = 18  # of BKZ, while bits are fed in
BEAM = 64  # partial vectors
STRETCH = 0.02  # nominal seconds of enumeration in one step
FIRST_ROUND, LONGEST_ROUND, GROWTH = 0.008, 1.0, 1.25  # of the efforts given to reduction and to enumeration
NODES = 5e7  # in a nominal second
HOPELESS = 1e11  # nodes in a proof; on whole numbers the cuts may still get through more
QUICK_PROOF = 0.02  # nominal seconds for which a fit is held back
CONVINCING = 0.7  # the sum of chances past which failed enumerations blame the data


class Search:
    """Each private generator yields the efforts of its steps, and leaves what it meets in `findings`."""

    def __init__(
        self, problem: bcs.Problem, ctx: bcs.Context, max_block: int, most: int, run: Callable
    ) -> None:
        self.ctx, self.max_block, self.run = ctx, max_block, run
        self.problem, self.n = problem, problem.n
        self.rng = np.random.default_rng(ctx.seed)
        self.embedding = Embedding(problem)
        self.basis = Basis(self.embedding, self.rng)
        self.findings = Findings(self.embedding, most)
        self.spread = spread(problem)
        self.block = min(FEED_BLOCK, max_block)
        self.may_hide_noise = problem.noise_std is None and not self.embedding.is_integer
        self.doubts_precision = False
        self.proof: Enumeration | None = None

    @property
    def is_complete(self) -> bool:
        return self.proof is not None and self.proof.done and not self.findings.is_full

    def steps(self) -> Iterator[bcs.Step]:
        findings, eager = self.findings, not self.ctx.find_all
        for effort in self._work():
            if eager and findings.fits:
                eager = False
                effort += self._prove_quickly()
            if findings.is_full or (self.is_complete and findings.fits):
                break
            yield bcs.Step(effort, self._described(findings.news(last_call=self.ctx.remaining < 2 * STRETCH)))
        yield bcs.Step(effort, self._described(findings.solution(complete=self.is_complete)))

    def _described(self, solution: bcs.Solution | None) -> bcs.Solution | None:
        if solution is not None:
            solution.info.update(bits=round(math.log2(self.basis.gain), 1), block=self.block)
            if self.findings.is_full:
                solution.info["limit"] = "solutions"
        return solution

    def _work(self) -> Iterator[float]:
        if calls_for_matching(self.problem):
            yield from self._match()
        yield from self._feed(self.embedding.full_gain)
        yield from self._strengthen(2e-6 * self.basis.rank**2)  # the last bits have yet to cross the windows
        effort, chances, exact = FIRST_ROUND, 0.0, self.embedding.is_integer
        proving = 4 if self.ctx.find_all else 0.1
        while True:
            yield from self._prove(proving * effort, math.inf if exact else HOPELESS)
            # That nothing fits exactly is no reason to stop, while noise may explain a near miss.
            if self.is_complete and not self.may_hide_noise:
                return
            tree = self._likely_tree()
            plan = pruned(tree.lengths, effort * NODES)
            yield 4e-5 * tree.rank + self.basis.overhead
            if plan.chance > 0 and tree.floor < 2 * tree.radius2:
                yield from self._walk(Enumeration(tree, plan, np.float32), 3 * effort)
            gain = self.basis.gain
            if (chances := chances + plan.chance) > CONVINCING:
                chances = 0.0
                yield from self._retreat()
            if self.basis.gain == gain:
                effort = min(effort * GROWTH, LONGEST_ROUND)
            yield from self._strengthen(effort)

    def _match(self) -> Iterator[float]:
        equation = self.embedding.residuals(np.eye(self.n + 1))[:, 0]
        for effort, points in few_ones(equation[:-1], -equation[-1], self.rng):
            self.findings.add(points)
            yield effort

    def _feed(self, ceiling: float) -> Iterator[float]:
        """Raise the gain by degrees. Each reduction is then short, and noise of any size gets its turn."""
        basis = self.basis
        while True:
            growing = max(int(np.sum(basis.weights < 1)), 1)
            factor = 2 ** min(FEED_BITS / growing, FEED_ROW_BITS)
            basis.set_gain(min(basis.gain * factor, ceiling))
            yield from basis.sweep(self.block)
            while basis.is_steep:
                yield from basis.sweep(self.block)
            yield self._look()
            if basis.gain >= ceiling or basis.is_saturated:
                return

    def _strengthen(self, effort: float) -> Iterator[float]:
        """Sweep for about this effort, with larger blocks while a sweep takes no more than half of it."""
        basis, spent = self.basis, 0.0
        before = np.abs(np.diag(basis.lower))
        while spent < effort:
            start = spent
            for part in basis.sweep(self.block):
                spent += part
                yield part
            if spent - start < effort / 2:
                self.block = min(self.block + 2, self.max_block)
            if self.block >= basis.rank:
                return
        unchanged = np.isclose(before, np.abs(np.diag(basis.lower)))[: basis.rank]
        if 2 * unchanged.sum() > basis.rank:  # the next enumeration would repeat the last
            basis.shuffle(self.rng)
            for _ in range(3):
                yield from basis.sweep(min(FEED_BLOCK, self.block))
        yield self._look()

    def _look(self) -> float:
        """Try the points nearest to the box's centre, and those nearest to another solver's estimate."""
        basis, start = self.basis, self.ctx.start
        lower, steps, point = basis.lower[:-1, :-1], basis.vectors[:-1], basis.vectors[-1]
        self.findings.add(closest(lower, basis.lower[-1, :-1], BEAM) @ steps + point)
        if start is not None and not np.array_equal(start, self.findings.best[:-1]):
            self.findings.add(closest(lower, basis.offset_from(start), BEAM // 8) @ steps + point)
        return 2e-5 * self.n

    def _likely_tree(self) -> Tree:
        """The cheaper of two balls that hold a typical solution."""
        basis, errors = self.basis, self._errors()
        centred = Tree(basis, basis.weights, self.n + _most_noise(errors), 1.5 * errors)
        if self.spread == 1:
            return centred
        radius2 = self.n * self.spread + _most_noise(errors)
        lopsided = Tree(basis, basis.weights, radius2, 1.5 * errors, MEAN_WEIGHT)
        return min(centred, lopsided, key=lambda tree: tree.whole.nodes.sum())

    def _errors(self) -> np.ndarray:
        """The deviations to expect in a solution's weighted residual."""
        weights = self.basis.weights
        if self.embedding.is_integer:
            return np.zeros_like(weights)
        return np.ones_like(weights) if self.doubts_precision else weights

    def _retreat(self) -> Iterator[float]:
        """After a search that should have succeeded, doubt the density, and allow for more noise."""
        basis, embedding = self.basis, self.embedding
        self.spread = 1
        if embedding.is_integer:
            return
        self.doubts_precision = True
        residual = embedding.residuals(self.findings.best) * basis.weights
        if residual @ residual <= _most_noise(self._errors()) or basis.gain <= 1:
            self.may_hide_noise = False
        elif basis.gain > 2 * (ample := ample_gain(self.n, len(residual))):
            self.basis = Basis(embedding, self.rng)
            yield from self._feed(ample)
        else:
            basis.set_gain(basis.gain / math.sqrt(2))

    def _prove(self, effort: float, most_nodes: float) -> Iterator[float]:
        """Go on with the unpruned search, or start it afresh if the basis has become much better."""
        if not self.basis.is_exact or (self.proof is not None and self.proof.done):
            return
        tolerance = self.embedding.tolerance
        weights = np.minimum(self.basis.weights, math.sqrt(self.n) / (3 * tolerance or 1e-9))
        slack = tolerance * weights
        tree = Tree(self.basis, weights, self.n + slack.max(initial=0) ** 2, slack)
        nodes = tree.whole.nodes.sum()
        yield self.basis.overhead
        if self.proof is None or nodes < self.proof.plan.nodes.sum() / 3:
            if nodes > most_nodes:
                return
            self.proof = Enumeration(tree, tree.whole, np.float64)
        yield from self._walk(self.proof, effort)

    def _prove_quickly(self) -> float:
        if len(self.findings.fits) > 1:
            return 0
        # The count of nodes leaves out the cuts, which spare most of them.
        return sum(self._prove(QUICK_PROOF, 30 * QUICK_PROOF * NODES))

    def _walk(self, enumeration: Enumeration, effort: float) -> Iterator[float]:
        while effort > 0 and not enumeration.done:
            points, spent = enumeration.advance(min(effort, STRETCH), self.run)
            self.findings.add(points)
            effort -= spent
            yield spent


def _most_noise(errors: np.ndarray) -> float:
    """Two deviations above the mean squared length of Gaussian errors."""
    return float(errors @ errors + 2 * np.sqrt(2 * np.sum(errors**4)))
