"""The verdict through any channel but the Gaussian one, which goes by the channel's likelihood alone."""

import math

import numpy as np

from bcs.core.channels import channel_fault
from bcs.core.problem import Problem
from bcs.core.solution import Solution, Status
from bcs.core.vectors import all_vectors
from bcs.verdict.error_model import NEGLIGIBLE_IN_NOISE, prior_favour
from bcs.verdict.fit import Fit, in_blocks
from bcs.verdict.judge import Verdict

IMPOSSIBLE = -1e9  # stands for the log of 0
READINGS, FEWEST_DRAWS, MOST_DRAWS = 20_000, 4, 200  # that are simulated: in all, and for each row
DEVIATIONS, SLACK = 4, 5  # by which the log-likelihood may fall short of the simulated ones, and nats more
SHIFTS = (-4, -1, -0.25, 0.25, 1, 4)  # in row norms
MOST_WEIGHED = 2**23  # vectors times rows


class ChannelFit(Fit):
    """x holds if y is about as likely as readings that are drawn for x. The residual is from their mean."""

    def __init__(self, problem: Problem, x: np.ndarray) -> None:
        self.problem, self.x = problem, x
        sums, count = problem.A @ x, np.clip(READINGS // max(problem.m, 1), FEWEST_DRAWS, MOST_DRAWS)
        drawn = np.asarray(problem.channel.draw(np.tile(sums, (count, 1)), np.random.default_rng(0)), float)
        readings = np.vstack([problem.y, drawn])
        logs = _by_row(problem, readings, sums)
        if logs[1:].min(initial=0) == IMPOSSIBLE:
            raise channel_fault(problem.channel, "log_likelihood")
        self.residual, self.log_likelihood = drawn.mean(axis=0) - problem.y, float(logs[0].sum())
        self.holds = _is_usual(logs) and _is_usual(logs - _at_best(problem, readings, sums, logs))

    def flip_chances(self) -> np.ndarray:
        """The probability that each bit is wrong if all the others are right."""
        gains = log_likelihoods(self.problem, np.abs(self.x - np.eye(len(self.x)))) - self.log_likelihood
        odds = (1 - 2 * self.x) * self.problem.fitted_prior.log_odds(len(self.x))
        return 0.5 + 0.5 * np.tanh((gains + odds) / 2)


def _is_usual(scores: np.ndarray) -> bool:
    """Whether the total of the first row, which is y's, is not far below those of the others."""
    mean, variance = scores[1:].mean(axis=0).sum(), scores[1:].var(axis=0, ddof=1).sum()
    return bool(scores[0].sum() >= mean - DEVIATIONS * math.sqrt(variance) - SLACK)


def _at_best(problem: Problem, readings: np.ndarray, sums: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """The log-likelihoods at the best of some other sums. Beside them, terms in y alone drop out."""
    for shift in SHIFTS:
        logs = np.maximum(logs, _by_row(problem, readings, sums + shift * problem.sensing.row_norms))
    return logs


def log_likelihoods(problem: Problem, vectors: np.ndarray) -> np.ndarray:
    """Of y, for the x in each row."""
    parts = in_blocks(vectors, problem.m)
    return np.concatenate([_by_row(problem, problem.y, (problem.A @ x.T).T).sum(axis=1) for x in parts])


def judge_by_likelihood(fit: ChannelFit, solution: Solution) -> Verdict:
    """x is recovered only where every other vector can be weighed, and all together are negligible."""
    problem = fit.problem
    if not fit.holds:
        return Verdict(Status.NO_FIT)
    if problem.n <= 16 and 2**problem.n * problem.m <= MOST_WEIGHED:
        vectors = all_vectors(problem.n)
        rivals = vectors[np.any(vectors != fit.x, axis=1)]
        odds = log_likelihoods(problem, rivals) - fit.log_likelihood + prior_favour(fit, rivals)
        if np.logaddexp.reduce(odds) < math.log(NEGLIGIBLE_IN_NOISE):
            return Verdict(Status.RECOVERED, "search")
    others = [x for x in solution.alternatives if np.any(x != fit.x) and ChannelFit(problem, x).holds]
    return Verdict(Status.FITS, None, others)


def _by_row(problem: Problem, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.fmax(problem.channel.log_likelihood(y, sums), IMPOSSIBLE)
