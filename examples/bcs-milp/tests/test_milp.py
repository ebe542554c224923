import bcs
from bcs.testing import assert_conforms


def test_conforms():
    assert_conforms("milp")


def test_solves_a_subset_sum():
    assert bcs.solve([[3, 5, 9, 20]], [23], solver="milp").x.tolist() == [1, 0, 0, 1]
