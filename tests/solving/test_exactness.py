"""Whole numbers of any length, decimals, and floats that only look whole: in Python and in files."""

import json
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse

import bcs
from bcs.core.vectors import all_vectors
from bcs.files import read_system


def long_numbers(seed, count, digits):
    """Even numbers, so that no subset has an odd sum."""
    rng = np.random.default_rng(seed)
    return [2 * int("".join(map(str, rng.integers(1, 5, digits)))) for _ in range(count)]


def amounts(seed, count, rows=1, most=90_000):
    rng = np.random.default_rng(seed)
    return rng.integers(1_000, most, (rows, count)), (rng.random(count) < 0.4) * 1


@given(digits=st.sampled_from([9, 15, 16, 17, 18, 19, 22, 60, 400]), seed=st.integers(0, 999))
def test_whole_numbers_of_any_length_are_exact(digits, seed):
    terms = long_numbers(seed, 8, digits)
    found = bcs.solve([terms], [sum(terms[:4])])
    assert (found.status, found.x.tolist(), found.residual) == ("recovered", [1] * 4 + [0] * 4, 0)
    missed = bcs.solve([terms], [sum(terms[:4]) + 1])
    assert (missed.status, missed.info["remainder"]) == ("infeasible", [1])


@pytest.mark.parametrize("form", [np.array, np.uint64, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("levels", [(0, 1), (-1, 1)])
def test_long_integers_in_any_container(form, levels):
    terms, x = long_numbers(0, 20, 17), np.where(np.arange(20) % 3, *levels)
    total = int(np.array(terms, object) @ x.astype(object))
    found = bcs.solve(form([terms]), [total], levels=levels)
    assert (found.status, list(found.x)) == ("recovered", list(x))
    assert bcs.solve(form([terms]), [total + 1], levels=levels).status == "infeasible"


def test_long_integers_that_differ_only_in_their_last_digits():
    terms = [10**40 + term for term in long_numbers(1, 40, 24)]
    found = bcs.solve([terms], [sum(terms[::2])])
    assert (found.x.tolist(), found.residual) == ([1, 0] * 20, 0)


@given(
    store=st.sampled_from([(np.float32, 1e7), (np.float32, 1e11), (np.float64, 1e16), (np.float64, 1e21)]),
    rows=st.sampled_from([1, 3, 20]),
    least=st.sampled_from([-1, 0.5]),
    widened=st.booleans(),
    seed=st.integers(0, 999),
)
def test_floats_that_look_whole_prove_nothing(store, rows, least, widened, seed):
    (kind, size), rng = store, np.random.default_rng(seed)
    A, x = np.rint(size * rng.uniform(least, 1, (rows, 10))).astype(kind), rng.integers(2, size=10)
    y = np.cumsum(A * x.astype(kind), axis=1)[:, -1]
    found = bcs.solve(*(each.astype(float) if widened else each for each in (A, y)))
    assert found.x.tolist() == x.tolist()
    assert found.status == "recovered" if rows == 20 else found.status != "infeasible"


@given(
    seed=st.integers(0, 999),
    fee=st.integers(1, 4),
    rows=st.integers(1, 3),
    most=st.sampled_from([10**5, 10**9]),
)
def test_a_remainder_in_money_is_shown_and_never_recovered(seed, fee, rows, most):
    cents, x = amounts(seed, 9, rows, most)
    totals = cents @ x - fee
    assume(not np.all(all_vectors(9) @ cents.T == totals, axis=1).any())
    found = bcs.solve(cents / 100, totals / 100)
    assert found.status == "no_fit"
    assert found.info["remainder"] == ((totals - cents @ found.x) / 100).tolist()
    assert bcs.solve(cents / 100, totals / 100, exact=True).status == "infeasible"


def test_a_remainder_is_shown_when_the_total_is_a_float32_by_chance():
    cents, x = amounts(210, 9, most=10**9)
    assert (cents @ x - 3) / 100 == 4149711.25
    assert bcs.solve(cents / 100, [4149711.25]).status == "no_fit"


def test_one_short_row_among_many_is_not_rounding():
    cents, x = amounts(0, 12, rows=12)
    found = bcs.solve(cents / 100, (cents @ x - 2 * (np.arange(12) == 4)) / 100)
    assert (found.status, found.x.tolist()) == ("no_fit", x.tolist())
    assert "-0.02 in row 5" in found.info["hints"][0]


@pytest.mark.parametrize("count", [12, 18, 30, 54, 200])
@pytest.mark.parametrize("seed", range(2))
def test_a_match_in_decimals_beats_one_that_needs_rounding(count, seed):
    cents, x = amounts(seed, count)
    found = bcs.solve(cents / 100, cents / 100 @ x)
    assert found.status.is_fit
    assert all(cents @ each == cents @ x for each in [found.x, *found.alternatives])


@pytest.mark.parametrize(("count", "most"), [(14, 1_400), (20, 9_000)])
def test_all_lists_the_exact_matches_alone(count, most):
    cents, x = amounts(3, count, most=most)
    expected = all_vectors(count)[all_vectors(count) @ cents[0] == cents[0] @ x]
    found = bcs.solve(cents / 100, cents @ x / 100, find_all=True)
    assert len(expected) > 3
    assert sorted(map(tuple, [found.x, *found.alternatives])) == sorted(map(tuple, expected))
    assert found.info["complete"]


def test_a_lone_match_among_near_ones_needs_the_word_exact():
    A, y = [[10.01, 20.02, 30.04, 47.13, 85.59, 61.77]], [30.03]
    assert (bcs.solve(A, y).status, bcs.solve(A, y, exact=True).status) == ("fits", "recovered")
    assert "--exact" in bcs.solve(A, y).info["hints"][0]
    assert bcs.solve(A, [47.13 + 85.59]).status == "recovered"


@pytest.mark.parametrize("store", [np.float32, np.vectorize(lambda value: Decimal(f"{value:.2f}"))])
def test_exact_money_in_other_types(store):
    cents, x = amounts(0, 12)
    assert bcs.solve(store(cents / 100), store(cents @ x / 100), exact=True).status == "recovered"
    assert bcs.solve(store(cents / 100), store((cents @ x + 1) / 100), exact=True).status == "infeasible"


@pytest.mark.parametrize("places", [1, 2, 4])
def test_many_rounded_readings_are_recovered(places):
    rng = np.random.default_rng(places)
    A, x = rng.standard_normal((40, 30)), rng.integers(2, size=30)
    found = bcs.solve(A.round(places), (A @ x).round(places))
    assert (found.status, found.x.tolist()) == ("recovered", x.tolist())


def test_a_single_column_matches_whether_or_not_it_was_rounded():
    A = np.random.default_rng(0).standard_normal((30, 8))
    A[:, 0] = A[:, 1:].sum(axis=1)
    assert bcs.solve(A.round(4), A[:, 0].round(4)).status == "fits"


def test_exact_and_noise_contradict():
    with pytest.raises(bcs.InputError, match="exact"):
        bcs.solve([[1]], [1], exact=True, noise_std=0.1)


SPELLINGS = {
    "s.csv": lambda row: f"{','.join('cdefghijy')}\n{','.join(map(str, row))}\n",
    "grouped.tsv": lambda row: "\t".join("cdefghijy") + "\n" + "\t".join(f"{cell:,}" for cell in row),
    "s.dat": lambda row: f"1 8\n{' '.join(map(str, row))}\n",
}


@pytest.mark.parametrize(
    ("name", "digits"), [*product(SPELLINGS, [9, 18, 22]), ("s.csv", 500), ("s.dat", 500)]
)
def test_whole_numbers_in_files_are_exact(call, tmp_path, name, digits):
    terms = long_numbers(2, 8, digits)
    for extra, code, status in (0, 0, "recovered"), (1, 3, "infeasible"):
        (tmp_path / name).write_text(SPELLINGS[name]([*terms, sum(terms[:4]) + extra]))
        assert f"status    {status}" in call(f"solve {name}", code)


@given(st.lists(st.integers(-(10**40), 10**40), min_size=3, max_size=3))
def test_whole_numbers_are_read_back_equal(tmp_path_factory, row):
    path = tmp_path_factory.mktemp("long") / "s.csv"
    path.write_text(f"p,q,y\n{','.join(map(str, row))}\n")
    system = read_system(path)
    assert [*system.A[0].tolist(), *system.y.tolist()] == row


@pytest.mark.parametrize("form", ["%d", "%.18e", "%g", "%s"])
@pytest.mark.parametrize(("kind", "size"), [(np.float32, 1e7), (np.float64, 1e18)])
def test_large_floats_in_files_are_not(call, form, kind, size):
    rng = np.random.default_rng(0)
    A, x = (size * (1 + rng.random((20, 12)))).astype(kind), np.arange(12) % 2
    np.savetxt("A.csv", A, form, ","), np.savetxt("y.csv", (A * x.astype(kind)).sum(axis=1), form)
    found = json.loads(call("solve A.csv y.csv --json"))
    assert (found["status"], found["x"]) == ("recovered", x.tolist())


def test_the_command_shows_a_remainder(call, tmp_path):
    (tmp_path / "s.csv").write_text("p,q,r,s,y\n104.15,88.90,310.47,19.99,193.03\n")
    assert "remainder -0.02" in call("solve s.csv", 3)
    assert "infeasible" in call("solve s.csv --exact", 3)


@pytest.mark.parametrize(
    ("A", "total", "step", "levels"),
    [
        ([6123456789012.23, 3234567890123.34], 9358024679135.57, 0.01, (0, 1)),
        (
            [Decimal("1.000000000000000001"), Decimal("2.5")],
            Decimal("3.500000000000000001"),
            Decimal("1e-18"),
            (0, 1),
        ),
        ([10**21 + 8, 3 * 10**21 + 2], 2 * 10**21 + 5, 1, (0, 0.5)),
    ],
)
def test_exact_means_to_the_last_digit(A, total, step, levels):
    assert bcs.solve([A], [total], levels=levels, exact=True).status == "recovered"
    missed = bcs.solve([A], [round(total + step, 2 if step == 0.01 else 18)], levels=levels, exact=True)
    assert (missed.status, missed.info["remainder"]) == ("infeasible", [float(step)])


def test_an_operator_of_integers_is_exact():
    A = sparse.linalg.aslinearoperator(np.array([[2**60 + 1, 2**61 + 3]]))
    assert [bcs.solve(A, [2**60 + extra]).status for extra in (1, 2)] == ["recovered", "infeasible"]


def test_no_noise_does_not_mean_no_rounding():
    rng = np.random.default_rng(1)
    A, x = rng.standard_normal((8, 16)), rng.integers(2, size=16)
    assert bcs.solve(A.round(1), (A @ x).round(1), noise_std=0).status == "no_fit"
