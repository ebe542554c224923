"""Each bit's probability, from what ladders of chains have seen."""

import numpy as np

SETTLED = 0.08  # the disagreement below which more sampling would change little


class Marginals:
    """`seen` holds the mean probability of each bit, by bit, rung and ladder.

    A rung's disagreement is the variance between ladders over the variance of the bits. It is near 0 where
    chains mix, and 1 where each stays in a state of its own.
    """

    def __init__(self, seen: np.ndarray) -> None:
        self.by_rung = means = seen.mean(axis=2, dtype=float)
        variances = (means * (1 - means)).sum(axis=0)
        self.disagreement = np.minimum(seen.var(axis=2, ddof=1).sum(axis=0) / (variances + 0.02), 1)

    @property
    def are_settled(self) -> bool:
        return bool(self.disagreement[0] < SETTLED)

    @property
    def probabilities(self) -> np.ndarray:
        """Those of the posterior's own rung, if it mixes.

        A few frozen chains are too sure, by a share that their disagreement tells. Warmer rungs that are less
        sure by no more than that share have seen many more states of the same kind, and count for more.
        """
        errors = np.minimum(self.by_rung, 1 - self.by_rung).sum(axis=0)
        share = 0.03 if self.are_settled else 0.24 * self.disagreement[0] ** 0.5
        is_like_the_first = errors <= errors[0] * (1 + share)
        weights = np.logical_and.accumulate(is_like_the_first) / (self.disagreement + 0.15)
        return np.clip(self.by_rung @ weights / weights.sum(), 0, 1)
