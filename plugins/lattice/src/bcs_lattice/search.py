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
from bcs_lattice.outlook import calls_for_matching, spread
from bcs_lattice.pruning import Plan, pruned, unpruned
from bcs_lattice.sparse import few_ones

FEED_BITS = 50  # added in one sweep over all rows together
FEED_ROW_BITS = 10  # and in any one row
FEED_BLOCK = 18
BEAM = 64
STRETCH = 0.02  # nominal seconds of enumeration in one step
FIRST_ROUND, LONGEST_ROUND, GROWTH = 0.008, 1.0, 1.25
NODES = 5e7  # in a nominal second
QUICK_PROOF = 0.02  # nominal seconds for which a fit is held back
CONVINCING = 0.7  # the chance of success above which a failed enumeration blames the data
REDUCE = 0.5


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
            yield bcs.Step(effort, self._described(findings.news()))
        yield bcs.Step(0, self._described(findings.solution(complete=self.is_complete)))

    def _described(self, solution: bcs.Solution | None) -> bcs.Solution | None:
        if solution is not None:
            solution.info.update(bits=round(math.log2(self.basis.gain), 1), block=self.block)
            if self.findings.is_full:
                solution.info["limit"] = "solutions"
        return solution

    def _work(self) -> Iterator[float]:
        if calls_for_matching(self.problem):
            yield from self._match()
        yield from self._feed()
        effort, exact = FIRST_ROUND, self.embedding.is_integer
        while True:
            yield from self._prove(effort * (4 if self.ctx.find_all else 0.1), math.inf if exact else 1e11)
            # That nothing fits exactly is no reason to stop, while noise may explain a near miss.
            if self.is_complete and not self.may_hide_noise:
                return
            tree = self._likely_tree()
            plan = pruned(tree.lengths, effort * NODES)
            yield 4e-5 * tree.rank + 1e-7 * self.n**2
            if plan.chance > 0:
                yield from self._walk(Enumeration(tree, plan, np.float32), 3 * effort)
            if plan.chance > CONVINCING and not self._relax(tree, plan):
                self.may_hide_noise = False
            if plan.chance < 1:
                effort = min(effort * GROWTH, LONGEST_ROUND)
            yield from self._strengthen(effort * REDUCE)

    def _match(self) -> Iterator[float]:
        equation = self.embedding.residuals(np.eye(self.n + 1))[:, 0]
        for effort, points in few_ones(equation[:-1], -equation[-1], self.rng):
            self.findings.add(points)
            yield effort

    def _feed(self) -> Iterator[float]:
        """Raise the gain by degrees. Each reduction is then short, and noise of any size gets its turn."""
        basis, embedding = self.basis, self.embedding
        while True:
            growing = max(np.count_nonzero(basis.weights < 1), 1)
            factor = 2 ** min(FEED_BITS / growing, FEED_ROW_BITS)
            basis.set_gain(min(basis.gain * factor, embedding.full_gain))
            yield from basis.sweep(self.block)
            yield self._look()
            if basis.is_saturated:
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
            if not basis.rank:
                break
        if np.mean(np.isclose(before, np.abs(np.diag(basis.lower)))[: basis.rank + 1]) > 0.5:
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
        """A ball that holds a typical solution."""
        weights = self.basis.weights
        errors = np.zeros_like(weights) if self.embedding.is_integer else weights
        radius2 = self.n * self.spread + errors @ errors + 2 * math.sqrt(np.sum(errors**4))
        return Tree(self.basis, weights, radius2, 1.5 * errors)

    def _relax(self, tree: Tree, plan: Plan) -> bool:
        """After a search that should have succeeded, doubt the density and the precision. False if in vain."""
        basis = self.basis
        nearest = self.embedding.embed(self.findings.best[None], basis.weights)
        trusted, self.spread = self.spread < 1, 1.0
        if self.embedding.is_integer or np.sum(nearest**2) <= tree.radius2 or basis.gain <= 1:
            return trusted
        basis.set_gain(basis.gain / (2 if plan.chance == 1 else math.sqrt(2)))
        return True

    def _prove(self, effort: float, most_nodes: float) -> Iterator[float]:
        """Go on with the unpruned search, or start it afresh if the basis has become much better."""
        if self.proof is not None and self.proof.done:
            return
        tolerance = self.embedding.tolerance
        weights = np.minimum(self.basis.weights, math.sqrt(self.n) / (3 * tolerance or 1e-9))
        slack = tolerance * weights
        tree = Tree(self.basis, weights, self.n + slack.max(initial=0) ** 2, slack)
        plan = unpruned(tree.lengths)
        nodes = plan.nodes.sum()
        if self.proof is None or nodes < self.proof.plan.nodes.sum() / 3:
            if nodes > most_nodes:
                return
            self.proof = Enumeration(tree, plan, np.float64)
        yield from self._walk(self.proof, effort)

    def _prove_quickly(self) -> float:
        if len(self.findings.fits) > 1:
            return 0
        return sum(self._prove(QUICK_PROOF, 30 * QUICK_PROOF * NODES))

    def _walk(self, enumeration: Enumeration, effort: float) -> Iterator[float]:
        while effort > 0 and not enumeration.done:
            points, spent = enumeration.advance(min(effort, STRETCH), self.run)
            self.findings.add(points)
            effort -= spent
            yield spent
