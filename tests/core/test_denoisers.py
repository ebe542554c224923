import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bcs


@given(st.floats(-50, 50), st.floats(1e-3, 1e6), st.floats(1e-12, 1))
def test_the_prox_is_stationary_or_at_one(field, stiffness, default):
    x = bcs.entropy_prox(field, stiffness, default)
    slope = stiffness * x - field + np.log(x / default)
    assert slope <= 1e-9 if x == 1 else slope == pytest.approx(0, abs=1e-9)
