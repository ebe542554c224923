"""What `bcs solve` prints and writes when nothing fits."""

import numpy as np
import pytest


def test_a_failed_solve_prints_a_summary(call, planted):
    A, y, _ = planted(3000, 40, 0.5)
    np.savez("s.npz", A=A, y=y), np.savez("batch.npz", A=A[:, :300], y=np.tile(y, (60, 1)).T)
    one, batch = call("solve s.npz solver=ep", 3), call("solve batch.npz solver=ep --time-limit 0", 3)
    assert "status    no_fit" in one and len(one) < 1000
    assert "60 no_fit" in batch and len(batch) < 2000


@pytest.mark.parametrize("name", ["x.csv", "x.npy", "x.mat", "x.xlsx"])
def test_columns_that_do_not_fit_are_left_out_of_the_file(call, planted, name):
    import pandas as pd
    from scipy.io import loadmat

    A, y, x = planted(12, 20)
    np.savez("s.npz", A=A, y=np.column_stack([y, y + 5, y]))
    read = {
        "x.csv": lambda: np.loadtxt(name, delimiter=","),
        "x.npy": lambda: np.load(name),
        "x.mat": lambda: loadmat(name)["x"],
        "x.xlsx": lambda: pd.read_excel(name, header=None, engine="calamine").to_numpy(),
    }[name]
    assert "(2) hold NaN" in call(f"solve s.npz -o {name}", 3)
    np.testing.assert_array_equal(read(), np.column_stack([x, x * np.nan, x]))
    assert "(2) hold their best attempts" in call(f"solve s.npz -o {name} --best-attempt", 3)
    assert np.isfinite(read()).all()
