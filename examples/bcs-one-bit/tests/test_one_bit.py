import numpy as np
import pytest

import bcs
from bcs.testing import assert_conforms


@pytest.mark.parametrize("noise_std", [0, 0.2])
def test_conforms(noise_std):
    assert_conforms("one_bit", noise_std=noise_std)


def test_signs_alone_give_the_signal():
    rng = np.random.default_rng(0)
    A, x = rng.standard_normal((400, 200)), rng.random(200) < 0.2
    assert np.array_equal(bcs.solve(A, np.sign(A @ x), channel="one_bit").x, x)
