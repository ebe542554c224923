import numpy as np
import pytest

import bcs


def test_openjij_gets_our_beta_range_and_records_it(planted):
    A, y, x = planted(30, 25)
    result = bcs.solve(3 * A, 3 * y, "sa_openjij", reads=10, beta_range=[0.3, 4.0])
    assert np.array_equal(result.x, x)
    assert result.info["schedule"] == pytest.approx({"beta_min": 0.3, "beta_max": 4.0, "num_sweeps": 1000})
