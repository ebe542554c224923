from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout, which users do not have."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return folder


@pytest.fixture(scope="session")
def planted():
    """Makes (A, y, x) from the papers' ensemble."""

    def make(n=60, m=40, density=0.3, seed=0, noise_std=0.0):
        rng = np.random.default_rng(seed)
        A = rng.standard_normal((m, n)) / np.sqrt(n)
        x = (rng.random(n) < density).astype(float)
        return A, A @ x + noise_std * rng.standard_normal(m), x

    return make
