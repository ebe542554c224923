"""What users made with release 0.1.0 stays the same."""

import pytest

from bcs.cli import config
from bcs.solving import trial

# The words of a run, and from its third trial in that release: the solver's seed, the ones, and y[0].
DRAWS = [
    ("", 2064267207, 20, -0.305073647),
    ("seed=3 problem.n=30 problem.noise_std=0.1", 43447649, 6, -0.554292970),
    ("problem=bernoulli01 prior=flipping", 142931047, 18, 8.000000000),
    ("problem=hadamard problem.n=64 prior=deviation", 272111741, 14, -0.500000000),
    ("problem=image problem.size=8", 1991218990, 12, 0.629241403),
    ("solver=sa_numba selector=fixed paired=false", 2140066217, 13, 0.379694663),
]


@pytest.mark.parametrize(("words", "seed", "ones", "first"), DRAWS)
def test_a_seed_draws_the_same_instance(words, seed, ones, first):
    instance, solver_seed = trial.draw(config.single(words.split()).first, 2)
    assert (solver_seed, instance.signal.sum()) == (seed, ones)
    assert instance.problem.y[0] == pytest.approx(first, abs=1e-8)
