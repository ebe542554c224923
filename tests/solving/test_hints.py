"""What a user is told when the answer is not a recovery."""

import numpy as np
import pytest

import bcs


def hint(A, y, **options):
    result = bcs.solve(A, y, "ep", **options)
    assert result.status == "no_fit"
    return " ".join(result.info["hints"])


def at(row, size, m):
    return size * (np.arange(1, m + 1) == row)


CAUSES = {
    "multiplied by 1000.": lambda A, y: y / 1000,
    "divided by 1.03.": lambda A, y: 1.03 * y,
    "divided by 2.54.": lambda A, y: 2.54 * y,
    "1234.5678 were taken": lambda A, y: y + 1234.5678,
    "multiplied by -1.": lambda A, y: -y,
    "0.5 were taken from each value.": lambda A, y: y + 0.5,
    "3 were added to each value, and it were then multiplied by 0.5.": lambda A, y: 2 * y - 3,
    "Row 17 alone disagrees": lambda A, y: y + at(17, 20, len(y)),
    "Rows 2 and 9 alone disagree": lambda A, y: y + at(2, 1, len(y)) - at(9, 0.7, len(y)),
    "--levels -1 1": lambda A, y: 2 * y - A.sum(axis=1),
}


@pytest.mark.parametrize("words", CAUSES)
@pytest.mark.parametrize(("n", "m", "mean"), [(20, 60, 0), (80, 60, 0), (30, 100, 0.2)])
def test_the_cause_is_named(planted, words, n, m, mean):
    A, _, x = planted(n, m, 0.4)
    assert words in hint(A + mean, CAUSES[words](A + mean, (A + mean) @ x))


@pytest.mark.parametrize("seed", range(5))
def test_no_cause_is_invented(planted, seed):
    told = hint(*planted(60, 45, 0.5, seed, noise_std=0.3)[:2])
    assert "noise" in told
    assert "would fit" not in told
    assert "disagree" not in told


def test_rounding_to_whole_numbers_is_not_called_a_gain(planted):
    A, y, _ = planted(60, 45)
    assert "noise or rounding of about" in hint(np.rint(1000 * A), np.rint(1000 * y))


def test_a_unit_is_suspected_even_with_few_rows(planted):
    A, y, _ = planted(100, 10)
    assert "times smaller than a typical" in hint(A, y / 1000)


def test_a_count_of_other_fits_says_whether_it_is_complete():
    assert bcs.solve(np.ones((1, 30)), [15]).info["hints"][0].startswith("At least ")
    assert bcs.solve(np.ones((1, 6)), [3]).info["hints"][0].startswith("19 other vectors fit")
