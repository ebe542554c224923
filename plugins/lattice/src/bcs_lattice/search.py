"""The schedule: feed the data's bits into the basis, then alternate stronger reduction with enumeration."""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count

import numpy as np

import bcs
from bcs_lattice.basis import Basis, reduce_quickly
from bcs_lattice.beam import closest, neighbours
from bcs_lattice.candidates import Candidates
from bcs_lattice.difficulty import LARGE, MEAN_WEIGHT, ample_gain, calls_for_matching, is_promising, spread
from bcs_lattice.embedding import Embedding
from bcs_lattice.enumeration import Enumeration, Tree, compile_kernel
from bcs_lattice.pruning import Plan, pruned
from bcs_lattice.sparse import few_ones

FEED_BITS, LARGE_FEED_BITS = 50, 200  # added in one step over all rows together
FEED_ROW_BITS = 10  # and in any one row
FEED_BLOCK = 18  # of BKZ, while bits are fed in
BEAM, WIDE_BEAM = 64, 1024  # partial vectors
IN_REACH = 0.6  # wrong planes, which the wide beam is all but sure to make up for
STRETCH = 0.02  # nominal seconds of enumeration in one step
FIRST_ROUND, LONGEST_ROUND, GROWTH = 0.008, 1.0, 1.25  # of the efforts given to reduction and to enumeration
NODES = 5e7  # in a nominal second
HOPELESS = 1e11  # nodes in a proof; on whole numbers the cuts may still get through more
QUICK_PROOF, HOLD = 0.02, 0.2  # nominal seconds for which a fit is held back: for a proof, and in all
UNLIKELY, RULED_OUT = 0.5, 1e-3  # chances that the enumerations so far would all have missed a solution
PATIENCE = 1.0  # nominal seconds in all, for a search that has no real chance of a fit


class Search:
    """Each private generator yields the efforts of its steps, and leaves what it meets in `candidates`."""

    def __init__(
        self, problem: bcs.Problem, ctx: bcs.Context, max_block: int, most: int, run: Callable
    ) -> None:
        self.ctx, self.max_block, self.run = ctx, max_block, run
        self.problem, self.n = problem, problem.n
        self.rng = np.random.default_rng(ctx.seed)
        self.embedding = Embedding(problem)
        self.basis = Basis(self.embedding, self.rng)
        self.candidates = Candidates(self.embedding, most)
        self.spread = spread(problem)
        self.block = min(FEED_BLOCK, max_block)
        self.may_hide_noise = problem.noise_std is None and not self.embedding.is_integer
        self.allows_for_noise = False
        self.is_promising = is_promising(problem)
        self.is_overdue = False  # whether a fit should have been met by now
        self.proof: Enumeration | None = None
        self.is_proved = False
        self.was_cut_short = False  # whether time ran out in the search for a second fit
        self.spent = 0.0
        self._unchecked: list[np.ndarray] = []  # shared, so that no proof ends while points wait elsewhere

    @property
    def is_complete(self) -> bool:
        return self.is_proved and not self.candidates.is_full

    @property
    def is_ruled_out(self) -> bool:
        return (self.is_overdue or self.is_proved) and not self.candidates.fits

    @property
    def is_futile(self) -> bool:
        if self.embedding.is_integer or self.candidates.fits or (self.ctx.find_all and self._is_proving):
            return False
        return self.is_ruled_out or not self.is_promising

    @property
    def _is_disguised(self) -> bool:
        """Whether real rows hide whole numbers, which often have more solutions."""
        return not self.embedding.is_integer and self.basis.has_kernel

    @property
    def _is_proving(self) -> bool:
        return self.proof is not None and not self.is_proved

    @property
    def _is_list_due(self) -> bool:
        """Whether the framework needs the time that is left to check a long list."""
        checking = 4e-8 * (self.problem.m + 500) * len(self.candidates.fits)
        return checking > max(self.ctx.remaining, 5 * STRETCH)

    def steps(self) -> Iterator[bcs.Step]:
        candidates, eager = self.candidates, not self.ctx.find_all
        for effort in self._work():
            self.spent += effort
            if eager and candidates.fits:
                eager = False
                effort += sum(self._seek_another())
            if candidates.is_full or (self.is_complete and candidates.fits) or self._is_list_due:
                break
            yield bcs.Step(
                effort, self._described(candidates.news(last_call=self.ctx.remaining < 2 * STRETCH))
            )
        yield bcs.Step(effort, self._described(candidates.solution(complete=self.is_complete)))

    def _described(self, solution: bcs.Solution | None) -> bcs.Solution | None:
        if solution is None:
            return None
        info: dict[str, float | str] = {"bits": round(math.log2(self.basis.gain), 1), "block": self.block}
        if self.candidates.is_full:
            info["limit"] = "solutions"
        elif self._is_list_due and not solution.complete:
            info["limit"] = "time"
        has_fit = bool(self.candidates.fits)
        is_ambiguous = has_fit and (self.was_cut_short or self._is_disguised)
        return replace(solution, info=info, sought_rivals=has_fit, is_ambiguous=is_ambiguous)

    def _work(self) -> Iterator[float]:
        yield self.basis.overhead  # setting up may have used all the time
        if calls_for_matching(self.problem):
            yield from self._match()
        patience = max(PATIENCE, self.spent + PATIENCE / 4)
        for effort in chain(self._feed(self.embedding.full_gain), self._rounds()):
            yield effort
            if self.spent > patience and self.is_futile:
                return

    def _match(self) -> Iterator[float]:
        equation = self.embedding.residuals(np.eye(self.n + 1))[:, 0]
        for effort, points in few_ones(equation[:-1], -equation[-1], self.rng):
            self.candidates.add(points)
            yield effort

    def _feed(self, ceiling: float) -> Iterator[float]:
        """Raise the gain by degrees. Each reduction is then short, and noise of any size gets its turn."""
        basis = self.basis
        ample = ample_gain(self.n, len(basis.weights))
        # With bits to spare, LLL alone does as well as BKZ on the first of them.
        early = ample**0.85 if ample < ceiling and not self.embedding.is_integer else 0
        while True:
            before = basis.tail
            yield from self._raise_gain(ceiling, 2 if basis.gain < early else self.block)
            yield from self._look()
            if self.may_hide_noise and self.is_ruled_out and basis.is_roomy:
                return  # the noise is more than this gain allows for
            is_lagging = self.n >= LARGE and basis.tail > before + 0.02
            if basis.is_saturated or (basis.gain >= ceiling and not is_lagging):
                break
        yield from self._strengthen(2e-6 * basis.rank**2)  # the last bits have yet to cross the windows

    def _raise_gain(self, ceiling: float, block: int) -> Iterator[float]:
        basis, bits = self.basis, FEED_BITS
        sweep: Callable[[], Iterator[float]] = partial(basis.sweep, block)
        if self.n >= LARGE:
            self.ctx.warm_up(_compile_insertion)
            bits, sweep = LARGE_FEED_BITS, basis.rush
        growing = max(int(np.sum(basis.weights < 1)), 1)
        basis.set_gain(min(basis.gain * 2 ** min(bits / growing, FEED_ROW_BITS), ceiling))
        yield from sweep()
        while basis.is_steep:
            yield from sweep()

    def _rounds(self) -> Iterator[float]:
        """Enumerate and reduce in turn, for longer each time."""
        effort, miss = FIRST_ROUND, 1.0
        proving = 4 if self.ctx.find_all else 0.1
        while True:
            if not (self.is_ruled_out and self.may_hide_noise):
                yield from self._prove(proving * effort, math.inf if self.embedding.is_integer else HOPELESS)
            # That nothing fits exactly is no reason to stop, while noise may explain a near miss.
            if self.is_complete and not self.may_hide_noise:
                return
            miss *= 0 if self.basis.is_roomy else 1 - (yield from self._enumerate(effort))
            self.is_overdue |= miss < RULED_OUT
            gain = self.basis.gain
            if miss < (RULED_OUT if self.allows_for_noise and not self.is_ruled_out else UNLIKELY):
                miss = 1.0
                if self.may_hide_noise and self.is_futile and self._is_noise_explained():
                    return
                yield from self._retreat()
            if self.basis.gain == gain:
                effort = min(effort * GROWTH, LONGEST_ROUND)
            yield from self._strengthen(effort)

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
        yield from self._look()

    def _look(self) -> Iterator[float]:
        """Try the points nearest to the box's centre, and those nearest to another solver's estimate."""
        basis, start = self.basis, self.ctx.start
        points = self._near(basis.lower[-1, :-1], BEAM)
        if start is not None and not np.array_equal(start, self.candidates.best[:-1]):
            points = np.vstack([points, self._near(basis.offset_from(start), BEAM // 8)])
        yield from self._offer(points, 2e-5 * self.n)
        self.is_overdue |= basis.is_roomy

    def _near(self, offset: np.ndarray, width: int) -> np.ndarray:
        basis = self.basis
        coefficients = closest(basis.lower[:-1, :-1], offset, width, 2 * basis.radius2)
        return coefficients @ basis.vectors[:-1] + basis.vectors[-1]

    def _offer(self, points: np.ndarray, effort: float) -> Iterator[float]:
        """Check the points that took this effort to find; against a tall A, a few in each step."""
        cost = 4e-11 * self.problem.m * (self.n + 100)
        self._unchecked += np.array_split(points, int(len(points) * cost / STRETCH) + 1)
        while self._unchecked:
            self.candidates.add(some := self._unchecked.pop(0))
            yield effort + len(some) * cost
            effort = 0.0

    def _seek_another(self) -> Iterator[float]:
        """Look briefly for a second fit, or for a proof that there is none."""
        rivals, spent = self._rivals(), 0.0
        while len(self.candidates.fits) == 1 and not self.is_proved and spent < HOLD:
            if self.ctx.remaining < -HOLD:
                self.was_cut_short = True
                return
            if (effort := next(rivals, None)) is None:
                return
            spent += effort
            yield effort

    def _rivals(self) -> Iterator[float]:
        """From the cheapest way to meet one to the dearest. The first fit may have been a lucky find."""
        basis = self.basis
        (x,) = self.candidates.fits.values()
        yield from self._offer(neighbours(x, basis.vectors[:-1]), 1e-4)
        # The count of nodes leaves out the cuts, which spare most of them.
        yield from self._prove(QUICK_PROOF, 30 * QUICK_PROOF * NODES)
        yield from self._make_room(min(max(self.spent / 3, HOLD / 4), HOLD / 2))
        for offset, width in ((basis.offset_from(0.25 + x / 2), BEAM), (basis.lower[-1, :-1], WIDE_BEAM)):
            yield from self._offer(self._near(offset, width), 4e-5 * self.n)
        if self._is_disguised:
            miss = 1.0
            while miss > RULED_OUT:
                yield from self._strengthen(FIRST_ROUND)
                miss *= 1 - (yield from self._enumerate(2 * FIRST_ROUND))

    def _make_room(self, effort: float) -> Iterator[float]:
        """Reduce for about this effort, until any solution is within reach of the wide beam."""
        basis, ceiling = self.basis, self.embedding.full_gain
        for step in count():
            if effort <= 0 or basis.wrong_planes < IN_REACH or basis.is_saturated:
                return
            if basis.gain < ceiling or (step < 2 and self.block <= FEED_BLOCK):  # a sweep for each shift
                parts = self._raise_gain(ceiling, 2)
            elif self.n >= LARGE:  # a small basis is at its best by now
                parts = basis.sweep(self.block)
            else:
                return
            for part in parts:
                effort -= part
                yield part

    def _enumerate(self, effort: float) -> Generator[float, None, float]:
        """A pruned search. Returns its chance of meeting a given solution."""
        tree = self._likely_tree()
        plan = pruned(tree.lengths, effort * NODES)
        yield 4e-5 * tree.rank + self.basis.overhead
        if plan.chance > 0 and tree.floor < 2 * tree.radius2:
            yield from self._walk(self._enumeration(tree, plan, np.float32), 3 * effort)
        return min(plan.chance, 0.95)  # a solution may lie outside the ball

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
        return np.ones_like(weights) if self.allows_for_noise else weights

    def _is_noise_explained(self) -> bool:
        """Whether the closest point is as near as noise of the size now allowed for would leave it."""
        residual = self.embedding.residuals(self.candidates.best) * self.basis.weights
        return bool(residual @ residual <= _most_noise(self._errors()) or self.basis.gain <= 1)

    def _retreat(self) -> Iterator[float]:
        """After a search that should have succeeded, doubt the density, and allow for more noise."""
        basis = self.basis
        self.spread = 1
        self.allows_for_noise = True
        if self.embedding.is_integer or self._is_noise_explained():
            return
        ample = ample_gain(self.n, len(basis.weights))
        if self.is_ruled_out and basis.gain > 2 * ample:
            self.basis = Basis(self.embedding, self.rng)
            yield from self._feed(ample)
        else:
            basis.set_gain(basis.gain / math.sqrt(2))

    def _prove(self, effort: float, most_nodes: float) -> Iterator[float]:
        """Go on with the unpruned search, or start it afresh if the basis has become much better."""
        if not self.basis.is_exact or self.is_proved:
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
            self.proof = self._enumeration(tree, tree.whole, np.float64)
        yield from self._walk(self.proof, effort)
        self.is_proved = self.proof.done
        yield 0.0

    def _enumeration(self, tree: Tree, plan: Plan, dtype: type) -> Enumeration:
        self.ctx.warm_up(compile_kernel)
        return Enumeration(tree, plan, dtype)

    def _walk(self, enumeration: Enumeration, effort: float) -> Iterator[float]:
        while effort > 0 and not enumeration.done:
            for spent in self._offer(*enumeration.advance(min(effort, STRETCH), self.run)):
                effort -= spent
                yield spent


@cache
def _compile_insertion() -> None:
    reduce_quickly(np.eye(2))


def _most_noise(errors: np.ndarray) -> float:
    """Two deviations above the mean squared length of Gaussian errors."""
    return float(errors @ errors + 2 * np.sqrt(2 * np.sum(errors**4)))
