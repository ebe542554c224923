import dimod
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bcs
from bcs_sa_numba import NumbaAnnealer, stages
from bcs_sa_numba.sampler import NumbaSampler


def every_state(n):
    return np.arange(2**n)[:, None] >> np.arange(n) & 1


def random_qubo(n, seed):
    matrix = np.random.default_rng(seed).standard_normal((n, n))
    return bcs.Qubo((matrix + matrix.T) / 2, 0.0, 8.0)


@given(st.integers(1, 12), st.integers(0, 999), st.sampled_from([1e-9, 1, 1e9]))
def test_it_finds_the_ground_state(n, seed, scale):
    qubo = random_qubo(n, seed)
    states, _ = NumbaAnnealer(30, 200).sample_dense(
        bcs.Qubo(qubo.matrix * scale, 0, 8 * scale), bcs.Context(seed)
    )
    assert qubo.energies(states).min() == pytest.approx(qubo.energies(every_state(n)).min(), abs=5e-3)


@pytest.mark.parametrize(("padding", "stiffness"), [(0, 30), (61, 30), (61, 1e5), (600, 30)])
def test_a_fixed_temperature_gives_boltzmann_weights(padding, stiffness):
    """Frozen bits put the six free ones across two blocks, and on each width of integer."""
    free = bcs.Qubo(random_qubo(6, 1).matrix, 0, 1)
    matrix = np.diag(np.full(padding + 6, float(stiffness)))
    matrix[padding:, padding:] = free.matrix
    beta, reads = 0.6, 30_000
    states, _ = NumbaAnnealer(reads, 40, [beta, beta]).sample_dense(bcs.Qubo(matrix, 0, 1), bcs.Context(3))
    seen = np.bincount(states[:, padding:] @ 2 ** np.arange(6), minlength=64)
    weights = np.exp(-beta * free.energies(every_state(6)))
    assert stats.chisquare(seen, reads * weights / weights.sum()).pvalue > 1e-3
    assert stats.chisquare(seen, reads * weights**1.1 / (weights**1.1).sum()).pvalue < 1e-6


def test_hot_sweeps_of_a_large_model_use_bytes_and_cold_ones_do_not(planted):
    qubo = bcs.Qubo.of(bcs.Problem(*planted(600, 300)[:2]), 0)
    split = stages.split(qubo.matrix, 20, 0.15, np.geomspace(0.12, 0.02, 100), 0.02, bcs.Context())
    assert [stage.couplings.dtype for stage in split] == [np.int8, np.int16]
    assert [sweep for stage in split for sweep in stage.sweeps] == list(range(100))


@pytest.mark.parametrize("n", [100, 520])
def test_threads_do_not_change_the_result(planted, n):
    qubo = bcs.Qubo.of(bcs.Problem(*planted(n, n // 4)[:2]), 0.01)
    one, *others = (
        NumbaAnnealer(70, 1000).sample_dense(qubo, bcs.Context(5, threads=k))[0] for k in (1, 2, 7)
    )
    assert all(np.array_equal(one, other) for other in others)
    assert len(np.unique(one, axis=0)) > 60
    assert not np.array_equal(one, NumbaAnnealer(70, 1000).sample_dense(qubo, bcs.Context(6))[0])


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_it_is_a_dimod_sampler(vartype):
    bqm = dimod.generators.gnp_random_bqm(list("abcdefghij"), 0.6, vartype, random_state=2)
    dimod.testing.assert_sampler_api(NumbaSampler())
    samples = NumbaSampler().sample(bqm, num_reads=20, seed=1)
    dimod.testing.assert_sampleset_energies(samples, bqm)
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)
