import dimod
import numpy as np
import pytest
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler

import bcs


def test_a_sampler_with_a_hook_stops_between_reads(planted):
    A, y, _ = planted()
    result = bcs.solve(A, y, SimulatedAnnealingSampler(), num_reads=10_000, time_limit=0)
    assert result.info["limit"] == "time"


@pytest.mark.parametrize("wrap", [lambda sampler: sampler, dimod.TrackingComposite])
def test_options_are_known_from_parameters_and_signatures(planted, wrap):
    import openjij

    A, y, x = planted(30, 25)
    assert np.array_equal(bcs.solve(A, y, wrap(openjij.SASampler()), num_reads=20).x, x)
    with pytest.raises(bcs.InputError, match=r"no option 'num_read'.*num_reads"):
        bcs.solve(A, y, wrap(openjij.SASampler()), num_read=20)


def test_any_dimod_sampler(planted):
    A, y, x = planted(30, 24)
    options = {"num_reads": 2, "timeout": None, "num_restarts": 1}  # by default it stops by the clock
    assert np.array_equal(bcs.solve(A, y, TabuSampler(), **options).x, x)
    by_name = bcs.solve(A, y, "dimod", sampler="dwave.samplers.TabuSampler", options=options)
    assert np.array_equal(by_name.x, x)
